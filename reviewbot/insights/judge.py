"""Asks a model one question, and gets a structured answer."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from reviewbot.core.cost.job_budget import Quote
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.plan import Prefix
from reviewbot.insights.service_ledger import ServiceLedger
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Ending, Fault
from reviewbot.llm.tools import definition
from reviewbot.settings import Settings

M = TypeVar("M", bound=BaseModel)
TOOL = "submit_judgement"
MAX_TOKENS = 16_000

# Is entered before each call, which it may refuse, and gives a function that takes the call's cost.
Meter = Callable[[Quote], AbstractContextManager[Callable[[float], None]]]


def _unmetered(_quote: Quote) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda _usd: None)


class Judge:
    """Its requests use no cache and no optional feature, so that any compatible endpoint can answer them."""

    def __init__(
        self,
        client: ModelClient,
        settings: Settings,
        model: str,
        stop: threading.Event,
        meter: Meter = _unmetered,
        ledger: ServiceLedger | None = None,
    ) -> None:
        self.model = model
        self._client = client
        self._settings = settings
        self._stop = stop
        self._meter = meter
        self._ledger = ledger
        # A missing key should show before there is anything to judge.
        client.provider(model)

    def ask(self, rules: str, question: str, shape: type[M]) -> tuple[M, float | None]:
        """The answer, and its cost if the model has a price."""
        settings = self._settings
        priced = settings.catalogue[self.model].price is not None
        tools = [definition(TOOL, shape, "Hand in your judgement.")]
        prefix = Prefix(tools=tools, rules=rules, guidance="", change="")
        request = Request(self.model, prefix, question, caching=Caching.OFF)
        quote = Quote(
            settings.catalogue.budget_price(self.model), prefix.chars + len(question), 0, MAX_TOKENS
        )
        cost = 0.0
        problem = ""
        for attempt in range(settings.retries + 1):
            with self._meter(quote) as settle:
                began = time.monotonic()
                reply = self._client.send(request, MAX_TOKENS, settings.run_seconds, self._stop)
                usage = reply.usage or quote.guess(reply.guessed_output_tokens)
                usd = quote.price.cost(usage)
                settle(usd)
            if self._ledger:
                self._ledger.add_judgement(self.model, reply, usage, time.monotonic() - began)
            cost += usd
            if reply.fault in (Fault.SETUP, Fault.UNAVAILABLE, Fault.REJECTED):
                raise SetupError(f"The judge, {self.model}, cannot be used: {reply.detail}")
            calls = reply.turn.calls if reply.ending is Ending.TOOL_CALLS else []
            try:
                return shape.model_validate(calls[0].arguments if calls else None), cost if priced else None
            except ValidationError:
                problem = reply.detail or "its answer was not valid"
            if self._stop.wait(settings.backoff_seconds * 2**attempt if attempt < settings.retries else 0):
                raise TransientError("it was interrupted")
        raise TransientError(f"The judge, {self.model}, failed: {problem}.")
