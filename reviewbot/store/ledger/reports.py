"""The queries behind reports. Each comes back summed as far as any report allows."""

from collections import namedtuple
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Double, Integer, Select, case, cast, func, literal_column, select
from sqlalchemy.orm import aliased

from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_states import EndReason, JobState
from reviewbot.store.database import Database
from reviewbot.store.job_search import in_project
from reviewbot.store.pruning import PRUNED
from reviewbot.store.schema import (
    Experiment,
    FindingRow,
    Job,
    Observation,
    Run,
    SettingChange,
    Spend,
    same_change,
)

DAY = 86_400
SPEND = (
    *("runs", "calls", "unpriced_calls", "retries", "openings", "opening_hits", "shared", "shared_hits"),
    *("input_usd", "write_usd", "read_usd", "output_usd", "saved_usd"),
)
Rows = Sequence[Any]


@dataclass(frozen=True)
class Window:
    """Which jobs a report covers. A job belongs to the moment at which it was asked for."""

    since: float = 0
    until: float | None = None
    # A project, or a group with all that is under it.
    project: str | None = None
    tier: str | None = None
    # Whether rows must be kept apart by day, and by project. Each makes many more of them.
    by_day: bool = False
    by_project: bool = False


def _describe_setting(key: str, value: str | None) -> str:
    if value is None:
        return f"{key} unset"
    return f"{key} set" if key.startswith("prompts.") else f"{key} = {value}"


def _first_with_its_override() -> ColumnElement[bool]:
    """Every later job of an overridden head names the override too, and is no further use of break glass."""
    earlier = aliased(Job)
    repeated = select(earlier.id).where(
        same_change(earlier, Job),
        earlier.id < Job.id,
        earlier.head == Job.head,
        earlier.target_branch == Job.target_branch,
        # A base that is not known is no sign of a change.
        func.coalesce(earlier.base == Job.base, True),
        earlier.override_by == Job.override_by,
    )
    return Job.override_by.is_not(None) & ~repeated.exists()


