"""The server: what every request must carry, rate limits, and dispatch."""

import hashlib
import time
from pathlib import Path

from reviewbot.sandbox.forge.forge_server import Fault, ForgeServer, Request, Trigger
from reviewbot.sandbox.forge.origin import Files, Repository
from reviewbot.sandbox.forge.routing import Reply, Unsupported, match, reply
from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.github import limits, oauth_routes, webhooks
from reviewbot.sandbox.github.api.routes import GRAPHQL, ROUTES
from reviewbot.sandbox.github.api.routing import Call
from reviewbot.sandbox.github.apps import ALL_PERMISSIONS
from reviewbot.sandbox.github.integrations import Integrations
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import WRITE, Site, User, forbidden, refusal, unauthorized

API_VERSION = "2022-11-28"
ACTIONS_PERMISSIONS = {"contents": "read", "pull_requests": "write", "checks": "write"}


class GitHubServer(ForgeServer):
    kind = "github"
    needs_json_type = False
    site: Site

    def __init__(self, folder: Path, *, port: int = 0) -> None:
        super().__init__(Site(), folder, "", port)
        self.author, self.token = self.site.author, self.site.bot.token
        self.limits = limits.Limits()
        self.integrations = self.site.integrations = Integrations(self.site)

    @property
    def bot(self) -> User:
        return self.site.bot

    @property
    def api_url(self) -> str:
        return self.site.api_url

    def add_user(self, username: str, bot: bool = False) -> User:
        return self.site.add_user(username, bot)

    @locked
    def add_project(self, path: str, files: Files | None = None, *, borrow: Path | None = None) -> Project:
        """`files` is the first commit on main. `borrow` is a git directory whose objects can be used."""
        project = Project(self.site, self.folder, path, borrow=Path(borrow) if borrow else None)
        if not self.bot.bot:
            project.add_member(self.bot, WRITE)
        if files is not None:
            project.commit(project.default_branch, files, message="Initial commit")
        return project

    @locked
    def install_app(self, permissions: dict[str, str] = ALL_PERMISSIONS) -> dict[str, str]:
        """From now on `bot` is an App that every account has installed. Returns the variables that name it."""
        app = self.integrations.add_app(self.bot.username, "acme", permissions)
        app.everywhere = app.public = True
        return {"GITHUB_URL": self.url, "GITHUB_APP_ID": str(app.id), "GITHUB_APP_KEY": app.pem}

    def delivery(self, payload: Json, secret: str) -> tuple[dict[str, str], bytes]:
        assert isinstance(payload, webhooks.Payload)
        return webhooks.signed(payload, secret)

    @locked
    def actions_token(
        self, project: Project, permissions: dict[str, str] | None = None, may_approve: bool = False
    ) -> str:
        """The GITHUB_TOKEN of a workflow's job. From now on `bot` is github-actions[bot]."""
        self.site.bot = self.site.users.get("github-actions[bot]") or self.add_user(
            "github-actions", bot=True
        )
        token = self.site.add_token(
            self.bot, permissions or ACTIONS_PERMISSIONS, {project.path}, installation=True
        )
        token.may_approve = may_approve
        return token.value

    @locked
    def rate_limit(
        self,
        method: str,
        path_regex: str,
        *,
        primary: bool = False,
        status: int = 403,
        times: int | None = 1,
        seconds: int | None = None,
    ) -> None:
        """Refuse matching requests as over a limit that ends in `seconds`. GraphQL gives a primary one with 200."""
        answer = limits.secondary_refusal(status, seconds)
        if primary:
            answer = limits.primary_refusal(
                status, int(time.time()) + (seconds or 0), graphql="graphql" in path_regex
            )
        self._faults.append(Fault(Trigger(method, path_regex, times), answer, after=False))

    def fault_reply(self, status: int) -> Reply:
        return (
            limits.secondary_refusal(429)
            if status == 429
            else reply(refusal(status, "Injected fault").body, status)
        )

    def repository_to_fetch(self, path: str, token: str | None) -> Repository:
        if token is None:
            if not any(
                each.public and each.path.lower() == path.lower() for each in self.site.projects.values()
            ):
                raise unauthorized()
            return self.site.project_seen_by(None, path).repository
        credentials = self.site.authenticate(token)
        project = self.site.project_seen_by(credentials, path)
        if not project.public and not credentials.grants("contents", "read"):
            raise forbidden("Write access to repository not granted.")
        return project.repository

    def call_api(self, request: Request) -> Reply:
        if signing_in := oauth_routes.answer(self.site, self.oauth, request):
            return signing_in
        if not request.headers.get("User-Agent"):
            raise forbidden(
                "Request forbidden by administrative rules. Please make sure your request has a User-Agent header."
            )
        if request.headers.get("X-GitHub-Api-Version", API_VERSION) != API_VERSION:
            raise Unsupported
        handler, names = match(ROUTES, request.method, request.path)
        call = Call(self.site, request.path, names, request.params, request.headers)
        token, graphql = self.site.tokens.get(call.bearer), request.path == GRAPHQL
        creates = request.method == "POST" and (not graphql or "mutation" in str(request.params.get("query")))
        if token and (refused := self.limits.refuse(token.user, graphql=graphql, creates=creates)):
            return refused
        answer = handler(call)
        if request.method == "GET" and answer.status == 200:
            answer.headers["ETag"] = tag = f'W/"{hashlib.sha256(answer.body).hexdigest()}"'
            if request.headers.get("If-None-Match") == tag:
                answer = Reply(304, headers={"ETag": tag})
        if token:
            self.limits.count(token.user, answer, graphql=graphql)
        return answer
