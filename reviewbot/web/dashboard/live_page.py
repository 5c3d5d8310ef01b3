"""What is running and waiting now, and the budgets, workers and breakers that decide it."""

import time
from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.cost.period_budgets import Budget
from reviewbot.core.errors import SetupError
from reviewbot.core.job_states import JobState, Stage
from reviewbot.intake import admission
from reviewbot.intake.admission import Conditions
from reviewbot.store import active_jobs
from reviewbot.store.scheduling import breakers, workers
from reviewbot.store.schema import Job
from reviewbot.web.dashboard.causes import detail_of
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView, View

_LISTED = 100
_STAGES = {
    Stage.PREPARE: "Reading the change.",
    Stage.WARM: "Warming the prompt cache.",
    Stage.REVIEW: "The model is at work.",
    Stage.COORDINATOR: "Ruling on the findings.",
    Stage.CONCLUDE: "Working out the result.",
    Stage.POST: "Posting.",
}


@dataclass(frozen=True)
class _Balance:
    budget: Budget
    spent: float

    @property
    def left(self) -> float:
        return max(self.budget.usd - self.spent, 0)


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/live")
    def live(view: CurrentView) -> HTMLResponse:
        states = {
            state: active_jobs.in_state(site.db, state, view.visible, view.project, _LISTED)
            for state in (JobState.HELD, JobState.RUNNING, JobState.QUEUED)
        }
        listed = [job for each in states.values() for job in each.oldest]
        reasons = {job.id: _stored_reason(job) for job in listed}
        balances = []
        fault = ""
        if services := site.services:
            conditions = Conditions(services)
            try:
                reasons |= admission.reasons_queued(services, conditions, states[JobState.QUEUED].oldest)
                balances = _balances(conditions, {job.project_ref for job in listed}, view)
            except SetupError as error:
                # Admission fails on the same setting, so this is when the page is needed.
                fault = str(error)
        return site.pages.render(
            "live",
            view=view,
            now=time.time(),
            states=states,
            reasons=reasons,
            fault=fault,
            balances=balances[:_LISTED],
            budgets=len(balances),
            workers=workers.alive(site.db) if view.is_operator else [],
            breakers=breakers.states(site.db) if view.is_operator else {},
        )

    return routes


def _stored_reason(job: Job) -> str:
    return detail_of(job) or (_STAGES[job.stage] if job.state == JobState.RUNNING else "")


def _balances(conditions: Conditions, active: set[ChangeRef], view: View) -> list[_Balance]:
    """The overall budgets first, and then the most used."""
    projects = {*conditions.spent("month"), *active}
    if view.visible is not None:
        projects &= {ChangeRef(each.forge, each.path, None) for each in view.visible}
    balances = [
        _Balance(budget, budget.spent(conditions.spent(budget.period)))
        for budget in conditions.budgets(projects)
        if view.is_operator or budget.project
    ]

    def order(balance: _Balance) -> tuple[bool, float, str]:
        budget = balance.budget
        return budget.scope != "overall", balance.left and balance.left / budget.usd, budget.name

    return sorted(balances, key=order)
