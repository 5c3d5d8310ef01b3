"""Decides which waiting jobs start: in what order, within which budgets, and when shadows give way."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.policy import Policy
from reviewbot.core.cost.period_budgets import (
    Budget,
    Limits,
    Period,
    budgets_of,
    merge_request_budget,
    start_of,
)
from reviewbot.core.job_kinds import BACKGROUND, Kind
from reviewbot.core.job_states import JobState
from reviewbot.core.notes import wording
from reviewbot.jobs.runner.availability import OUTAGE
from reviewbot.jobs.runner.rounds import WAVE_WIDTH
from reviewbot.jobs.services import Services
from reviewbot.store import jobs, setting_changes
from reviewbot.store.scheduling import breakers, queue
from reviewbot.store.schema import Job

# The rest of each budget is kept for live reviews.
_BACKGROUND_SHARE = 0.8
# For the last job. With more, a small budget would go largely unused.
_MOST_KEPT_BACK = 0.1
# A change has one of these running at a time.
_LIVE = tuple(kind for kind in Kind if kind not in BACKGROUND)
# How far back fairness looks.
_RECENT_SECONDS = 3_600
# It brings the overall budgets when nothing is spent.
_NO_PROJECT = ChangeRef(LOCAL, "", None)


def job_width(services: Services) -> int:
    """The threads that a job needs to start."""
    return min(WAVE_WIDTH, services.settings.threads)


def admit(services: Services, width: int, recheck: float) -> list[Job]:
    """Starts jobs while there are `width` threads for each. A held job is looked at again after `recheck`."""
    with queue.reading(services.db) as seen:
        if seen.free_threads() < width or not seen.due(_LIVE, limit=1):
            return []
    with queue.locked(services.db) as locked:
        conditions = Conditions(services)
        free = locked.free_threads()
        running = locked.running_by_project()
        last_starts = locked.last_starts(_RECENT_SECONDS)

        def rank(job: Job) -> tuple[bool, int, float, int]:
            """Live jobs first, then the least served project, then the oldest job."""
            project = job.project_ref
            return job.kind in BACKGROUND, running[project], last_starts.get(project, 0), job.id

        admitted: list[Job] = []
        still_held: list[Job] = []
        # The changes that have had their turn, and the projects whose budgets have no room.
        passed: set[ChangeRef] = set()
        waiting = sorted(locked.due(_LIVE), key=rank, reverse=True)
        while waiting and free >= width:
            job = waiting.pop()
            if job.ref in passed or job.project_ref in passed:
                continue
            passed.add(job.ref)
            if reason := conditions.reason_to_hold(job):
                if job.state == JobState.HELD and job.detail == reason:
                    still_held.append(job)
                else:
                    locked.hold(job, reason, recheck)
            elif (usd := conditions.reserve(job)) is None:
                passed.add(job.project_ref)
                locked.keep_queued(job)
            elif started := locked.start(job, width, usd, services.settings.lease_seconds):
                admitted.append(started)
                free -= width
                running[job.project_ref] += 1
                waiting.sort(key=rank, reverse=True)
        locked.keep_held(still_held, recheck)
        return admitted


def make_room(services: Services, width: int) -> None:
    """Cancels background jobs, the youngest first, while they hold threads that a live job is waiting for."""
    with queue.reading(services.db) as seen:
        background = seen.running(BACKGROUND)
        if not background or (free := seen.free_threads()) >= width:
            return
        live = [job for job in seen.due(_LIVE) if job.kind in _LIVE]
    if free + sum(job.width for job in background) < width:
        return
    if all(map(Conditions(services).reason_to_hold, live)):
        return
    for job in sorted(background, key=lambda job: job.id, reverse=True):
        if free < width:
            jobs.end(services.db, job.id, JobState.CANCELLED, "a live review needed its threads")
            free += job.width


def reasons_queued(services: Services, conditions: "Conditions", queued: Iterable[Job]) -> dict[int, str]:
    """By job: why `admit` would not start it now. No reason names a project or a figure."""
    with queue.reading(services.db) as seen:
        has_threads = seen.free_threads() >= job_width(services)
        due = {job.id for job in seen.due(_LIVE)}

    def reason(job: Job) -> str:
        if job.id not in due:
            return f"Waits for another job or an event on its {services.terms(job.ref).change}."
        if not conditions.has_room(job):
            return "A budget is spent, or its rest is kept for running jobs."
        if not has_threads:
            return "Waits for a worker with free threads."
        return "Waits for its turn."

    return {job.id: reason(job) for job in queued}


class Conditions:
    """The budgets and models that a job needs, for one round of admission: each figure is read once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._spending = cache(self._read_spending)
        self._reserved: dict[ChangeRef, float] = defaultdict(float)

    @cached_property
    def _overrides(self) -> Overrides:
        return setting_changes.overrides(self._services.db)

    @cached_property
    def _breakers(self) -> dict[str, str]:
        return breakers.states(self._services.db)

    @cached_property
    def limits(self) -> Limits:
        names = set(Limits.__dataclass_fields__)
        stated = self._overrides.model_dump(include=names, exclude_none=True)
        return Limits(**self._services.settings.model_dump(include=names) | stated)

    def reason_to_hold(self, job: Job) -> str | None:
        policy = self._services.policy(job.ref)
        for budget in budgets_of(job.project_ref, policy, self.limits):
            if budget.spent(self.spent(budget.period)) >= _start_limit(budget, job, policy):
                return budget.reason
        limit = merge_request_budget(policy, self.limits)
        if queue.spent_on(self._services.db, job.ref) >= limit:
            return (
                f"This {self._services.terms(job.ref).change}'s budget of {wording.dollars(limit)} is spent. "
                "The review goes on when the budget is raised."
            )
        routing = self._services.routing(job.ref)
        chain = routing.chain(routing.main_model(self._overrides))
        usable = any(self._overrides.allows(model) and self._breakers.get(model) != "open" for model in chain)
        # A job whose pin leaves it no model is not waiting for anything: it starts, and fails with that reason.
        return None if usable or not chain else OUTAGE

    def reserve(self, job: Job) -> float | None:
        """The most that the job may cost, since it has no plan yet. None if running jobs may need the rest.

        Any room at all is enough, or a budget smaller than one job would never be used. A merge request
        has one job at a time, so its own budget needs no reservation.
        """
        if not self.has_room(job):
            return None
        usd = self._services.policy(job.ref).defaults.job_budget_usd
        # The database shows this round's reservations only when the round is over.
        self._reserved[job.project_ref] += usd
        return usd

    def has_room(self, job: Job) -> bool:
        policy = self._services.policy(job.ref)
        return all(
            budget.spent(self._spending(budget.period).committed) + budget.spent(self._reserved)
            < _start_limit(budget, job, policy)
            for budget in budgets_of(job.project_ref, policy, self.limits)
        )

    def budgets(self, projects: Iterable[ChangeRef]) -> list[Budget]:
        """The overall budgets, and those that apply to any of `projects`, each once."""
        # A checkout may have the label of a project on the forge, which comes later and replaces it.
        ordered = sorted(projects, key=lambda ref: ref.forge != LOCAL)
        found = {
            (budget.period, budget.scope, budget.name): budget
            for ref in (_NO_PROJECT, *ordered)
            for budget in budgets_of(ref, self._services.policy(ref), self.limits)
            if budget.project != _NO_PROJECT
        }
        return list(found.values())

    def spent(self, period: Period) -> dict[ChangeRef, float]:
        return self._spending(period).settled

    def _read_spending(self, period: Period) -> queue.Spending:
        return queue.spending_since(self._services.db, start_of(period, time.time()))


def _start_limit(budget: Budget, job: Job, policy: Policy) -> float:
    """The spending from which the job may not start. The rest is for the jobs that have started."""
    if job.kind in BACKGROUND:
        return budget.usd * _BACKGROUND_SHARE
    return budget.usd - min(policy.defaults.job_budget_usd, budget.usd * _MOST_KEPT_BACK)
