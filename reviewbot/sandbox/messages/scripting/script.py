"""What the benchmark's model does in a job, whichever client it talks to."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

MEAN_CALLS = {"low": 1.2, "medium": 1.7, "high": 3.4, "xhigh": 3.4, "max": 3.4}
TOKENS_PER_CALL = 600
_SAMPLE_LINES = 20
WINDOWS_PER_CALL = 2
WINDOW_LINES = 120
FINDING_COUNT_WEIGHTS = (35, 25, 25, 15)  # of jobs with 0, 1, 2 and 3 findings
WARNING_SHARE = 0.45


class AddedLine(NamedTuple):
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Window:
    path: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Finding:
    at: AddedLine
    severity: str


class Script:
    """Every draw depends only on the seed and the arguments, so threads and retries change nothing."""

    def __init__(self, seed: str, added: Iterable[tuple[str, int, str]]) -> None:
        self._seed = seed
        self._added = [AddedLine(*line) for line in added]
        self._reporter: dict[str, str] = {}
        self.findings = self._draw_findings()
        # What a real model, as the router, said of this push.
        self.risks: list[dict[str, Any]] | None = None

    def share_shown(self, text: str) -> float:
        """How much of the push's first lines the text holds."""
        sample = self._added[:_SAMPLE_LINES]
        return sum(line.path in text and line.text in text for line in sample) / (len(sample) or 1)

    def calls(self, brief: str, effort: str | None) -> int:
        """The length of a conversation: one of the two whole numbers around its effort's mean."""
        whole, fraction = divmod(MEAN_CALLS[effort or "medium"], 1)
        return int(whole) + (self._random("calls", brief).random() < fraction)

    def windows(self, brief: str, turn: int) -> list[Window]:
        if not self._added:
            return []
        centres = self._random("windows", brief, turn).choices(self._added, k=WINDOWS_PER_CALL)
        starts = [(centre.path, max(1, centre.line - WINDOW_LINES // 2)) for centre in centres]
        return [Window(path, first, first + WINDOW_LINES - 1) for path, first in starts]

    def report(self, conversation: str) -> list[Finding]:
        """The job's findings for the first conversation to finish, again if it retries, and else none."""
        first = self._reporter.setdefault("first", conversation)  # atomic, so no lock is needed
        return self.findings if first == conversation else []

    def _draw_findings(self) -> list[Finding]:
        draw = self._random("findings")
        (count,) = draw.choices(range(len(FINDING_COUNT_WEIGHTS)), FINDING_COUNT_WEIGHTS)
        quotable = [line for line in self._added if line.text.strip()]
        return [
            Finding(line, "warning" if draw.random() < WARNING_SHARE else "suggestion")
            for line in draw.sample(quotable, min(count, len(quotable)))
        ]

    def _random(self, *purpose: object) -> random.Random:
        return random.Random(repr((self._seed, *purpose)))
