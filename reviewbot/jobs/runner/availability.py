"""Whether a run may call a model now, and what it does when it may call none."""

import threading
import time
from contextlib import suppress

from reviewbot.core.errors import SetupError, Stopped, TransientError
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_states import ONE_OFF
from reviewbot.core.review_state import MissingReview
from reviewbot.core.roles import FIRST_CHECK
from reviewbot.jobs.posting.summary_writer import announce
from reviewbot.jobs.services import Services
from reviewbot.llm.reply import Fault, Reply
from reviewbot.store import jobs, setting_changes
from reviewbot.store.scheduling import breakers
from reviewbot.store.schema import Job

OUTAGE = "The model is not available. The review goes on by itself when it is back."
_LOOK_SECONDS = 1


class Availability:
    """Someone is waiting for a one-off job, so it ignores the breakers and does not wait for an outage to end."""

    def __init__(self, services: Services, job: Job, role: str, stop: threading.Event) -> None:
        self._services = services
        self._job = job
        self._stop = stop
        self._can_wait = job.origin not in ONE_OFF
        # The coordinator takes over from a first check, so an outage of the small model need hold no review.
        self._has_successor = role == FIRST_CHECK
        self._deadline: float | None = None
        self._lone_rounds = 0
        # Models that the key has no access to, or for which the API said not to try again.
        self._missing: set[str] = set()

    def refusal(self, model: str) -> str | None:
        db = self._services.db
        if outside_pin := self._services.routing(self._job.ref).refusal(model):
            return outside_pin
        if not setting_changes.overrides(db).allows(model):
            return f"{model} is turned off"
        state = breakers.states(db).get(model, "closed") if self._can_wait else "closed"
        if state == "closed" or (
            state == "half_open"
            and breakers.claim_probe(db, model, self._services.settings.cool_down_seconds)
        ):
            return None
        return f"{model} is not answering"

    def record(self, model: str, reply: Reply) -> None:
        """A run's own deadline, or its being stopped, says nothing about the provider."""
        if reply.fault is Fault.UNAVAILABLE:
            self._missing.add(model)
        elif reply.fault is None:
            self._lone_rounds = 0
            self._deadline = None
        with suppress(TransientError):
            if self._can_wait and reply.fault in (Fault.PROVIDER, Fault.STALLED):
                settings = self._services.settings
                provider = settings.catalogue[model].provider
                breakers.record_fault(self._services.db, model, settings.cool_down_seconds, provider=provider)
            elif self._can_wait and reply.fault is None:
                breakers.record_answer(self._services.db, model)

    def wait_for(self, models: list[str]) -> bool:
        """True when one of them is worth another try."""
        routing = self._services.routing(self._job.ref)
        models = [model for model in models if model not in self._missing and not routing.refusal(model)]
        if self._has_successor or not (self._can_wait and models):
            return False
        settings = self._services.settings
        if "closed" in self._states(models):
            # Others are being served, so it may be this request that the provider cannot take.
            self._lone_rounds += 1
            return self._lone_rounds < settings.attempts
        self._deadline = self._deadline or time.monotonic() + settings.outage_seconds
        self._announce_outage()
        while time.monotonic() < self._deadline:
            if self._stop.wait(min(_LOOK_SECONDS, settings.cool_down_seconds)):
                raise Stopped("the job was stopped")
            with suppress(TransientError):
                if self._states(models) - {"open"}:
                    return True
        return False

    def _states(self, models: list[str]) -> set[str]:
        """The breakers of those that are not turned off. One that asked for a long wait counts as open."""
        overrides = setting_changes.overrides(self._services.db)
        states = breakers.states(self._services.db)
        states |= dict.fromkeys(filter(self._services.model.waits.too_long, models), "open")
        return {states.get(model, "closed") for model in models if overrides.allows(model)}

    def _announce_outage(self) -> None:
        job = self._job
        if job.kind in REVIEWS and job.request["post"] and jobs.note_once(self._services.db, job.id, OUTAGE):
            with suppress(SetupError, TransientError):
                announce(self._services.change(job.ref), MissingReview(failed=False, reason=OUTAGE))
