"""How a call ended. The values of both enums are stored in the ledger, and users see them."""

import json
from dataclasses import dataclass, field
from enum import StrEnum

from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, Usage
from reviewbot.llm.turns import Part, Text, ToolCall, Turn


class Ending(StrEnum):
    """Why the model stopped writing."""

    TOOL_CALLS = "tool_use"
    TEXT = "end_turn"
    LENGTH = "max_tokens"
    CONTEXT_FULL = "model_context_window_exceeded"
    REFUSAL = "refusal"
    OTHER = "other"


class Fault(StrEnum):
    """Why there is no whole reply."""

    # Worth a retry.
    PROVIDER = "provider"
    # Nothing but pings came for too long. It is the provider's fault, but too slow to retry.
    STALLED = "stalled"
    # Worth another model.
    UNAVAILABLE = "unavailable"
    # Not sent, because the model is turned off, its circuit breaker is open, or it asked for a wait.
    BARRED = "barred"
    # The operator must act.
    SETUP = "setup"
    # The provider, or a gateway before it, does not take effort by message.
    NO_PER_MESSAGE_EFFORT = "no_betas"
    # The request is larger than the model's window, and the server said so.
    OVERFLOW = "overflow"
    # The server answered, but dropped some of the prompt. The call is billed, and its answer is worthless.
    PROMPT_CUT = "prompt_cut"
    # This request will never work.
    REJECTED = "rejected"
    DEADLINE = "deadline"
    STOPPED = "stopped"


@dataclass(frozen=True)
class PromptCount:
    """What a server that may cut a prompt in silence said of one."""

    # 0 if it gave no count.
    tokens: int
    text_bytes: int


@dataclass(frozen=True)
class Reply:
    """It has either an ending or a fault."""

    # None if the call may have been billed, but no count reached us.
    usage: Usage | None = None
    estimated: bool = False
    # For a call that broke off. `usage`, if there is one, includes them.
    guessed_output_tokens: int = 0
    # With a fault, it is what came before the fault, and must not be taken for an answer.
    turn: Turn = field(default_factory=lambda: Turn(role="assistant"))
    ending: Ending | None = None
    # The provider's own word, if the ending is OTHER.
    other_ending: str = ""
    fault: Fault | None = None
    detail: str = ""
    # The server's own words for an HTTP error. They may name the account, so only the operator sees them.
    said: str = ""
    retry_after: float = 0
    # None if the provider refuses what does not fit, or has told its window.
    count: PromptCount | None = None

    @property
    def thinking_tokens(self) -> int:
        """The output that the text and the tool calls do not account for."""
        shown = json.dumps([_shown(part) for part in self.turn.parts], ensure_ascii=False)
        return max(0, self.usage.output_tokens - round(len(shown) / CHARS_PER_TOKEN)) if self.usage else 0

    @property
    def outcome(self) -> str:
        """The ledger's word for the call."""
        return str(self.fault or self.other_ending or self.ending)


def _shown(part: Part) -> object:
    if isinstance(part, Text):
        return part.text
    return part.arguments if isinstance(part, ToolCall) else None
