"""Chooses who reviews a part, with which model and effort."""

from dataclasses import dataclass, field

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.files.globs import Globs
from reviewbot.core.models.catalogue import Effort
from reviewbot.core.plan import COORDINATOR_PART, Assignment
from reviewbot.core.reviewers import LEADS, ON_SMALL_MODEL, REVIEWERS, ROUTED, Signals, default_effort
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK, ROUTER, STANDARDS


@dataclass(frozen=True)
class Team:
    # Those that start at once, the lead first. Empty if both leads are turned off.
    reviewers: list[Assignment] = field(default_factory=list)
    # Those that run if the router wakes them, or fails.
    standby: list[Assignment] = field(default_factory=list)
    router: Assignment | None = None

    @property
    def members(self) -> list[Assignment]:
        return [*self.reviewers, *self.standby, *([self.router] if self.router else [])]


def assign(signals: Signals, config: ReviewConfig, part: int) -> Team:
    by_tier = next(name for name in LEADS if REVIEWERS[name].gate(signals))
    lead = next((name for name in (by_tier, *LEADS) if config.reviewer(name).enabled), None)
    if lead is None:
        return Team()
    others = [name for name in REVIEWERS if name not in LEADS and config.reviewer(name).enabled]
    required = [name for name in others if _is_required(name, signals, config)]
    for name in signals.extras:
        if config.reviewer(name).enabled and signals.any_path(Globs(config.extra_reviewers[name].paths)):
            required.append(name)
    standby = [name for name in others if name in ROUTED and name not in required and not signals.only_prose]
    return Team(
        reviewers=[
            _assignment(lead, config, part, _leads_effort(signals, config)),
            *(_assignment(name, config, part) for name in required),
        ],
        standby=[_assignment(name, config, part) for name in standby],
        router=_assignment(ROUTER, config, part) if standby else None,
    )


def _is_required(name: str, signals: Signals, config: ReviewConfig) -> bool:
    if REVIEWERS[name].gate(signals):
        return True
    if name == STANDARDS:
        return False
    if config.depth == "thorough" or name in signals.outstanding:
        return True
    unrouted = name in signals.locked or not config.reviewer(ROUTER).enabled
    return name in ROUTED and unrouted and not signals.only_prose


def _leads_effort(signals: Signals, config: ReviewConfig) -> Effort:
    if config.depth == "thorough" or not signals.no_product_code:
        return "high"
    return "low" if signals.only_prose else "medium"


def _assignment(name: str, config: ReviewConfig, part: int, effort: Effort | None = None) -> Assignment:
    chosen = config.reviewer(name)
    small = config.small_model if name in ON_SMALL_MODEL and not chosen.model else None
    return Assignment(
        reviewer=name,
        model=chosen.model or small or config.model,
        # A gateway may not serve the small model. After a first check that fails, the coordinator rules.
        backup_model=config.model if small and name != FIRST_CHECK else "",
        effort=chosen.effort or effort or default_effort(name),
        part=part,
    )


def first_check(config: ReviewConfig) -> Assignment | None:
    chosen = config.reviewer(FIRST_CHECK)
    is_wanted = chosen.enabled and (chosen.model or config.small_model) and config.depth != "thorough"
    return _assignment(FIRST_CHECK, config, COORDINATOR_PART) if is_wanted else None


def coordinator(config: ReviewConfig) -> Assignment:
    chosen = config.reviewer(COORDINATOR)
    return Assignment(
        reviewer=COORDINATOR,
        model=chosen.model or "claude-opus-5-5",
        effort=chosen.effort or default_effort(COORDINATOR),
        part=COORDINATOR_PART,
    )
