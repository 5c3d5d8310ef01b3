"""How far a call has come. The provider reports it, and the caller uses it to spot a stall or to give up."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, Usage
from reviewbot.llm.reply import Fault, Reply
from reviewbot.llm.turns import Turn

_TYPICAL_TOKENS_PER_SECOND = 80
_SLOWEST_TOKENS_PER_SECOND = 70


class CallProgress:
    def __init__(self, max_tokens: int, stall_seconds: float) -> None:
        self._max_tokens = max_tokens
        self._stall_seconds = stall_seconds
        self._started = time.monotonic()
        self._last_event_at = self._started
        self._thinking = False
        # The provider sets these five.
        self.said_so_far: Callable[[], Turn] = lambda: Turn(role="assistant")
        self.prompt_usage: Usage | None = None
        self.shown_chars = 0
        # Whether the model may have put out more than the stream has shown.
        self.hidden_output = False
        # Closes the connection from another thread. It is set only while a stream is open.
        self.hang_up: Callable[[], None] | None = None
        # Once this is true, the provider stops reading.
        self.abandoned = False

    def record_event(self) -> None:
        """For every event but a ping, which only keeps the connection alive."""
        self._last_event_at = time.monotonic()

    def start_part(self, *, thinking: bool) -> None:
        self._thinking = thinking
        self.hidden_output |= thinking

    @property
    def stalled(self) -> bool:
        allowed = self._stall_seconds
        if self._thinking:
            # Thinking shows nothing until it ends.
            allowed = max(allowed, self._max_tokens / _SLOWEST_TOKENS_PER_SECOND)
        return time.monotonic() - self._last_event_at > allowed

    def abandon(self, fault: Fault, detail: str) -> Reply:
        self.abandoned = True
        # Only hanging up stops the provider from writing, and billing, the rest.
        if hang_up := self.hang_up:
            hang_up()
        return self.broken(fault, detail)

    def broken(self, fault: Fault, detail: str) -> Reply:
        """An estimate: no count of the output comes before a stream's end, and thinking is billed unseen."""
        shown = self.shown_chars / CHARS_PER_TOKEN
        if not self.hidden_output:
            output = shown
        elif fault in (Fault.STOPPED, Fault.DEADLINE):
            output = max(shown, (time.monotonic() - self._started) * _TYPICAL_TOKENS_PER_SECOND)
        else:
            # This call will be sent again and again, so a low guess would add up past the budget.
            output = self._max_tokens
        tokens = min(round(output), self._max_tokens)
        usage = self.prompt_usage and self.prompt_usage._replace(output_tokens=tokens)
        reply = Reply(usage, estimated=True, guessed_output_tokens=tokens, fault=fault, detail=detail)
        # This also runs when the provider has failed on a garbled stream, which it may do again here.
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            return replace(reply, turn=self.said_so_far())
        return reply
