"""The server: authentication and dispatch."""

import json
from pathlib import Path

from reviewbot.sandbox.forge.forge_server import ForgeServer, Request
from reviewbot.sandbox.forge.origin import Files, Repository
from reviewbot.sandbox.forge.routing import ApiError, Reply, match, reply
from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.gitlab import oauth_routes
from reviewbot.sandbox.gitlab.api import (
    entities,
    graphql_routes,
    issue_routes,
    job_routes,
    merge_request_routes,
    note_routes,
    project_routes,
    status_routes,
)
from reviewbot.sandbox.gitlab.api.routing import Call, Route
from reviewbot.sandbox.gitlab.project import Project
from reviewbot.sandbox.gitlab.site import DEVELOPER, REPORTER, Group, Site, User, not_found, unauthorized

REST_ROUTES = [
    *job_routes.ROUTES,
    *issue_routes.ROUTES,
    *note_routes.ROUTES,
    *merge_request_routes.ROUTES,
    *project_routes.ROUTES,
    *status_routes.ROUTES,
]
ROUTES: list[Route] = [
    *((method, f"/api/v4{template}", handler) for method, template, handler in REST_ROUTES),
    ("POST", "/api/graphql", graphql_routes.graphql),
    ("GET", "/api/v4/version", lambda call: reply(call.site.metadata)),
    ("GET", "/api/v4/metadata", lambda call: reply(call.site.metadata)),
]


class GitLabServer(ForgeServer):
    kind = "gitlab"
    site: Site

    def __init__(self, folder: Path, *, prefix: str = "", port: int = 0) -> None:
        super().__init__(Site(), folder, prefix, port)
        self.bot, self.author, self.token = self.site.bot, self.site.author, self.site.bot.token

    def add_user(self, username: str, bot: bool = False) -> User:
        return self.site.add_user(username, bot)

    @locked
    def add_project(self, path: str, files: Files | None = None, *, borrow: Path | None = None) -> Project:
        """`files` is the first commit on main. `borrow` is a git directory whose objects can be used."""
        project = Project(self.site, self.folder, path, borrow=Path(borrow) if borrow else None)
        project.add_member(self.bot, DEVELOPER)
        if files is not None:
            project.commit(project.default_branch, files, message="Initial commit")
        return project

    def group(self, path: str) -> Group:
        """A group that the path of some project implies."""
        return self.site.groups[path]

    def delivery(self, payload: Json, secret: str) -> tuple[dict[str, str], bytes]:
        return {"Content-Type": "application/json", "X-Gitlab-Token": secret}, json.dumps(payload).encode()

    def fault_reply(self, status: int) -> Reply:
        if status == 429:
            return Reply(429, b"Retry later\n", {"Content-Type": "text/plain"})
        return reply({"message": f"{status} Injected fault"}, status)

    def repository_to_fetch(self, path: str, token: str | None) -> Repository:
        user = self.site.user_with_token(token or "")
        project = self.site.projects.get(path)
        if project is None or project.level(user) < REPORTER:
            raise not_found("Project")
        return project.repository

    def call_api(self, request: Request) -> Reply:
        if signing_in := oauth_routes.answer(self.site, self.oauth, request):
            return signing_in
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if (request.method, request.path) == ("GET", "/api/v4/job"):
            return self._current_job(request.headers.get("JOB-TOKEN", bearer))
        handler, names = match(ROUTES, request.method, request.path)
        user = self.site.user_with_token(request.headers.get("PRIVATE-TOKEN", bearer))
        reads = request.method == "GET" or str(request.params.get("query")).startswith("query")
        if not reads and "api" not in user.scopes:
            raise ApiError(403, "insufficient_scope", "error")
        return handler(Call(self.site, user, request.path, names, request.params))

    def _current_job(self, token: str) -> Reply:
        for job in self.site.jobs:
            if job.token == token and job.status in ("running", "canceling"):
                return reply(entities.job(job))
        raise unauthorized()
