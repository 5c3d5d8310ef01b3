"""Has a compatible server show that it read a whole prompt, where its count of tokens leaves that in doubt.

The request is sent again, padded to the most tokens that it could have had. No server counts more than its
window, so one that counts them all had room. One that refuses the request does not cut. A server that gives
no count can only refuse, so its request is padded past the window that the operator stated.
"""

import math
import threading
import time
from dataclasses import dataclass, replace

from reviewbot.core.cost.job_budget import OverBudget, Quote
from reviewbot.core.errors import Stopped
from reviewbot.core.models.catalogue import DENSEST_CHARS_PER_TOKEN
from reviewbot.llm.meter import Meter
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Fault, PromptCount, Reply
from reviewbot.llm.turns import Text, Turn
from reviewbot.llm.waits import backoff_seconds
from reviewbot.settings import Settings

# One token in any tokeniser, and in the estimate of four characters that some servers give instead.
_PADDING = " the"
# A count this high is taken as it is. Open models' tokenisers give less, so they are asked for proof.
_PLAIN_BYTES_PER_TOKEN = 3
_MARGIN = 0.9


@dataclass(frozen=True)
class WindowProof:
    client: ModelClient
    settings: Settings
    meter: Meter
    stop: threading.Event

    def doubt(self, request: Request, count: PromptCount) -> str | None:
        """Why the request, which the server counted so, may have been cut. None if it was read whole."""
        if count.tokens * _PLAIN_BYTES_PER_TOKEN >= count.text_bytes:
            return None
        model = self.settings.catalogue[request.model]
        most = math.ceil(count.text_bytes / DENSEST_CHARS_PER_TOKEN)
        shown = self.client.shown_windows
        with shown.one_at_a_time(request.model, self.stop):
            if shown.tokens(request.model) >= most * _MARGIN:
                return None
            words = most - count.tokens if count.tokens else model.context_tokens
            try:
                reply = self._send(_padded(request, words), count.text_bytes, words)
            except OverBudget:
                return "the job's budget left nothing to check that the server read the whole prompt"
            counted = reply.count.tokens if reply.count else 0
            if reply.fault is Fault.OVERFLOW or counted >= most * _MARGIN:
                shown.record(request.model, counted or math.inf)
                return None
        if reply.fault:
            return f"the check that the server read the whole prompt failed: {reply.detail}"
        sign = (
            f"it counted only {counted:,} tokens of a test prompt of {most:,}"
            if counted
            else "it counts no tokens, and did not refuse a test prompt longer than its stated window"
        )
        return (
            f"the server may have cut the prompt: {sign}. Set `context_tokens` of {model.provider} in "
            "REVIEWBOT_PROVIDERS to the window that it has, and have it report usage"
        )

    def _send(self, request: Request, text_bytes: int, words: int) -> Reply:
        price = self.settings.catalogue.budget_price(request.model)
        quote = Quote(price, text_bytes + words * len(_PADDING), 0, 0)
        faults = 0
        while True:
            self.meter.reserve(request.model, quote, first=False)
            started = time.monotonic()
            reply = self.client.send(request, 0, self.settings.run_seconds, self.stop)
            self.meter.settle(reply, time.monotonic() - started, None)
            if reply.fault is Fault.STOPPED:
                raise Stopped(reply.detail)
            if reply.fault is not Fault.PROVIDER or faults >= self.settings.retries:
                return reply
            self.stop.wait(backoff_seconds(self.settings.backoff_seconds, faults))
            faults += 1


def _padded(request: Request, words: int) -> Request:
    """At the end, so that the server can reuse what it has cached."""
    padding = _PADDING * words
    if not request.turns:
        return replace(request, brief=request.brief + padding, caching=Caching.WARM)
    *earlier, last = request.turns
    padded = Turn(role=last.role, parts=[*last.parts, Text(text=padding)])
    return replace(request, turns=(*earlier, padded), caching=Caching.WARM)
