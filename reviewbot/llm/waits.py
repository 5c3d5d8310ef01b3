"""The waits that the API has asked for. Its limits are by model, so a wait binds all of this process's calls."""

import random
import threading
import time

from reviewbot.core.notes import wording

# Past this, another model is better than waiting.
LONGEST_WAIT_SECONDS = 60


def backoff_seconds(first: float, faults: int) -> float:
    return min(first * 2.0**faults * random.uniform(0.75, 1.25), LONGEST_WAIT_SECONDS)


class Waits:
    def __init__(self) -> None:
        self._until: dict[str, float] = {}
        self._lock = threading.Lock()

    def record(self, model: str, seconds: float) -> None:
        with self._lock:
            self._until[model] = max(self._until.get(model, 0), time.monotonic() + seconds)

    def too_long(self, model: str) -> bool:
        return self._left(model) > LONGEST_WAIT_SECONDS

    def wait_out(self, model: str, stop: threading.Event) -> str | None:
        """None when the model may be called; else why it may not."""
        while (left := self._left(model)) > 0:
            if self.too_long(model) or stop.wait(left):
                return f"the provider asked for no call to {model} for {wording.duration(left)}"
        return None

    def _left(self, model: str) -> float:
        return self._until.get(model, 0) - time.monotonic()
