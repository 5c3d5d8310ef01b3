"""What one GitHub server shares between its repositories: users, tokens, events and refusals."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.routing import ApiError
from reviewbot.sandbox.forge.state import Json, SiteState

if TYPE_CHECKING:
    from reviewbot.sandbox.github.integrations import Integrations
    from reviewbot.sandbox.github.notes import Discussion, Note, Review
    from reviewbot.sandbox.github.project import Project
    from reviewbot.sandbox.github.pull_request import PullRequest


# The numbers of GitLab's roles, so that one test can give a role on either stand-in.
READ, TRIAGE, WRITE, MAINTAIN, ADMIN = 10, 20, 30, 40, 50
ROLE_NAMES = {0: "", READ: "read", TRIAGE: "triage", WRITE: "write", MAINTAIN: "maintain", ADMIN: "admin"}


def refusal(status: int, message: str) -> ApiError:
    error = ApiError(status, message)
    error.body |= {"documentation_url": "https://docs.github.com/rest", "status": str(status)}
    return error


def not_found(message: str = "Not Found") -> ApiError:
    return refusal(404, message)


def forbidden(message: str) -> ApiError:
    return refusal(403, message)


def unauthorized(message: str = "Bad credentials") -> ApiError:
    return refusal(401, message)


def invalid(reason: str, resource: str | None = None, name: str | None = None) -> ApiError:
    """A 422. Reviews list their reasons as strings; other routes name the resource and the field."""
    error = refusal(422, "Validation Failed" if resource else "Unprocessable Entity")
    detail = {"resource": resource, "code": "custom", "message": reason} | ({"field": name} if name else {})
    error.body["errors"] = [detail if resource else reason]
    return error


@dataclass(eq=False)
class User:
    id: int
    username: str
    bot: bool = False
    token: str = field(default="", repr=False)
    organization: bool = False

    @property
    def login(self) -> str:
        """As REST and webhooks give it. GraphQL gives `username`."""
        return f"{self.username}[bot]" if self.bot else self.username

    @property
    def type(self) -> str:
        return "Organization" if self.organization else "Bot" if self.bot else "User"


@dataclass(eq=False)
class Token:
    """None for `permissions` or `repositories` means all of them."""

    value: str = field(repr=False)
    user: User
    permissions: dict[str, str] | None = None
    repositories: Collection[str] | None = None
    expires_at: datetime | None = None
    installation: bool = False
    may_approve: bool = True

    @property
    def refusal(self) -> str:
        return f"Resource not accessible by {'integration' if self.installation else 'personal access token'}"

    def covers(self, project: Project) -> bool:
        listed = self.repositories is None or project.path in self.repositories
        return listed and (self.installation or project.level(self.user) > 0)

    def grants(self, permission: str, access: str) -> bool:
        if self.permissions is None or (permission, access) == ("metadata", "read"):
            return True
        return self.permissions.get(permission) in (access, "write")

    def allows(self, project: Project, permission: str, access: str, level: int = READ) -> bool:
        """An installation has its permissions alone. A person's token also needs the person's role."""
        has_role = self.installation or project.level(self.user) >= level
        return self.covers(project) and self.grants(permission, access) and has_role

    def can_push(self, project: Project) -> bool:
        return self.allows(project, "contents", "write", WRITE)


@dataclass
class Event:
    """Something that happened to a pull request, by the names of GitHub's webhooks."""

    name: str
    action: str
    mr: PullRequest
    sender: User
    subject: Note | Review | Discussion | None
    details: Json
    id: int
    created_at: datetime


class Site(SiteState):
    # GitHub gives its times in whole seconds.
    step_ms = 1000
    integrations: Integrations

    def __init__(self) -> None:
        super().__init__()
        self.users: dict[str, User] = {}
        self.tokens: dict[str, Token] = {}
        self.projects: dict[str, Project] = {}
        # Each is called with the lock held, and must not block.
        self.on_event: list[Callable[[Event], object]] = []
        # If set, it is given the payload of each hook that a comment or a review fires.
        self.on_hook: Callable[[Json], object] | None = None
        # GitHub has been seen to keep the body of a review that it refused for a bad line.
        self.saves_refused_reviews = False
        self.bot = self.add_user("reviewbot")
        self.author = self.add_user("author")

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/v3"

    def add_user(self, username: str, bot: bool = False) -> User:
        """A bot is an App's user, and can have a person as its namesake."""
        with self.lock:
            user = User(self.next_id(), username, bot)
            if user.login in self.users:
                raise ValueError(f"There is already a user named {user.login}.")
            self.users[user.login] = user
            user.token = self.add_token(user).value
            return user

    def account(self, name: str) -> User:
        """The owner of repositories: a user of that name, or else an organization."""
        if name not in self.users:
            self.users[name] = User(self.next_id(), name, organization=True)
        return self.users[name]

    def user(self, who: User | str) -> User:
        if isinstance(who, User):
            return who
        return self.bot if who == self.bot.username else self.users.get(who) or self.users[f"{who}[bot]"]

    def add_token(
        self,
        user: User | str,
        permissions: Mapping[str, str] | None = None,
        repositories: Collection[str] | None = None,
        installation: bool = False,
        expires_at: datetime | None = None,
        value: str | None = None,
    ) -> Token:
        value = value or f"sandbox-{'installation' if installation else 'personal'}-token-{self.next_id()}"
        granted = None if permissions is None else dict(permissions)
        self.tokens[value] = Token(value, self.user(user), granted, repositories, expires_at, installation)
        return self.tokens[value]

    def token_of(self, who: User | str) -> Token:
        """What a user acts with on the web pages."""
        user = self.user(who)
        return Token("", user, installation=user.bot)

    def authenticate(self, value: str) -> Token:
        token = self.tokens.get(value)
        if token is None or (token.expires_at and token.expires_at <= datetime.now(UTC)):
            raise unauthorized()
        return token

    def project_seen_by(self, token: Token | None, path: str) -> Project:
        """Names ignore case, and a private repository does not exist for those who cannot read it."""
        for project in self.projects.values():
            if project.path.lower() == path.lower() and (project.public or (token and token.covers(project))):
                return project
        raise not_found()
