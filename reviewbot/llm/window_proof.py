"""Has a compatible server show that it read a whole prompt, since some cut one and do not say so.

It is sent a test prompt of the most tokens that the real one could have had. A server that refuses it does not cut.
Any other must count it all. A gateway may count before the cut, so the model is also asked for numbers that are
spread through the prompt. A server that gives no count gets a prompt longer than the window that the operator stated.
"""

import math
import threading
import time
from dataclasses import dataclass

from reviewbot.core.cost.job_budget import OverBudget, Quote
from reviewbot.core.errors import Stopped
from reviewbot.core.models.catalogue import DENSEST_CHARS_PER_TOKEN
from reviewbot.core.plan import Prefix
from reviewbot.llm.meter import Meter
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Ending, Fault, PromptCount, Reply
from reviewbot.llm.turns import Text, Thinking
from reviewbot.llm.waits import backoff_seconds
from reviewbot.settings import Settings

# One token in any tokeniser, and in the estimate of four characters that some servers give instead.
_PADDING = " the"
_NUMBERS = ("481516", "902735", "364289", "750193", "128647", "593071")
_QUESTION = "Reply with every check number in the text, and nothing else."
# So much longer that, if the real prompt was cut, the test prompt loses one of its numbers.
_COUNT_FACTOR = 1.5
_MARGIN = 0.9
# The model may reason first.
_REPLY_TOKENS = 1_000


@dataclass(frozen=True)
class WindowProof:
    client: ModelClient
    settings: Settings
    meter: Meter
    stop: threading.Event

    def doubt(self, model: str, count: PromptCount) -> str | None:
        """Why a prompt that the server counted so may have been cut. None if it was read whole."""
        entry = self.settings.catalogue[model]
        most = math.ceil(max(count.text_bytes / DENSEST_CHARS_PER_TOKEN, count.tokens * _COUNT_FACTOR))
        shown = self.client.shown_windows
        with shown.one_at_a_time(model, self.stop):
            if shown.tokens(model) >= most * _MARGIN:
                return None
            tokens = most if count.tokens else most + entry.context_tokens
            try:
                reply = self._send(_test_request(model, tokens))
            except OverBudget:
                return "the job's budget left nothing to check that the server read the whole prompt"
            if reply.fault is Fault.OVERFLOW:
                shown.record(model, math.inf)
                return None
            # The client makes a fault of a count that is too low.
            if reply.fault:
                return f"the check that the server read the whole prompt failed: {reply.detail}"
            if not (sign := _sign_of_cut(reply)):
                shown.record(model, tokens)
                return None
        return (
            f"the server may have cut the prompt: {sign}. Set `context_tokens` of {entry.provider} in "
            "REVIEWBOT_PROVIDERS to the window that it has, and have it report usage"
        )

    def _send(self, request: Request) -> Reply:
        price = self.settings.catalogue.budget_price(request.model)
        quote = Quote(price, request.prefix.chars, 0, _REPLY_TOKENS)
        faults = 0
        while True:
            allowance = self.meter.reserve(request.model, quote, first=False)
            started = time.monotonic()
            reply = self.client.send(request, allowance.max_tokens, self.settings.run_seconds, self.stop)
            self.meter.settle(reply, time.monotonic() - started, None)
            if reply.fault is Fault.STOPPED:
                raise Stopped(reply.detail)
            if reply.fault is not Fault.PROVIDER or faults >= self.settings.retries:
                return reply
            self.stop.wait(backoff_seconds(self.settings.backoff_seconds, faults))
            faults += 1


def _test_request(model: str, tokens: int) -> Request:
    """The question stands at both ends, so that one of them outlasts a cut."""
    gap = _PADDING * math.ceil(tokens / (len(_NUMBERS) - 1))
    text = gap.join(f"\nCheck number: {number}\n" for number in _NUMBERS)
    prefix = Prefix(tools=[], rules=_QUESTION, guidance="", change=text)
    return Request(model, prefix, _QUESTION, "low", caching=Caching.OFF)


def _sign_of_cut(reply: Reply) -> str | None:
    said = "".join(part.text for part in reply.turn.parts if isinstance(part, Text | Thinking))
    repeated = sum(number in said for number in _NUMBERS)
    if repeated == len(_NUMBERS):
        return None
    if repeated and reply.ending is Ending.TEXT:
        return f"the model saw only {repeated} of {len(_NUMBERS)} numbers in a test prompt"
    if not (reply.count and reply.count.tokens):
        return "it counts no tokens, and did not refuse a test prompt longer than its stated window"
    return None
