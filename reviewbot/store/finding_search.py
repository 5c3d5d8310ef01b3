"""Finds findings in the ledger."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, select

from reviewbot.core.findings.finding import FindingStatus
from reviewbot.store.database import Database
from reviewbot.store.job_search import in_project
from reviewbot.store.schema import FindingRow, Job
from reviewbot.store.visibility import Visible, only

# A finding of any status may be voted down.
Status = Literal[FindingStatus, "voted_down"]


@dataclass(frozen=True)
class FindingFilter:
    visible: Visible
    # When its job was created: from the first time, and before the second.
    period: tuple[float, float] | None = None
    project: str | None = None
    # Any part of it.
    title: str = ""
    key: str = ""
    status: Status | None = None
    before_id: int | None = None


def newest(db: Database, wanted: FindingFilter, limit: int) -> list[tuple[FindingRow, Job]]:
    found = select(FindingRow, Job).join(Job).where(*_conditions(wanted))
    with db.read() as session:
        rows = session.execute(found.order_by(FindingRow.id.desc()).limit(limit))
        return [(finding, job) for finding, job in rows]


def _conditions(wanted: FindingFilter) -> Iterator[ColumnElement[bool]]:
    yield only(Job, wanted.visible)
    if wanted.period:
        yield (Job.created_at >= wanted.period[0]) & (Job.created_at < wanted.period[1])
    if wanted.project:
        yield in_project(Job, wanted.project)
    if wanted.title:
        yield FindingRow.title.icontains(wanted.title, autoescape=True)
    if wanted.key:
        yield FindingRow.key == wanted.key
    if wanted.status == "voted_down":
        yield FindingRow.thumbs_down > 0
    elif wanted.status:
        yield FindingRow.status == wanted.status
    if wanted.before_id is not None:
        yield FindingRow.id < wanted.before_id
