"""The prompt cache, on a clock that can be moved forward."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from reviewbot.sandbox.messages.models import Usage
from reviewbot.sandbox.messages.prompt import TTL_SECONDS, Prefix, Prompt

LOOKBACK_POSITIONS = 20


@dataclass(frozen=True)
class Entry:
    ttl: int
    expires: float


class Cache:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._entries: dict[bytes, Entry] = {}
        self._skipped = 0.0
        self._lock = threading.Lock()

    def advance(self, seconds: float) -> None:
        with self._lock:
            self._skipped += seconds

    def read(self, prompt: Prompt, min_prefix: int) -> tuple[Usage, dict[bytes, Entry]]:
        """Split a prompt's tokens by price, and return the entries to `write` when its response begins."""
        marks = [mark for mark in prompt.breakpoints if mark.tokens >= min_prefix]
        with self._lock:
            now = self._clock() + self._skipped
            hits = [hit for mark in marks if (hit := self._look_back(prompt, mark, now))]
            for hit in hits:
                ttl = self._entries[hit.key].ttl
                self._entries[hit.key] = Entry(ttl, now + ttl)
        read = max((hit.tokens for hit in hits), default=0)
        for_an_hour = max([read, *(mark.tokens for mark in marks if mark.ttl == TTL_SECONDS["1h"])])
        cached = max([read, *(mark.tokens for mark in marks)])
        usage = Usage(
            input_tokens=prompt.tokens - cached,
            cache_write_5m_tokens=cached - for_an_hour,
            cache_write_1h_tokens=for_an_hour - read,
            cache_read_tokens=read,
        )
        renewed = {hit.key for hit in hits}
        return usage, {m.key: Entry(m.ttl, now + m.ttl) for m in marks if m.ttl and m.key not in renewed}

    def write(self, entries: dict[bytes, Entry]) -> None:
        with self._lock:
            self._entries.update(entries)

    def _look_back(self, prompt: Prompt, mark: Prefix, now: float) -> Prefix | None:
        for prefix in reversed(prompt.prefixes[: prompt.prefixes.index(mark) + 1]):
            if mark.position - prefix.position >= LOOKBACK_POSITIONS:
                break
            if (entry := self._entries.get(prefix.key)) and entry.expires > now:
                return prefix
        return None
