"""Which experiments a job takes part in, and the overrides that follow from that."""

from dataclasses import dataclass, field

from reviewbot.core.experiments import CANDIDATE, arm_for
from reviewbot.core.overrides import Overrides, parse_overrides
from reviewbot.core.plan import JobRequest
from reviewbot.core.rollout import Rule
from reviewbot.store import experiments, fleet
from reviewbot.store.database import Database


@dataclass(frozen=True)
class Placement:
    overrides: Overrides
    # By experiment id.
    arms: dict[int, str] = field(default_factory=dict)
    # The shadow experiments that will review the same change afterwards.
    shadows: list[int] = field(default_factory=list)


def place(db: Database, project: str, iid: int | None, request: JobRequest) -> Placement:
    values, arms, shadows = fleet.overridden(db), {}, []
    in_force = parse_overrides(values)
    taking_part = iid is not None and not request.question
    for experiment in experiments.listed(db, running=not request.shadow) if taking_part else ():
        covered = not experiment.projects or any(
            Rule(match=pattern).covers(project) for pattern in experiment.projects
        )
        if request.shadow:
            if experiment.id == request.shadow.experiment:
                arms[experiment.id] = CANDIDATE
                values |= experiment.arms[CANDIDATE]
        elif covered and experiment.reviewer is None:
            shadows.append(experiment.id)
        elif covered and iid:
            arm = arm_for(experiment.name, list(experiment.arms), project, iid)
            # An arm whose model is turned off would be measured on its fallback.
            if all(
                in_force.allows(value) for key, value in experiment.arms[arm].items() if key.endswith("model")
            ):
                arms[experiment.id] = arm
                values |= experiment.arms[arm]
    return Placement(parse_overrides(values), arms, shadows)
