"""Handles stored events on threads of its own, so that neither a full queue nor a dead broker delays a cancel."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pydantic import TypeAdapter

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.inbox_events import (
    ApprovalChange,
    ChangeEvent,
    CommentEvent,
    CoverageEvent,
    EventDetails,
    GateEvent,
    MergeGroupEvent,
    PushEvent,
    RefreshEvent,
    RerunEvent,
)
from reviewbot.intake.comments import handle_comment
from reviewbot.intake.coverage import update_coverage
from reviewbot.intake.gates import answer_merge_group, handle_gate, handle_rerun
from reviewbot.intake.refresh import refresh, refresh_clearance
from reviewbot.intake.status import show_status
from reviewbot.intake.sweep import is_gone
from reviewbot.intake.targets import handle_push
from reviewbot.intake.triage import triage
from reviewbot.jobs.services import Services
from reviewbot.store import events
from reviewbot.store.schema import Event

log = logging.getLogger(__name__)
# For each forge, so that one that hangs holds up no other's events.
_THREADS = 8
_ATTEMPTS = 30
_LONGEST_WAIT_SECONDS = 300
_DETAILS = TypeAdapter[EventDetails](EventDetails)


class Inbox:
    def __init__(self, services: Services, on_handled: Callable[[], None]) -> None:
        self._services = services
        self._on_handled = on_handled
        self._pool = ThreadPoolExecutor(
            _THREADS * (len(services.settings.known_forges) + 1), thread_name_prefix="inbox"
        )
        # The forge of each event that is being handled.
        self._busy: dict[int, str] = {}
        self._renewed = time.monotonic()

    def take(self) -> None:
        db = self._services.db
        lease = self._services.settings.lease_seconds
        # A slow forge must not let a second event of the same merge request in.
        if (busy := self._busy.copy()) and time.monotonic() - self._renewed > lease / 4:
            events.renew(db, list(busy), lease)
            self._renewed = time.monotonic()
        by_forge = Counter(busy.values())
        full = [forge for forge, count in by_forge.items() if count >= _THREADS]
        room = _THREADS - max((count for count in by_forge.values() if count < _THREADS), default=0)
        for event in events.claim(db, lease, room, leave_out=full):
            if event.id not in self._busy:
                self._busy[event.id] = event.forge
                self._pool.submit(self._handle, event)

    def close(self) -> None:
        self._pool.shutdown()

    def _handle(self, event: Event) -> None:
        services = self._services
        wait = None
        try:
            details = _DETAILS.validate_python(event.details)
            if isinstance(details, ChangeEvent):
                triage(services, event, details)
            elif isinstance(details, CommentEvent):
                handle_comment(services, event.ref, details)
            elif isinstance(details, PushEvent):
                handle_push(services, event.ref, details)
            elif isinstance(details, RefreshEvent):
                # Acting on our own acts could go on for ever.
                if details.actor != services.forge(event.forge).bot.username:
                    refresh(services, event.ref)
            elif isinstance(details, ApprovalChange):
                refresh_clearance(services, event.ref, details)
            elif isinstance(details, GateEvent):
                handle_gate(services, event.ref, details)
            elif isinstance(details, RerunEvent):
                handle_rerun(services, event.ref, details)
            elif isinstance(details, MergeGroupEvent):
                answer_merge_group(services, event.ref, details)
            elif isinstance(details, CoverageEvent):
                update_coverage(services, event.ref)
            else:
                show_status(services, event.ref)
        except Exception as error:
            expected = isinstance(error, SetupError | TransientError)
            log.warning(
                "An event of %s failed: %s", services.naming.label(event.ref), error, exc_info=not expected
            )
            if event.attempts < _ATTEMPTS and not is_gone(error):
                wait = min(
                    services.settings.backoff_seconds * 2 ** (event.attempts - 1), _LONGEST_WAIT_SECONDS
                )
                if isinstance(error, TransientError):
                    wait = max(wait, error.wait_seconds)
        self._busy.pop(event.id, None)
        # If this fails, the lease runs out and the event is handled again.
        with suppress(TransientError):
            if wait is None:
                events.finish(services.db, event)
            else:
                events.postpone(services.db, event, wait)
        self._on_handled()
