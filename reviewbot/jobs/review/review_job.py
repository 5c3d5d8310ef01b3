"""The review of a change: the reviewers and the router, then rulings on serious findings, then the posting."""

from collections.abc import Sequence
from functools import cached_property

from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import ONE_OFF
from reviewbot.core.plan import Plan, RunSpec
from reviewbot.core.review_state import ReviewState
from reviewbot.core.roles import ROUTER
from reviewbot.jobs import coordinator
from reviewbot.jobs.posting.publish import publish
from reviewbot.jobs.review import waking
from reviewbot.jobs.review.conclude import Collected, collect, outcome_of
from reviewbot.jobs.review.planning import Planned
from reviewbot.jobs.review.prepare import plan_request
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job


class ReviewJob:
    def __init__(self, services: Services, job: Job) -> None:
        self._services = services
        self._db = services.db
        self._job = job
        self._collected: Collected | None = None

    def plan(self) -> None:
        planned = self._planned()
        shadows = {} if self._job.origin in ONE_OFF else planned.shadows
        jobs.save_review_plan(self._db, self._job, planned.plan, planned.first_round, shadows)

    def next_runs(self, finished: Sequence[FinishedRun]) -> list[RunSpec]:
        if coordinator.was_asked(finished) or self._stored_outcome:
            return []
        if woken := [spec for each in finished for spec in self.woken_by(each)]:
            return woken
        collected = self._collect(finished)
        return coordinator.next_runs(self._services, self._plan, collected.pending, collected.sides, finished)

    def woken_by(self, finished: FinishedRun) -> list[RunSpec]:
        return waking.woken(self._db, self._plan, finished) if finished.run.reviewer == ROUTER else []

    def finish(self, finished: Sequence[FinishedRun]) -> None:
        job = self._job
        state = self._stored_outcome
        if state is None:
            state, dropped = outcome_of(self._services, job, self._plan, self._collect(finished), finished)
            jobs.save_outcome(self._db, job, state, dropped)
        if job.number is not None and job.request["post"]:
            state = publish(self._services, job, self._plan, state)
        jobs.finish(self._db, job, state)

    def _planned(self) -> Planned:
        return plan_request(self._services, self._job.ref, ReviewRequest.model_validate(self._job.request))

    @cached_property
    def _plan(self) -> Plan:
        return documents.load(self._db, self._job.id, documents.PLAN, Plan)

    @cached_property
    def _stored_outcome(self) -> ReviewState | None:
        """What an earlier attempt concluded, if it failed while it posted."""
        return documents.find(self._db, self._job.id, documents.OUTCOME, ReviewState)

    def _collect(self, finished: Sequence[FinishedRun]) -> Collected:
        """Kept, since it reads from git and both `next_runs` and `finish` need it."""
        self._collected = self._collected or collect(self._services, self._plan, finished)
        return self._collected
