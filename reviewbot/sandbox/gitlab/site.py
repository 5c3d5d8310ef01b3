"""What one GitLab installation shares between its projects: its edition, users and groups."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from reviewbot.sandbox.forge.routing import ApiError
from reviewbot.sandbox.forge.state import Json, SiteState

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.ci import Job
    from reviewbot.sandbox.gitlab.project import Project

# Free is an Enterprise Edition with no licence. The old server has a Premium one.
Mode = Literal["premium", "free", "old"]

REPORTER, DEVELOPER, MAINTAINER, OWNER = 20, 30, 40, 50


def not_found(what: str) -> ApiError:
    return ApiError(404, f"404 {what} Not Found")


def forbidden() -> ApiError:
    return ApiError(403, "403 Forbidden")


def unauthorized() -> ApiError:
    return ApiError(401, "401 Unauthorized")


@dataclass(eq=False)
class User:
    id: int
    username: str
    bot: bool
    token: str = field(repr=False)
    scopes: list[str] = field(default_factory=lambda: ["api"])
    token_expires_at: str | None = None
    external: bool = False


@dataclass(eq=False)
class Group:
    id: int
    path: str
    members: dict[User, int] = field(default_factory=dict)
    hooks: list[Json] = field(default_factory=list)


class Site(SiteState):
    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "premium"
        self.users: dict[str, User] = {}
        self.groups: dict[str, Group] = {}
        self.projects: dict[str, Project] = {}
        self.jobs: list[Job] = []
        # If set, it is given the payload of each hook that a comment or a vote fires. It must not block.
        self.on_hook: Callable[[Json], object] | None = None
        self.bot = self.add_user("reviewbot", bot=True)
        self.author = self.add_user("author", bot=False)

    @property
    def premium(self) -> bool:
        return self.mode != "free"

    @property
    def version(self) -> tuple[int, int]:
        return (17, 11) if self.mode == "old" else (19, 5)

    @property
    def has_change_request_mutations(self) -> bool:
        return self.version >= (18, 10)

    @property
    def has_signing_tokens(self) -> bool:
        return self.version >= (19, 0)

    @property
    def has_review_options(self) -> bool:
        """Whether publishing drafts takes `note` and `reviewer_state`."""
        return self.version >= (19, 2)

    @property
    def metadata(self) -> Json:
        major, minor = self.version
        return {"version": f"{major}.{minor}.0-ee", "revision": "0000000", "enterprise": True}

    def add_user(self, username: str, bot: bool) -> User:
        with self.lock:
            if username in self.users:
                raise ValueError(f"There is already a user named {username}.")
            number = self.next_id()
            self.users[username] = User(number, username, bot, f"sandbox-token-{number}")
            return self.users[username]

    def user(self, who: User | str) -> User:
        return self.users[who] if isinstance(who, str) else who

    def user_with_token(self, token: str) -> User:
        for user in self.users.values():
            if user.token == token:
                return user
        raise unauthorized()

    def inherited_level(self, path: str, user: User) -> int:
        """The best role that the groups at or above a path give."""
        above = (group for group in self.groups.values() if f"{path}/".startswith(f"{group.path}/"))
        return max((group.members.get(user, 0) for group in above), default=0)
