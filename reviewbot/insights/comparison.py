"""Compares the arms of an experiment, or a shadow with the live reviews."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.arms import CANDIDATE, CONTROL
from reviewbot.core.naming import PLAIN_NAMING, Naming
from reviewbot.core.notes import wording
from reviewbot.core.verdict.verdicts import APPROVING_VERDICTS
from reviewbot.insights import statistics
from reviewbot.insights.statistics import LEAST_GROUPS, Interval
from reviewbot.store import experiments
from reviewbot.store.database import Database
from reviewbot.store.experiments import ArmJob
from reviewbot.store.schema import Experiment

_NOT_APPROVED = "share not approved"
_MEASURES: dict[str, Callable[[ArmJob], float]] = {
    "cost a job, USD": lambda arm_job: arm_job.cost,
    "seconds a job": lambda arm_job: arm_job.seconds,
    _NOT_APPROVED: lambda arm_job: arm_job.verdict not in APPROVING_VERDICTS,
    "serious findings a job": lambda arm_job: arm_job.serious,
    "acted-on findings a job": lambda arm_job: arm_job.acted_on,
}
_SAME_PLACE_LINES = 3
_LISTED = 50

ARMS_CONFIDENCE = (
    f"The confidence level is {1 - statistics.RISK:.0%}, for all the intervals together. "
    "A difference between shares is in percentage points."
)
SHADOW_CONFIDENCE = f"The confidence level of the difference in cost is {1 - statistics.RISK:.0%}."


class Measure(BaseModel):
    name: str
    value: float | None
    # From the first arm. None for that arm, and where there is too little data.
    difference: Interval | None = None

    @property
    def is_share(self) -> bool:
        return self.name == _NOT_APPROVED


class ArmReport(BaseModel):
    name: str
    settings: dict[str, str]
    merge_requests: int
    jobs: int
    verdicts: dict[str, int]
    # An arm on another model cannot read the others' cache, and so writes the change again.
    first_call_write_tokens: float | None
    measures: list[Measure]


class UnsharedFinding(BaseModel):
    side: str
    job: int
    change: str
    place: str
    severity: str
    title: str


class ShadowReport(BaseModel):
    settings: dict[str, str]
    jobs: int
    same_verdict: float | None
    same_approval: float | None
    live_cost_usd: float | None
    candidate_cost_usd: float | None
    cost_difference: Interval | None
    shared_findings: int
    only_live: int
    only_candidate: int
    # The latest of those.
    lone_findings: list[UnsharedFinding]


class ExperimentReport(BaseModel):
    name: str
    reviewer: str | None
    state: str
    arms: list[ArmReport] = []
    shadow: ShadowReport | None = None
    conclusions: list[str]


def state_of(experiment: Experiment) -> str:
    if experiment.promoted:
        return f"promoted {experiment.promoted}"
    return "stopped" if experiment.stopped_at else "running"


def report(db: Database, experiment: Experiment, naming: Naming = PLAIN_NAMING) -> ExperimentReport:
    result = ExperimentReport(
        name=experiment.name, reviewer=experiment.reviewer, state=state_of(experiment), conclusions=[]
    )
    if experiment.reviewer:
        arm_jobs = experiments.arm_jobs(db, experiment)
        result.arms = compare(experiment.arms, arm_jobs)
        unpriced = any(arm_job.unpriced for arm_job in arm_jobs)
        result.conclusions = conclusions(result.arms, naming)
    else:
        pairs = experiments.shadow_pairs(db, experiment)
        result.shadow = _shadow(experiment, pairs, experiments.shadow_findings(db, experiment), naming)
        unpriced = any(pair.unpriced for pair in pairs)
        result.conclusions = [_cost_conclusion(result.shadow.cost_difference, naming)]
    if unpriced:
        result.conclusions.append("A model has no price, so its cost is counted at the dearest known one.")
    return result


def compare(arms: dict[str, dict[str, str]], arm_jobs: Sequence[ArmJob]) -> list[ArmReport]:
    names = sorted(arms, key=lambda name: name != CONTROL)
    jobs = {name: [arm_job for arm_job in arm_jobs if arm_job.arm == name] for name in names}
    estimates = {
        (name, measure): statistics.ratio(
            ((arm_job.forge, arm_job.project, arm_job.number), of(arm_job), 1) for arm_job in jobs[name]
        )
        for name in names
        for measure, of in _MEASURES.items()
    }

    def measured(name: str, measure: str) -> Measure:
        own = estimates[name, measure]
        comparisons = len(_MEASURES) * (len(names) - 1)
        difference = (
            statistics.difference(estimates[names[0], measure], own, comparisons)
            if name != names[0]
            else None
        )
        return Measure(name=measure, value=own.value if own else None, difference=difference)

    return [
        ArmReport(
            name=name,
            settings={key: shown_setting(key, value) for key, value in arms[name].items()},
            merge_requests=len({(arm_job.forge, arm_job.project, arm_job.number) for arm_job in jobs[name]}),
            jobs=len(jobs[name]),
            verdicts=Counter(arm_job.verdict for arm_job in jobs[name]),
            first_call_write_tokens=_mean([arm_job.written_tokens for arm_job in jobs[name]]),
            measures=[measured(name, measure) for measure in _MEASURES],
        )
        for name in names
    ]


def conclusions(arms: Sequence[ArmReport], naming: Naming = PLAIN_NAMING) -> list[str]:
    first = arms[0]
    sentences = []
    for arm in arms[1:]:
        differences = {measure.name: measure.difference for measure in arm.measures if measure.difference}
        found = [
            f"{'higher' if difference.value > 0 else 'lower'} {name}"
            for name, difference in differences.items()
            if difference.excludes_zero
        ]
        if not differences:
            have = f"{first.name} has {first.merge_requests} and {arm.name} has {arm.merge_requests}"
            sentences.append(f"Too little data: each arm needs {LEAST_GROUPS} {naming.change}s; {have}.")
        elif found:
            sentences.append(f"{arm.name} differs from {first.name}: {'; '.join(found)}.")
        else:
            sentences.append(
                f"No difference between {arm.name} and {first.name} shows yet. One may lie anywhere in the intervals."
            )
    return sentences


def _cost_conclusion(difference: Interval | None, naming: Naming) -> str:
    if difference is None:
        return f"Too little data to compare the costs: that takes {LEAST_GROUPS} {naming.change}s."
    if difference.excludes_zero:
        return (
            f"The candidate costs {'more' if difference.value > 0 else 'less'} than the live configuration."
        )
    return "No difference in cost shows yet. One may lie anywhere in the interval."


def shown_share(share: float) -> str:
    return f"{share:.1%}"


def shown_points(difference: Interval) -> str:
    value, low, high = (f"{100 * end:+z.1f}" for end in (difference.value, difference.low, difference.high))
    return f"{value} points ({low} to {high})"


def shown_setting(key: str, value: str) -> str:
    return f"a prompt of {wording.count(len(value), 'character')}" if key.startswith("prompts.") else value


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def _unmatched(live: Sequence[Any], candidate: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """What is left of each side when findings are paired by place: each at most once, the nearest first."""
    near = sorted(
        (abs(one.line - other.line), one.key != other.key, left, right)
        for left, one in enumerate(live)
        for right, other in enumerate(candidate)
        if one.path == other.path and abs(one.line - other.line) <= _SAME_PLACE_LINES
    )
    lefts = dict(enumerate(live))
    rights = dict(enumerate(candidate))
    for *_, left, right in near:
        if left in lefts and right in rights:
            del lefts[left], rights[right]
    return list(lefts.values()), list(rights.values())


def _shadow(
    experiment: Experiment, pairs: Sequence[Any], findings: Sequence[Any], naming: Naming
) -> ShadowReport:
    by_job = defaultdict(list)
    for finding in findings:
        by_job[finding.job_id].append(finding)
    unshared: list[UnsharedFinding] = []
    shared = 0
    for pair in pairs:
        only_live, only_candidate = _unmatched(by_job[pair.live], by_job[pair.shadow])
        shared += len(by_job[pair.live]) - len(only_live)
        unshared += [
            UnsharedFinding(
                side="live" if each.job_id == pair.live else CANDIDATE,
                job=each.job_id,
                change=naming.label(ChangeRef(pair.forge, pair.project, pair.number)),
                place=f"{each.path}:{each.line}",
                severity=each.severity,
                title=each.title,
            )
            for each in (*only_live, *only_candidate)
        ]
    difference = statistics.ratio(
        ((pair.forge, pair.project, pair.number), pair.shadow_cost - pair.live_cost, 1) for pair in pairs
    )
    [settings] = experiment.arms.values()
    return ShadowReport(
        settings={key: shown_setting(key, value) for key, value in settings.items()},
        jobs=len(pairs),
        same_verdict=_mean([pair.live_verdict == pair.shadow_verdict for pair in pairs]),
        same_approval=_mean(
            [
                (pair.live_verdict in APPROVING_VERDICTS) == (pair.shadow_verdict in APPROVING_VERDICTS)
                for pair in pairs
            ]
        ),
        live_cost_usd=_mean([pair.live_cost for pair in pairs]),
        candidate_cost_usd=_mean([pair.shadow_cost for pair in pairs]),
        cost_difference=statistics.interval(difference),
        shared_findings=shared,
        only_live=sum(each.side == "live" for each in unshared),
        only_candidate=sum(each.side == CANDIDATE for each in unshared),
        lone_findings=unshared[-_LISTED:],
    )
