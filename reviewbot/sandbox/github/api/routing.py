"""One API call: its token, its parameters, the records that its path names, and paging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from email.message import Message
from typing import Any, TypeVar
from urllib.parse import urlencode

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import (
    READ,
    WRITE,
    Site,
    Token,
    User,
    forbidden,
    not_found,
    refusal,
    unauthorized,
)

REPO = "/repos/:owner/:repo"
PULL = f"{REPO}/pulls/:number"
ISSUE = f"{REPO}/issues/:number"
PAGING = ("page", "per_page")
DEFAULT_PAGE, MAX_PAGE = 30, 100

Item = TypeVar("Item")


@dataclass
class Call:
    site: Site
    path: str
    names: dict[str, str]
    params: Json
    headers: Message

    @property
    def bearer(self) -> str:
        scheme, _, value = self.headers.get("Authorization", "").partition(" ")
        return value if scheme.lower() in ("bearer", "token") else ""

    @property
    def token(self) -> Token:
        if not self.bearer:
            raise unauthorized("Requires authentication")
        return self.site.authenticate(self.bearer)

    @property
    def user(self) -> User:
        return self.token.user

    @property
    def viewer(self) -> User | None:
        return self.user if self.bearer else None

    @property
    def project(self) -> Project:
        return self.site.project_seen_by(
            self.token if self.bearer else None, f"{self.names['owner']}/{self.names['repo']}"
        )

    def allowed(self, permission: str, access: str, level: int | None = None) -> Project:
        """The repository, if the token has the permission and its user the role. A reader may comment."""
        project = self.project
        if access == "read" and project.public and level is None:
            return project
        if level is None:
            level = WRITE if access == "write" and permission not in ("pull_requests", "issues") else READ
        if not self.token.allows(project, permission, access, level):
            error = forbidden(self.token.refusal)
            error.headers["X-Accepted-GitHub-Permissions"] = f"{permission}={access}"
            raise error
        if access == "write" and project.archived:
            raise forbidden("Repository was archived so is read-only.")
        return project

    def pull(self, access: str) -> PullRequest:
        for mr in self.allowed("pull_requests", access).merge_requests:
            if str(mr.iid) == self.names["number"]:
                return mr
        raise not_found()

    @property
    def mr(self) -> PullRequest:
        return self.pull("read")

    def required(self, name: str) -> Any:
        if self.params.get(name) is None:
            raise refusal(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
        return self.params[name]

    def only(self, *fields: str) -> None:
        """GitHub ignores a field that it does not know, which would hide a misspelt one."""
        if set(self.params) - set(fields):
            raise Unsupported

    def page(self, items: Sequence[Item], render: Callable[[Item], Json], key: str | None = None) -> Reply:
        """With `key`, the list comes inside an object, beside `total_count`."""
        chosen, headers = self.cut_page(items)
        listed = [render(item) for item in chosen]
        return reply({"total_count": len(items), key: listed} if key else listed, headers=headers)

    def cut_page(self, items: Sequence[Item]) -> tuple[Sequence[Item], dict[str, str]]:
        size, page = min(self._number("per_page") or DEFAULT_PAGE, MAX_PAGE), self._number("page") or 1
        last = -(-len(items) // size)
        pages = {"next": page + 1, "last": last} if page < last else {}
        pages |= {"prev": page - 1, "first": 1} if page > 1 else {}
        links = ", ".join(
            f'<{self.site.url}{self.path}?{urlencode(self.params | {"page": number})}>; rel="{name}"'
            for name, number in pages.items()
        )
        return items[(page - 1) * size : page * size], {"Link": links} if links else {}

    def _number(self, name: str) -> int:
        text = str(self.params.get(name))
        return int(text) if text.isdecimal() else 0


Route = tuple[str, str, Callable[[Call], Reply]]
