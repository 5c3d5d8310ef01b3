"""How many tokens each compatible server has lately shown that it does not cut."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewbot.core.errors import Stopped

# Long enough for a job's runs to share one proof. A server may be restarted with a smaller window.
_VALID_SECONDS = 600
_STOP_POLL_SECONDS = 0.25


class ShownWindows:
    def __init__(self) -> None:
        self._shown: dict[str, tuple[float, float]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def tokens(self, model: str) -> float:
        tokens, until = self._shown.get(model, (0, 0))
        return tokens if time.monotonic() < until else 0

    def record(self, model: str, tokens: float) -> None:
        self._shown[model] = (tokens, time.monotonic() + _VALID_SECONDS)

    @contextmanager
    def one_at_a_time(self, model: str, stop: threading.Event) -> Iterator[None]:
        """So that reviewers who finish together do not each pay for the proof."""
        lock = self._locks.setdefault(model, threading.Lock())
        while not lock.acquire(timeout=_STOP_POLL_SECONDS):
            if stop.is_set():
                raise Stopped("the job was stopped")
        try:
            yield
        finally:
            lock.release()
