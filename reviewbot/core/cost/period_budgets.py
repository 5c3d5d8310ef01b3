"""The budgets that hold new jobs back. Days and months are those of UTC."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from reviewbot.core.change_ref import LOCAL, ChangeRef, project_label
from reviewbot.core.config.policy import Policy, Rule
from reviewbot.core.notes import wording

Period = Literal["day", "month"]


def start_of(period: Period, now: float) -> float:
    midnight = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return (midnight if period == "day" else midnight.replace(day=1)).timestamp()


@dataclass(frozen=True)
class Limits:
    day_budget_usd: float
    month_budget_usd: float | None
    merge_request_budget_usd: float


@dataclass(frozen=True)
class Budget:
    period: Period
    usd: float
    # Whose spending counts: a rule's projects on one forge, one project, or else everyone's.
    rule: Rule | None = None
    forge: str = LOCAL
    project: ChangeRef | None = None

    def spent(self, by_project: Mapping[ChangeRef, float]) -> float:
        if self.project:
            return by_project.get(self.project, 0)
        return sum(usd for ref, usd in by_project.items() if self._counts(ref))

    def _counts(self, project: ChangeRef) -> bool:
        # The ledger does not say which forge a checkout came from, so it counts on each.
        return self.rule is None or (project.forge in (self.forge, LOCAL) and self.rule.covers(project))

    @property
    def scope(self) -> str:
        return "project" if self.project else "group" if self.rule else "overall"

    @property
    def name(self) -> str:
        if self.project:
            return project_label(self.project.forge, self.project.project)
        return project_label(self.forge, self.rule.match) if self.rule else ""

    @property
    def reason(self) -> str:
        whose = "This project's" if self.project else "This group's" if self.rule else "The overall"
        when = "at midnight UTC" if self.period == "day" else "next month"
        # Anyone who sees the change reads this, so it gives no amount that other projects share.
        which = (
            f"of {wording.dollars(self.usd)} a {self.period}" if self.project else f"for the {self.period}"
        )
        return f"{whose} budget {which} is spent. The review goes on {when}, or when the budget is raised."


def budgets_of(project: ChangeRef, policy: Policy, limits: Limits) -> Iterator[Budget]:
    periods: tuple[Period, ...] = ("day", "month")
    for period in periods:
        if (overall := getattr(limits, f"{period}_budget_usd")) is not None:
            yield Budget(period, overall)
        for rule in policy.rules:
            if (shared := getattr(rule, f"{period}_budget_usd")) is not None:
                yield Budget(period, shared, rule=rule, forge=project.forge)
        if (own := _last_stated(policy, f"project_{period}_budget_usd")) is not None:
            yield Budget(period, own, project=project)


def merge_request_budget(policy: Policy, limits: Limits) -> float:
    own = _last_stated(policy, "merge_request_budget_usd")
    return limits.merge_request_budget_usd if own is None else own


def _last_stated(policy: Policy, name: str) -> float | None:
    stated: list[float] = [value for rule in policy.rules if (value := getattr(rule, name)) is not None]
    return stated[-1] if stated else None
