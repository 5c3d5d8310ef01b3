"""Says why a job must wait: a budget, or a model that cannot be used."""

import time
from functools import cache, cached_property

from reviewbot.core import wording
from reviewbot.core.overrides import Overrides
from reviewbot.core.spending import Limits, Period, budgets_of, merge_request_budget, start_of
from reviewbot.pipeline.services import Services
from reviewbot.store import breakers, fleet, queue
from reviewbot.store.schema import Job

# The rest of each budget is kept for live reviews.
_SHADOWS_SHARE = 0.8
OUTAGE = "The model is not available. The review goes on by itself when it is back."


class Obstacles:
    """For one round of admission: each figure is read once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self.spent = cache(self._spent)

    @cached_property
    def _overrides(self) -> Overrides:
        return fleet.overrides(self._services.db)

    @cached_property
    def _breakers(self) -> dict[str, str]:
        return breakers.states(self._services.db)

    @cached_property
    def limits(self) -> Limits:
        names = set(Limits.__dataclass_fields__)
        stated = self._overrides.model_dump(include=names, exclude_none=True)
        return Limits(**self._services.settings.model_dump(include=names) | stated)

    def __call__(self, job: Job) -> str | None:
        policy = self._services.policy(job.project)
        for budget in budgets_of(job.project, policy, self.limits):
            if budget.spent(self.spent(budget.period)) >= budget.usd * (
                _SHADOWS_SHARE if job.kind == "shadow" else 1
            ):
                return budget.reason
        limit = merge_request_budget(policy, self.limits)
        if queue.spent_on(self._services.db, job.project, job.iid) >= limit:
            return (
                f"This merge request's budget of {wording.dollars(limit)} is spent. "
                "The review goes on when the budget is raised."
            )
        chain = self._services.settings.catalogue.chain(self._overrides.model or policy.defaults.model)
        usable = any(self._overrides.allows(model) and self._breakers.get(model) != "open" for model in chain)
        return None if usable else OUTAGE

    def _spent(self, period: Period) -> dict[str, float]:
        return queue.spent_since(self._services.db, start_of(period, time.time()))
