"""A model that plays answers.toml back."""

import tomllib
from pathlib import Path

from reviewbot.resources import prompt
from reviewbot.sandbox.messages import Reply, Request

_TURN_SECONDS = 0.6  # long enough to watch


class Replay:
    """Answers go by reviewer and turn, so a reworded prompt still gets its answer."""

    def __init__(self, turn_seconds: float = _TURN_SECONDS) -> None:
        self._turn_seconds = turn_seconds
        self._turns = tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))

    def __call__(self, request: Request) -> Reply:
        turn = self._turns[self._speaker(request)][request.turn]
        request.wait(self._turn_seconds)
        return Reply(tool_calls=list(turn.items()))

    def _speaker(self, request: Request) -> str:
        if "submit_rulings" in request.tools:
            return "coordinator"
        if "submit_risks" in request.tools:
            return "risk_router"
        return next(name for name in self._turns if request.brief.startswith(prompt(name)))
