"""Cost by group and by project, in lists short enough for a page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from reviewbot.core.change_ref import project_label, split_label
from reviewbot.core.notes import wording
from reviewbot.insights.reports.figures import share

_LISTED = 10


class ProjectCost(BaseModel):
    forge: str
    project: str
    reviews: int
    review_usd: float
    cost_usd: float


class CostRow(NamedTuple):
    name: str
    # The project filter that leads to this row's jobs, if one does.
    filter: str | None
    reviews: int
    cost_per_review: float | None
    cost_usd: float


def by_project(costs: Sequence[ProjectCost]) -> list[CostRow]:
    return _listed({(cost.forge, cost.project): [cost] for cost in costs}, "project")


def by_group(costs: Sequence[ProjectCost], within: str) -> list[CostRow]:
    """The groups one level under the filter `within`, each with its subgroups. Empty if there is none."""
    path = split_label(within)[1].strip("/")
    depth = path.count("/") + 2 if path else 1
    groups: dict[tuple[str, str], list[ProjectCost]] = defaultdict(list)
    loose = []
    for cost in costs:
        names = cost.project.split("/")
        if len(names) > depth and names[0]:
            groups[cost.forge, "/".join(names[:depth])].append(cost)
        else:
            loose.append(cost)
    rows = _listed(groups, "group")
    if rows and loose:
        rows.append(_row("In no subgroup" if path else "In no group", None, loose))
    return rows


def _listed(places: dict[tuple[str, str], list[ProjectCost]], noun: str) -> list[CostRow]:
    """The dearest, and then the rest in one row."""
    ranked = sorted(places, key=lambda place: (-sum(cost.cost_usd for cost in places[place]), place))
    # A path alone matches on every forge.
    several_forges = len({forge for forge, _ in places}) > 1
    rows = []
    for place in ranked[:_LISTED]:
        label = project_label(*place)
        rows.append(_row(label, ":".join(place) if several_forges else label, places[place]))
    if rest := ranked[_LISTED:]:
        costs = [cost for place in rest for cost in places[place]]
        rows.append(_row(wording.count(len(rest), f"other {noun}"), None, costs))
    return rows


def _row(name: str, filter: str | None, costs: Sequence[ProjectCost]) -> CostRow:
    reviews = sum(cost.reviews for cost in costs)
    each = share(sum(cost.review_usd for cost in costs), reviews)
    return CostRow(name, filter, reviews, each, sum(cost.cost_usd for cost in costs))
