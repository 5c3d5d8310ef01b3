"""The jobs that have not ended."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from reviewbot.core.job_states import JobState
from reviewbot.store.database import Database
from reviewbot.store.job_search import in_project
from reviewbot.store.schema import Job
from reviewbot.store.visibility import Visible, only


class InState(NamedTuple):
    total: int
    oldest: Sequence[Job]


def in_state(db: Database, state: JobState, visible: Visible, project: str | None, limit: int) -> InState:
    wanted = [Job.state == state, only(Job, visible)]
    if project:
        wanted.append(in_project(Job, project))
    with db.read() as session:
        rows = session.execute(
            select(Job, func.count().over()).where(*wanted).order_by(Job.id).limit(limit)
        ).all()
    return InState(rows[0][1] if rows else 0, [job for job, _ in rows])