class Queries:
    def __init__(self, db: Database, window: Window) -> None:
        self._db = db
        self._window = window

    def spend(self) -> Rows:
        keys = (*self._keys(Spend), Spend.reviewer, Spend.model)
        sums = (func.sum(getattr(Spend, name)).label(name) for name in SPEND)
        return self._all(select(*keys, *sums).group_by(*keys), Spend)

    def openings(self) -> Rows:
        """First calls and their hits, for each day and prefix hash, oldest first."""
        began = func.min(Spend.created_at).label("began")
        sums = (func.sum(Spend.openings).label("calls"), func.sum(Spend.opening_hits).label("hits"))
        periods = select(Spend.prefix_hash, began, *sums).where(Spend.openings > 0)
        return self._all(periods.group_by(self._day(Spend), Spend.prefix_hash).order_by(began), Spend)

    def jobs(self) -> Rows:
        """Reviews are kept apart by whole seconds taken, which is what percentiles need."""
        seconds = case((Job.state == JobState.DONE, self._floor(Job.finished_at - Job.started_at))).label(
            "seconds"
        )
        keys = (
            *self._keys(Job),
            Job.kind,
            Job.state,
            Job.verdict,
            _first_with_its_override().label("glass"),
            seconds,
        )
        sums = (func.count().label("jobs"), func.sum(Job.cost_usd).label("cost_usd"))
        return self._all(select(*keys, *sums).group_by(*keys), Job)

    def runs(self) -> Rows:
        """For each reviewer: in how many reviews it ran, and in how many it ran out of time."""
        keys = (*self._keys(Job), Run.reviewer)
        timed_out = Run.end_reason == EndReason.TIME_LIMIT
        time_outs = func.count(case((timed_out, Run.job_id)).distinct()).label("time_outs")
        reviews = func.count(Run.job_id.distinct()).label("reviews")
        return self._all(
            select(*keys, reviews, time_outs)
            .join(Job, Job.id == Run.job_id)
            .where(Job.kind.in_(REVIEWS), Job.state == JobState.DONE)
            .group_by(*keys),
            Job,
        )

    def findings(self) -> Rows:
        keys = (*self._keys(Job), FindingRow.reviewer, FindingRow.severity, FindingRow.status)
        sums = (func.count().label("findings"), func.sum(FindingRow.thumbs_down).label("thumbs_down"))
        return self._all(
            select(*keys, *sums)
            .join(Job, Job.id == FindingRow.job_id)
            .where(Job.kind.in_(REVIEWS))
            .group_by(*keys),
            Job,
        )

    def acted_on(self) -> Rows:
        """Each serious finding once, at the first later push that had new lines."""
        keys = (*self._keys(Job), Observation.reviewer)
        sums = (
            func.sum(cast(getattr(Observation, name), Integer)).label(name)
            for name in ("lines_changed", "control_changed")
        )
        seen = select(*keys, func.count().label("observed"), *sums).join(Job, Job.id == Observation.job_id)
        return self._all(seen.where(Observation.next_push).group_by(*keys), Job)

    def most_dismissed(self, limit: int) -> Rows:
        dismissed = func.sum(case((FindingRow.status.in_(("dismissed", "withdrawn")), 1), else_=0))
        down = func.sum(FindingRow.thumbs_down)
        keys = (FindingRow.reviewer, FindingRow.title)
        rejected = select(*keys, dismissed.label("dismissed"), down.label("thumbs_down")).join(
            Job, Job.id == FindingRow.job_id
        )
        rejected = rejected.where(
            FindingRow.status.in_(("dismissed", "withdrawn")) | (FindingRow.thumbs_down > 0),
            FindingRow.title != PRUNED,
        )
        return self._all(
            rejected.group_by(*keys).order_by((dismissed + down).desc(), FindingRow.title).limit(limit), Job
        )

    def marks(self) -> list[tuple[float, str]]:
        """Releases, setting changes and experiments, each with its time."""
        with self._db.read() as session:
            releases = session.execute(
                select(func.min(Job.created_at), Job.release).group_by(Job.release)
            ).all()
            changes = session.execute(
                select(SettingChange.changed_at, SettingChange.key, SettingChange.value)
            ).all()
            experiments = session.execute(select(Experiment.started_at, Experiment.name)).all()
        marks = [(at, f"release {name}") for at, name in releases]
        marks += [(at, f"experiment {name} started") for at, name in experiments]
        marks += [(at, _describe_setting(key, value)) for at, key, value in changes]
        window = self._window
        return sorted(
            mark
            for mark in marks
            if mark[0] >= window.since and (window.until is None or mark[0] < window.until)
        )

    def _floor(self, value: ColumnElement[Any]) -> ColumnElement[int]:
        # SQLite's cast cuts off, PostgreSQL's rounds, and SQLite may lack floor().
        return cast(value if self._db.sqlite else func.floor(value), Integer)

    def _day(self, table: type[Job | Spend]) -> ColumnElement[int]:
        return self._floor(table.created_at / literal_column(f"{DAY}.0", Double)).label("day")

    def _keys(self, table: type[Job | Spend]) -> tuple[Any, ...]:
        day = [self._day(table)] if self._window.by_day else []
        return (*day, table.tier, *([table.forge, table.project] if self._window.by_project else []))

    def _all(self, query: Select[*tuple[Any, ...]], table: type[Job | Spend]) -> Rows:
        window = self._window
        conditions = [
            *([table.created_at >= window.since] if window.since else []),
            *([table.created_at < window.until] if window.until is not None else []),
            *([in_project(table, window.project)] if window.project else []),
            *([table.tier == window.tier] if window.tier else []),
        ]
        with self._db.read() as session:
            result = session.connection().execute(query.where(*conditions))
            # A report reads each field several times, and a Row's attributes are slow.
            row: Any = namedtuple("row", result.keys())  # type: ignore[misc]
            return list(map(row._make, result.all()))
