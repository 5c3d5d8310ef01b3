"""Finds the earlier reviews of work in a checkout."""

from sqlalchemy import select

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.job_states import JobState
from reviewbot.core.line_of_work import LineOfWork
from reviewbot.store.database import Database
from reviewbot.store.schema import Job


def latest(db: Database, ref: ChangeRef, line: LineOfWork) -> tuple[int, LineOfWork] | None:
    """The newest finished job that `line` continues, and what it reviewed."""
    query = select(Job.id, Job.request).where(
        Job.project == ref.project,
        Job.number.is_(None),
        Job.state == JobState.DONE,
        Job.request[("line", "key")].as_string() == line.key,
    )
    with db.read() as session:
        rows = session.execute(query.order_by(Job.id.desc())).all()
    lines = ((job_id, LineOfWork.model_validate(request["line"])) for job_id, request in rows)
    return next((found for found in lines if line.continues(found[1])), None)
