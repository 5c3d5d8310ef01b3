"""What a forge knows of a head's CI. Nothing here waits for a job, or tries a request twice."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from reviewbot.core.ci import CiResults, FailedJob
from reviewbot.core.errors import SetupError, TransientError

_log = logging.getLogger(__name__)
# A `ValueError` is an answer that is too large, or not of the expected form.
FAILURES = (SetupError, TransientError, ValueError)


class Ci(Protocol):
    def results(self, head: str, *, linted: bool) -> CiResults:
        """Of finished jobs, without our own gate. `linted` asks for linters' results too."""

    def log(self, job: FailedJob) -> str:
        """Its last whole lines, without the forge's own marks. Raises `NoLog` where it may not be read."""


@contextmanager
def optional(what: str) -> Iterator[None]:
    """Goes on without it if the forge fails or refuses."""
    try:
        yield
    except FAILURES as error:
        _log.debug("%s could not be read (%s).", what, type(error).__name__)
