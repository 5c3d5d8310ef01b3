"""The ways in which the stand-in can be told to fail.

Those that spoil a reply part-way ask the model for it first. A warm-up has no reply to spoil, so it
meets only `Status`, `ConnectionCut` and `Hang`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reviewbot.sandbox.messages.request import Request


@dataclass(frozen=True)
class Status:
    """An HTTP error. The monthly spend cap is `Status(429, code="enforced_spend_limit_reached")`."""

    status: int
    retry_after: float | None = None
    code: str | None = None
    message: str = "Injected fault"
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class StreamError:
    """An error event in mid-stream, of the type that goes with this status."""

    status: int = 529


@dataclass(frozen=True)
class ConnectionCut:
    """The connection drops in the middle of the last block."""


@dataclass(frozen=True)
class EndsEarly:
    """The stream ends cleanly, but in the middle of the last block."""


@dataclass(frozen=True)
class UnnamedEvents:
    """The stream has no `event:` lines, as behind some gateways."""


@dataclass(frozen=True)
class Refusal:
    """A refusal, before any output or in the middle of it."""

    category: str | None = None
    mid_stream: bool = False

    @property
    def billed(self) -> bool:
        return self.mid_stream or self.category in ("bio", "frontier_llm", "reasoning_extraction")


@dataclass(frozen=True)
class MaxTokens:
    """The reply stops for `max_tokens` in the middle of its last tool call."""


@dataclass(frozen=True)
class Stop:
    """The whole reply, with another stop reason, such as `schema_enforcement_failed`."""

    reason: str


@dataclass(frozen=True)
class Arguments:
    """This text as the last call's arguments, in a reply that ends as usual. Only a gateway or a small model does it."""

    text: str


@dataclass(frozen=True)
class Prose:
    """Text in place of a tool call."""

    text: str = "I read the change and it looks fine to me."


@dataclass(frozen=True)
class Hang:
    """Nothing but pings, until the client leaves. With `thinking`, a thinking block is opened first."""

    thinking: bool = False


StreamFault = StreamError | EndsEarly | UnnamedEvents
ReplyFault = Refusal | MaxTokens | Stop | Arguments | Prose
Fault = Status | ConnectionCut | Hang | StreamFault | ReplyFault


def can_strike(fault: Fault, request: Request) -> bool:
    if isinstance(fault, StreamFault):
        return request.streams
    return not (request.is_warm_up and isinstance(fault, ReplyFault))
