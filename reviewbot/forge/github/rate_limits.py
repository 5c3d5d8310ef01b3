"""Holds all threads that share a credential to GitHub's limits."""

import threading
import time
from collections import Counter, defaultdict
from email.utils import parsedate_to_datetime

import requests

from reviewbot.forge.http import RateLimited

# A longer wait is left to the job's next attempt, so that it holds no thread.
_LONGEST_WAIT_SECONDS = 60
_UNSTATED_WAIT_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 3600
# With one a second after these, no minute has more than GitHub's 80.
_WRITES_AT_ONCE = 20
_EVERYTHING = "everything"
_TOO_QUICK = "was submitted too quickly"


class Limits:
    """Of one user or installation. `resource` is `core` or `graphql`, whose hourly limits are separate."""

    def __init__(self, least_wait: float, *, paces_writes: bool) -> None:
        self._least_wait = least_wait
        self._paces_writes = paces_writes
        self._lock = threading.Lock()
        self._paused_until = defaultdict[str, float](float)
        # Of reads and of writes apart, since reads can go through while writes are limited.
        self._refusals_in_a_row = Counter[bool]()
        # When the writes so far would have been sent, at one a second.
        self._writes_until = 0.0

    def wait(self, resource: str, *, writes: bool) -> None:
        """Until a request may be sent. Raises at once if that is far off."""
        waited_for = 0.0
        while (until := self._pause(resource)) > waited_for and (seconds := until - time.monotonic()) > 0:
            if seconds > _LONGEST_WAIT_SECONDS:
                raise RateLimited("GitHub", seconds)
            time.sleep(seconds)
            waited_for = until
        if writes and self._paces_writes and (seconds := self._take_turn()) > 0:
            time.sleep(seconds)

    def passed(self, *, writes: bool) -> None:
        with self._lock:
            self._refusals_in_a_row[writes] = 0

    def refused(self, response: requests.Response, resource: str, *, writes: bool) -> RateLimited:
        """Pauses every thread for as long as the answer asks, and twice as long each time that it recurs."""
        headers = response.headers
        asked = headers.get("retry-after", "")
        reset = headers.get("x-ratelimit-reset", "")
        used_up = headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal() and not asked.isdecimal()
        if used_up:
            seconds = int(reset) - _server_time(response) + 1
        else:
            seconds = int(asked) if asked.isdecimal() else _UNSTATED_WAIT_SECONDS
        scope = resource if used_up else _EVERYTHING
        with self._lock:
            now = time.monotonic()
            # Requests that were already on their way count as one refusal.
            if self._paused_until[scope] <= now:
                self._refusals_in_a_row[writes] += 1
            doublings = min(max(self._refusals_in_a_row[writes] - 1, 0), 12)
            seconds = max(seconds, min(max(seconds, self._least_wait) * 2**doublings, _LONGEST_PAUSE_SECONDS))
            self._paused_until[scope] = max(self._paused_until[scope], now + seconds)
        return RateLimited("GitHub", seconds)

    def _pause(self, resource: str) -> float:
        with self._lock:
            return max(self._paused_until[resource], self._paused_until[_EVERYTHING])

    def _take_turn(self) -> float:
        with self._lock:
            now = time.monotonic()
            self._writes_until = max(self._writes_until, now) + 1
            return self._writes_until - now - _WRITES_AT_ONCE


def is_limit(response: requests.Response) -> bool:
    """A 403 is also what a missing permission gets, and a secondary limit may come with no header."""
    if response.status_code == 422:
        return _TOO_QUICK in response.text
    if response.status_code != 403:
        return response.status_code == 429
    headers = response.headers
    return (
        "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or says_limit(response.text)
    )


def says_limit(message: str) -> bool:
    return "rate limit" in message.lower() or _TOO_QUICK in message


def _server_time(response: requests.Response) -> float:
    try:
        return parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    except ValueError:
        return time.time()
