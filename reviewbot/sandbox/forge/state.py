"""What all the records of one server share: its address, ids, the clock and the lock."""

import itertools
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

Json = dict[str, Any]


class SiteState:
    # The least time between two events, so that their timestamps differ.
    step_ms = 1

    def __init__(self, first_id: int = 1001) -> None:
        self.url = ""
        self.lock = threading.RLock()
        # One sequence for every kind, far from any iid, so that a mixed-up id finds nothing.
        self._ids = itertools.count(first_id)
        self._last_millisecond = 0

    def next_id(self) -> int:
        return next(self._ids)

    def now(self) -> datetime:
        with self.lock:
            self._last_millisecond = max(self._last_millisecond + self.step_ms, time.time_ns() // 1_000_000)
            return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=self._last_millisecond)


class OnSite(Protocol):
    @property
    def site(self) -> SiteState: ...


Owner = TypeVar("Owner", bound=OnSite)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def locked(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Make a method one step, as seen from the threads that serve requests."""

    @wraps(method)
    def call(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with owner.site.lock:
            return method(owner, *args, **kwargs)

    return call
