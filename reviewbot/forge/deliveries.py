"""What the web app needs in order to take a forge's webhook. The forge itself is asked nothing."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self

from pydantic import ValidationError

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.inbox_events import EventDetails


class DeliveredEvent(NamedTuple):
    ref: ChangeRef
    details: EventDetails
    # Names the event where the payload can, since some servers send no delivery id.
    id: str | None = None


class MalformedDelivery(Exception):
    """The body is not one of the forge's events. The message is for its sender."""

    @classmethod
    def at(cls, forge: str, error: ValidationError) -> Self:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "body"
        return cls(f"This is not a {forge} event. {place}: {problem['msg']}.")


class WebhookReader(Protocol):
    """The names of headers are in lower case."""

    def may_be_authentic(self, headers: Mapping[str, str]) -> bool:
        """What can be told before the body is read."""

    def is_authentic(self, headers: Mapping[str, str], body: bytes) -> bool: ...

    def delivery_id(self, headers: Mapping[str, str]) -> str | None:
        """It stays the same when a delivery is repeated."""

    def read(self, headers: Mapping[str, str], body: bytes) -> list[DeliveredEvent]:
        """Empty if it is of no use to us. At most one has no id. May raise `MalformedDelivery`."""
