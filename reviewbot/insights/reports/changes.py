"""What a review cost before and after each release, setting change and experiment."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import BaseModel

from reviewbot.insights.reports.figures import cost_at_mix
from reviewbot.store.ledger.reports import Queries

_COMPARED = 50


class Side(BaseModel):
    reviews: int
    cost_per_review: float | None


class Effect(BaseModel):
    """Over the tiers that both sides have, in the mix of the two together."""

    before: Side
    after: Side


class Mark(BaseModel):
    at: datetime
    text: str
    effect: Effect | None


@dataclass
class _Period:
    reviews: Counter[str] = field(default_factory=Counter)
    cost: dict[str, float] = field(default_factory=dict)

    def side(self, mix: dict[str, int]) -> Side:
        return Side(
            reviews=sum(self.reviews[tier] for tier in mix),
            cost_per_review=cost_at_mix(self.cost, self.reviews, mix),
        )


def with_effects(queries: Queries, marks: Sequence[tuple[float, str]]) -> list[Mark]:
    """A side reaches to the neighbouring mark. Marks with no review between them share their figures."""
    # One mark more than is compared, to bound the first side.
    skipped = max(len(marks) - _COMPARED - 1, 0)
    periods: dict[int, _Period] = defaultdict(_Period)
    for row in queries.reviews_between([at for at, _ in marks[skipped:]]) if marks else ():
        if row.reviews:
            period = periods[skipped + row.period]
            period.reviews[row.tier] = row.reviews
            period.cost[row.tier] = row.review_usd
    listed = []
    for index, (at, text) in enumerate(marks):
        before = max((number for number in periods if number <= index), default=None)
        after = min((number for number in periods if number > index), default=None)
        effect = None
        if before is not None and after is not None and not (skipped and before == skipped):
            effect = _effect(periods[before], periods[after])
        listed.append(Mark(at=datetime.fromtimestamp(at, UTC), text=text, effect=effect))
    return listed


def _effect(before: _Period, after: _Period) -> Effect | None:
    mix = {tier: before.reviews[tier] + after.reviews[tier] for tier in before.reviews & after.reviews}
    return Effect(before=before.side(mix), after=after.side(mix)) if mix else None
