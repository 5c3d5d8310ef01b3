"""Where the money goes and whether reviews help. The command and the dashboard both show this."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from reviewbot.insights.caching import Caching, caching
from reviewbot.insights.figures import Figures, Tally
from reviewbot.store.database import Database
from reviewbot.store.reports import Queries, Window

Dimension = Literal["day", "week", "month", "group", "project", "tier", "reviewer", "model"]
_DISMISSALS_LISTED = 10


class Mark(BaseModel):
    at: datetime
    text: str


class Dismissal(BaseModel):
    reviewer: str
    title: str
    dismissed: int
    thumbs_down: int


class Report(BaseModel):
    totals: Figures
    by: dict[Dimension, list[Figures]]
    caching: Caching
    marks: list[Mark]
    most_dismissed: list[Dismissal]


@cache
def _date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)


# A row that lacks what a dimension needs, as a job lacks a model, gives None.
_KEYS: dict[Dimension, Callable[[Any], str | None]] = {
    "day": lambda row: _date(row.day).isoformat(),
    "week": lambda row: (_date(row.day) - timedelta(_date(row.day).weekday())).isoformat(),
    "month": lambda row: _date(row.day).isoformat()[:7],
    "group": lambda row: row.project.rpartition("/")[0] or "(local)",
    "project": lambda row: row.project,
    "tier": lambda row: row.tier or "(not planned)",
    "reviewer": lambda row: getattr(row, "reviewer", None),
    "model": lambda row: getattr(row, "model", None),
}


def build_report(db: Database, window: Window, dimensions: Sequence[Dimension]) -> Report:
    queries = Queries(db, replace(window, by_project=bool({"group", "project"} & set(dimensions))))
    spend, marks = queries.spend(), queries.marks()
    sources = (
        (Tally.add_spend, spend),
        (Tally.add_jobs, queries.jobs()),
        (Tally.add_runs, queries.runs()),
        (Tally.add_findings, queries.findings()),
        (Tally.add_acted_on, queries.acted_on()),
    )
    total = Tally()
    tallies: dict[Dimension, dict[str, Tally]] = {dimension: defaultdict(Tally) for dimension in dimensions}
    for add, rows in sources:
        for row in rows:
            add(total, row)
            for dimension, groups in tallies.items():
                if (key := _KEYS[dimension](row)) is not None:
                    add(groups[key], row)
    mix = total.reviews_by_tier
    return Report(
        totals=total.figures("all", mix),
        by={dimension: _rows(dimension, groups, mix) for dimension, groups in tallies.items()},
        caching=caching(spend, marks),
        marks=[Mark(at=datetime.fromtimestamp(at, UTC), text=text) for at, text in marks],
        most_dismissed=[Dismissal(**row._asdict()) for row in queries.most_dismissed(_DISMISSALS_LISTED)],
    )


def _rows(dimension: Dimension, groups: dict[str, Tally], mix: dict[str, int]) -> list[Figures]:
    rows = [
        tally.figures(key, mix, of_jobs=dimension not in ("reviewer", "model"))
        for key, tally in sorted(groups.items())
    ]
    return rows if dimension in ("day", "week", "month") else sorted(rows, key=lambda row: -row.cost_usd)
