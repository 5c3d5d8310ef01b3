"""The figures of one row of a report, worked out from summed rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from reviewbot.core.job_kinds import MEASURING, REVIEWS
from reviewbot.core.job_states import JobState
from reviewbot.core.reviewers import REVIEWERS
from reviewbot.store.ledger.reports import SPEND

_SLOW_SECONDS = 300
_PARTS = ("input_usd", "write_usd", "read_usd", "output_usd")


class Figures(BaseModel):
    """A figure is None where there is nothing to work it out from. Rates are shares of 1."""

    key: str = "all"
    jobs: int
    reviews: int
    cost_usd: float
    unpriced_calls: int
    cost_per_review: float | None
    cost_per_review_fixed_mix: float | None
    output_usd: float
    write_usd: float
    read_usd: float
    input_usd: float
    saved_usd: float
    calls: int
    calls_per_run: float | None
    gate_skip_rate: float | None
    first_call_hit_rate: float | None
    shared_prefix_hit_rate: float | None
    seconds_p50: int | None
    seconds_p90: int | None
    seconds_p99: int | None
    over_five_minutes_rate: float | None
    no_verdict_rate: float | None
    retry_rate: float | None
    time_out_rate: float | None
    cancel_rate: float | None
    break_glass_rate: float | None
    critical: int
    warning: int
    suggestion: int
    dropped: int
    dismissed: int
    thumbs_down: int
    observed: int
    acted_on_rate: float | None
    control_rate: float | None
    cost_per_acted_on: float | None
    serious_at_merge: int
    fixed_by_merge_rate: float | None


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def cost_at_mix(
    cost: Mapping[str, float], reviews: Mapping[str, int], mix: Mapping[str, int]
) -> float | None:
    """All three are by tier. None unless every tier of the mix has a review: a guess would hide in the figure."""
    if not mix or not all(reviews.get(tier) for tier in mix):
        return None
    return sum(count * cost[tier] / reviews[tier] for tier, count in mix.items()) / sum(mix.values())


class Tally:
    def __init__(self) -> None:
        self.sums: dict[str, float] = defaultdict(int)
        self.reviews_by_tier = Counter[str]()
        self._seconds = Counter[int]()
        self._cost_by_tier: dict[str, float] = defaultdict(float)

    def add_spend(self, row: Any) -> None:
        for name in SPEND:
            self.sums[name] += getattr(row, name)
        # Measuring has calls and runs of other shapes, which would hide how the reviews behave.
        if row.kind not in MEASURING:
            self.sums["service_calls"] += row.calls
            self.sums["service_retries"] += row.retries
            self.sums["service_runs"] += row.runs
            self.sums["run_calls"] += row.calls if row.runs else 0
        if row.kind in REVIEWS:
            self.sums["review_calls_usd"] += sum(getattr(row, name) for name in _PARTS)

    def add_jobs(self, row: Any) -> None:
        sums = self.sums
        sums["jobs"] += row.jobs
        sums["cost_usd"] += row.cost_usd
        sums["break_glass"] += row.break_glass
        if row.kind not in REVIEWS:
            return
        # What cancelled and failed jobs spent is part of what the reviews cost.
        sums["review_usd"] += row.cost_usd
        self._cost_by_tier[row.tier] += row.cost_usd
        sums[row.state] += row.jobs
        sums["no_verdict"] += row.no_verdict
        if row.state == JobState.DONE:
            self.reviews_by_tier[row.tier] += row.jobs
            self._seconds.update(map(int, row.seconds.split()))

    def add_runs(self, row: Any) -> None:
        self.sums["time_outs"] += row.time_outs
        self.sums["ran"] += row.reviews
        self.sums["gates_passed"] += row.reviews * (row.reviewer in REVIEWERS)

    def add_findings(self, row: Any) -> None:
        self.sums["dropped" if row.status == "dropped" else row.severity] += row.findings
        self.sums["dismissed"] += row.findings * (row.status in ("dismissed", "withdrawn"))
        self.sums["thumbs_down"] += row.thumbs_down
        self.sums["serious_at_merge"] += row.merged
        self.sums["fixed_at_merge"] += row.fixed_at_merge

    def add_acted_on(self, row: Any) -> None:
        for name in ("observed", "lines_changed", "control_changed"):
            self.sums[name] += getattr(row, name)

    def figures(self, key: str, mix: Mapping[str, int], *, of_jobs: bool = True) -> Figures:
        """`mix` is the whole report's reviews by tier. A reviewer's or a model's row is not `of_jobs`."""
        sums = self.sums
        reviews = sum((self.reviews_by_tier if of_jobs else mix).values())
        cost = sums["cost_usd"] if of_jobs else sum(sums[name] for name in _PARTS)
        review_cost = sums["review_usd" if of_jobs else "review_calls_usd"]
        decided = sums["done"] + sums["failed"]
        gates = reviews * (len(REVIEWERS) if of_jobs else key in REVIEWERS)
        counts = (
            "unpriced_calls",
            "calls",
            "critical",
            "warning",
            "suggestion",
            "dropped",
            "dismissed",
            "thumbs_down",
            "observed",
            "serious_at_merge",
        )
        return Figures.model_validate(
            {
                "key": key,
                "jobs": sums["jobs" if of_jobs else "ran"] or (0 if of_jobs else sums["runs"]),
                "reviews": reviews,
                "cost_usd": cost,
                **{
                    name: sums[name] for name in (*counts, *(name for name in SPEND if name.endswith("_usd")))
                },
                "cost_per_review": share(review_cost, reviews),
                "cost_per_review_fixed_mix": cost_at_mix(self._cost_by_tier, self.reviews_by_tier, mix),
                "calls_per_run": share(sums["run_calls"], sums["service_runs"]),
                "gate_skip_rate": share(gates - sums["gates_passed"], gates),
                "first_call_hit_rate": share(sums["opening_hits"], sums["openings"]),
                "shared_prefix_hit_rate": share(sums["shared_hits"], sums["shared"]),
                **{f"seconds_p{rank}": self._percentile(rank) for rank in (50, 90, 99)},
                "over_five_minutes_rate": share(
                    sum(n for took, n in self._seconds.items() if took >= _SLOW_SECONDS), sums["done"]
                ),
                "no_verdict_rate": share(sums["no_verdict"], decided),
                "retry_rate": share(sums["service_retries"], sums["service_calls"]),
                "time_out_rate": share(sums["time_outs"], sums["ran"]),
                "cancel_rate": share(sums["cancelled"], decided + sums["cancelled"]),
                "break_glass_rate": share(sums["break_glass"], decided),
                "acted_on_rate": share(sums["lines_changed"], sums["observed"]),
                "control_rate": share(sums["control_changed"], sums["observed"]),
                "cost_per_acted_on": share(review_cost, sums["lines_changed"]),
                "fixed_by_merge_rate": share(sums["fixed_at_merge"], sums["serious_at_merge"]),
            }
        )

    def _percentile(self, rank: int) -> int | None:
        left = self._seconds.total() * rank / 100
        for seconds in sorted(self._seconds):
            if (left := left - self._seconds[seconds]) <= 0:
                return seconds
        return None
