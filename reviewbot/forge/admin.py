"""What an operator needs of a forge: setting up its webhooks or its App, and checking them."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from enum import Enum, StrEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

# `--help` imports this module, and must stay quick.
if TYPE_CHECKING:
    from pydantic import SecretStr


class Place(NamedTuple):
    """A project or a group."""

    path: str
    is_group: bool = False

    def holds(self, other: Place) -> bool:
        """Whether that is this place, or lies in it. Both forges ignore the case of a path."""
        return f"{other.path}/".lower().startswith(f"{self.path}/".lower())


class Hook(NamedTuple):
    """One of reviewbot's own webhooks."""

    # Why some of the events that reviewbot needs do not arrive. It completes "The hook is ...".
    fault: str | None


class ListedHook(NamedTuple):
    """Any webhook of a place. The address of another service's may hold a secret."""

    id: int
    url: str
    # Whether `connect` marked it as reviewbot's. None where the server keeps no mark, and it may be.
    marked: bool | None


class Registration(Enum):
    CREATED = "created"
    UPDATED = "updated"
    DENIED = "denied"


class AdminWording(NamedTuple):
    """The forge's own names for its roles and editions, as `connect` and `doctor` print them."""

    # The least role with which the bot can review.
    review_role: str
    # The edition that delivers a group's hook.
    group_hook_edition: str
    # All that a group's hook takes.
    group_hook_needs: str
    # Whole sentences, for a token that may not write hooks, and for one that may not read them.
    cannot_write_hooks: str
    cannot_read_hooks: str


class Extra(StrEnum):
    """What an App may be allowed beyond the least that a review takes."""

    WRITE_CONTENTS = "write-contents"
    READ_LOGS = "read-logs"
    MERGE_QUEUES = "merge-queues"


class AppForm(NamedTuple):
    """What the operator's browser posts to have an App created. It is sent back with `code` and `state`."""

    action: str
    fields: dict[str, str]


class NewApp(NamedTuple):
    name: str
    # In PEM form. The forge gives it out only once.
    key: SecretStr
    admin: AppAdmin


class Installation(NamedTuple):
    account: str
    suspended: bool
    # The App's permissions and events that the account has yet to accept.
    unaccepted: list[str]
    # Where its owner mends either.
    url: str


class Delivery(NamedTuple):
    """The last attempt at one event."""

    # None if it arrived. Otherwise the cause, and how to mend it.
    fault: str | None


class AppAdmin(Protocol):
    """An App has one webhook of its own, which covers wherever it is installed."""

    @property
    def exists(self) -> bool:
        """Whether the settings name one. If not, only the next three methods may be called."""

    def explain_permissions(self, extras: Collection[Extra]) -> list[str]:
        """Lines on what a new App will be allowed, and on what each extra buys."""

    def form(
        self, account: str, name: str | None, extras: Collection[Extra], *, hook: str, back: str, state: str
    ) -> AppForm: ...

    def claim(self, code: str) -> NewApp: ...

    def settings_to_add(self, key_file: str) -> list[str]:
        """Lines that say how to name this App in the settings."""

    def install_url(self) -> str: ...

    def point_hook(self, url: str) -> str | None:
        """Gives the webhook this address and our secret. Returns the address that it had."""

    def resend_failed_delivery(self) -> bool:
        """The latest, if it failed."""

    def check_permissions(self) -> str:
        """Raises if the App lacks a permission or an event that it needs."""

    def check_hook(self) -> str:
        """The webhook's address. Raises if nothing that it sends could be accepted."""

    def installations(self) -> list[Installation]: ...

    def installation(self, place: Place) -> Installation | None: ...

    def recent_deliveries(self) -> list[Delivery]:
        """The newest first."""


class ForgeAdmin(Protocol):
    @property
    def app(self) -> AppAdmin | None:
        """None where the bot is a user with a token. Only then does it have roles and hooks."""

    @property
    def wording(self) -> AdminWording: ...

    def describe_token(self) -> str:
        """Its user, scope and expiry, or the App that the key belongs to. Raises if it cannot post."""

    def token_expiry(self) -> date | None:
        """None for a token that never expires."""

    def has_review_role(self, place: Place | None) -> bool:
        """In a project; in some project of a group; or, with no place, anywhere."""

    def find_place(self, path_or_url: str) -> Place:
        """With a token, as the forge spells it, and it raises if it sees none. An App may not see it yet."""

    def projects_in(self, group: Place) -> list[Place]:
        """Those of its subgroups too, in order, without the archived ones."""

    def require_webhook_secret(self) -> None:
        """Raises unless one is set. The forge is asked nothing."""

    def require_supported_secret(self) -> None:
        """Raises if the server could not authenticate its deliveries with what is set."""

    def delivers_group_hooks(self, group: Place) -> bool: ...

    def register_hook(self, place: Place, url: str) -> Registration:
        """A hook with the same address is brought up to date, and turned on."""

    def own_hooks(self, place: Place) -> list[Hook] | None:
        """None if the token may not read the hooks."""

    def all_hooks(self, place: Place) -> list[ListedHook] | None:
        """None if the token may not read the hooks."""

    def remove_hook(self, place: Place, hook: ListedHook) -> bool:
        """Whether it is gone. False if the token may not remove it."""
