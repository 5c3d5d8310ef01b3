"""Which experiments a job takes part in, and the overrides that follow from that."""

from dataclasses import dataclass, field

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.arms import CANDIDATE, arm_for, models_in
from reviewbot.core.config.overrides import Overrides, parse_overrides
from reviewbot.core.config.policy import Rule
from reviewbot.core.config.routing import Routing
from reviewbot.core.errors import JobObsolete
from reviewbot.store import experiments, setting_changes
from reviewbot.store.database import Database


@dataclass(frozen=True)
class Placement:
    overrides: Overrides
    # By experiment id.
    arms: dict[int, str] = field(default_factory=dict)
    # The shadow experiments that will review the same change afterwards.
    shadows: list[int] = field(default_factory=list)


def place(db: Database, ref: ChangeRef, routing: Routing, shadow_for: int | None = None) -> Placement:
    """`shadow_for` is the id of the experiment that a shadow belongs to."""
    values = setting_changes.overridden(db)
    in_force = parse_overrides(values)
    if ref.number is None:
        return Placement(in_force)
    arms = {}
    candidates = {}
    for experiment in experiments.listed(db, running=True):
        arm = arm_for(experiment.name, list(experiment.arms), ref)
        settings = experiment.arms[arm]
        # An arm whose model is turned off, or outside the project's pin, would be measured on another model.
        usable = all(in_force.allows(model) and not routing.refusal(model) for model in models_in(settings))
        if not (usable and _covers(experiment.projects, ref)):
            continue
        if experiment.reviewer:
            arms[experiment.id] = arm
            values |= settings
        else:
            candidates[experiment.id] = settings
    if shadow_for is None:
        return Placement(parse_overrides(values), arms, list(candidates))
    if shadow_for not in candidates:
        raise JobObsolete("its experiment was stopped, or its model turned off or ruled out by a pin")
    # It has the live job's arms too, so that the two differ in the candidate's settings alone.
    return Placement(parse_overrides(values | candidates[shadow_for]), {shadow_for: CANDIDATE})


def _covers(patterns: list[str], project: ChangeRef) -> bool:
    return not patterns or any(Rule.labelled(pattern).covers(project) for pattern in patterns)
