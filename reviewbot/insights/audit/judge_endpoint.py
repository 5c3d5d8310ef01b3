"""Connects a judge, given as MODEL or MODEL@NAME, to its endpoint."""

import os
import re
import threading
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reviewbot.core.config.routing import Routing
from reviewbot.core.config.toml import problem_text
from reviewbot.core.credentials import Address, Secret
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.models.catalogue import DEFAULT_PROVIDER
from reviewbot.insights.audit.labels import Judgement, Opinion
from reviewbot.insights.judge import Judge
from reviewbot.insights.service_ledger import ServiceLedger
from reviewbot.llm.model_client import ModelClient
from reviewbot.settings import Settings


class JudgeEndpoint:
    def __init__(self, judge: str, settings: Settings) -> None:
        # On Vertex a model's date follows an @ too.
        if not (found := re.fullmatch(r"([^@\s]+(?:@\d{8})?)(?:@([A-Za-z0-9_]+))?", judge)):
            raise SetupError(
                f"{judge} is not a judge. Give MODEL, or MODEL@NAME with a NAME such as other_1."
            )
        self.model = found[1]
        self._stem = f"REVIEWBOT_JUDGE_{found[2].upper()}" if found[2] else None
        self.settings = settings
        provider = settings.catalogue[self.model].provider
        if self._stem and provider != DEFAULT_PROVIDER:
            raise SetupError(f"{judge} names two places, {provider} and {found[2]}. Leave one out.")
        if self._stem:
            own = {
                "base_url": _variable(f"{self._stem}_URL", Address),
                "api_key": _variable(f"{self._stem}_KEY", Secret),
            }
            self.settings = settings.model_copy(update=own)
        self.place = self.settings.base_url if provider == DEFAULT_PROVIDER else provider

    def connect(self, routings: Callable[[], Iterable[Routing]]) -> None:
        """`routings` gives those of the sample's projects, as they are at each call."""

        def refusal(model: str) -> str | None:
            for routing in routings():
                # A pin names providers, and an endpoint of the judge's own is none of them.
                if self._stem and routing.pinned is not None:
                    return f"{routing.pin_text}, and this judge is at {self._stem}_URL"
                if reason := routing.refusal(model):
                    return reason
            return None

        # The custom headers are for our own gateway, and may hold its key.
        self._client = ModelClient(self.settings, custom_headers=not self._stem).restricted(refusal)
        self._client.require(self.model)

    def ask(self, rules: str, question: str, stop: threading.Event, ledger: ServiceLedger) -> Judgement:
        try:
            judge = Judge(self._client, self.settings, self.model, stop, ledger=ledger)
            opinion, cost = judge.ask(rules, question, Opinion)
        except (SetupError, TransientError) as error:
            if not self._stem:
                raise
            advice = str(error).replace("ANTHROPIC_API_KEY", f"{self._stem}_KEY")
            raise type(error)(advice.replace("ANTHROPIC_BASE_URL", f"{self._stem}_URL")) from None
        return Judgement(opinion=opinion, cost_usd=cost)


def _variable(name: str, shape: Any) -> Any:
    if not (value := os.environ.get(name, "").strip()):
        raise SetupError(f"Set {name}. A judge at another endpoint needs a URL and a key of its own.")
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        raise SetupError(f"{name}: {problem_text(error.errors()[0])}") from None
