"""Intervals for shares, and for averages over related groups, such as the pushes to one merge request."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import NormalDist

# With fewer groups the intervals are too narrow for skewed figures such as cost.
LEAST_GROUPS = 30
# The chance that an interval misses the true value.
RISK = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    groups: int


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def ratio(observations: Iterable[tuple[Hashable, float, float]]) -> Estimate | None:
    """The sum of amounts over the sum of weights, from (group, amount, weight). Only whole groups vary freely."""
    sums: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for group, amount, weight in observations:
        sums[group][0] += amount
        sums[group][1] += weight
    groups = [(amount, weight) for amount, weight in sums.values() if weight]
    if not groups:
        return None
    count = len(groups)
    total = sum(weight for _, weight in groups)
    value = sum(amount for amount, _ in groups) / total
    spread = sum((amount - value * weight) ** 2 for amount, weight in groups) / total**2
    return Estimate(value, spread * count / max(count - 1, 1), count)


def interval(estimate: Estimate | None) -> Interval | None:
    """At 95%. None if there is too little data."""
    if estimate is None or estimate.groups < LEAST_GROUPS:
        return None
    return _around(estimate.value, estimate.variance, estimate.groups - 1, RISK)


def share(successes: int, trials: int) -> Interval | None:
    """At 95%, for independent trials. It is Wilson's interval, which holds for few trials and at 0% and 100%."""
    if not trials:
        return None
    z = NormalDist().inv_cdf(1 - RISK / 2)
    middle = (successes + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return Interval(successes / trials, max(middle - margin, 0), min(middle + margin, 1))


def difference(first: Estimate | None, second: Estimate | None, comparisons: int = 1) -> Interval | None:
    """Second less first. The 5% chance of a false alarm is shared among all the `comparisons` that are made."""
    if first is None or second is None or (groups := min(first.groups, second.groups)) < LEAST_GROUPS:
        return None
    return _around(
        second.value - first.value, first.variance + second.variance, groups - 1, RISK / comparisons
    )


def _around(value: float, variance: float, freedom: int, risk: float) -> Interval:
    z = NormalDist().inv_cdf(1 - risk / 2)
    # Student's quantile, by its series in 1/freedom, which is exact to three digits from 29 on.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    # The last term keeps rounding in two equal constants from passing for a difference.
    margin = t * math.sqrt(variance) + 1e-12
    return Interval(value, value - margin, value + margin)
