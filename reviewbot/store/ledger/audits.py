"""The reviews that an audit can draw from, and what they raised."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select

from reviewbot.core.job_kinds import REVIEWS, Kind
from reviewbot.core.job_states import JobState
from reviewbot.core.plan import Prefix
from reviewbot.core.roles import BY_CODE
from reviewbot.store.database import Database
from reviewbot.store.documents import OUTCOME
from reviewbot.store.experiments import reviewer_ran
from reviewbot.store.schema import Document, Enrolment, Experiment, FindingRow, Job

# The side of a shadow that was posted.
LIVE = "live"


class Candidate(NamedTuple):
    job: int
    forge: str
    project: str
    number: int | None
    # False once it is pruned.
    kept: bool


def in_period(db: Database, start: float, end: float) -> list[Candidate]:
    return _candidates(db, Job.kind.in_(REVIEWS), Job.created_at >= start, Job.created_at < end)


def in_arm(db: Database, experiment: Experiment, arm: str) -> list[Candidate]:
    enrolled = select(Enrolment.job_id).where(Enrolment.experiment_id == experiment.id)
    if experiment.reviewer:
        return _candidates(db, Job.id.in_(enrolled.where(Enrolment.arm == arm)), reviewer_ran(experiment))
    if arm == LIVE:
        return _candidates(db, Job.id.in_(select(Job.shadow_of).where(Job.id.in_(enrolled)).correlate(None)))
    return _candidates(db, Job.id.in_(enrolled), Job.kind == Kind.SHADOW)


def _candidates(db: Database, *conditions: ColumnElement[bool]) -> list[Candidate]:
    kept = exists().where(Document.job_id == Job.id, Document.name == OUTCOME)
    rows = select(Job.id, Job.forge, Job.project, Job.number, kept).where(
        Job.state == JobState.DONE, Job.verdict.is_not(None), *conditions
    )
    with db.read() as session:
        return [Candidate._make(row) for row in session.execute(rows.order_by(Job.id))]


def raised(db: Database, job: int) -> Sequence[FindingRow]:
    """What models raised and the review kept."""
    rows = select(FindingRow).where(
        FindingRow.job_id == job, FindingRow.status != "dropped", FindingRow.reviewer != BY_CODE
    )
    with db.read() as session:
        return session.scalars(rows.order_by(FindingRow.path, FindingRow.line, FindingRow.title)).all()


def changes(db: Database, job: int) -> list[str]:
    """The change as each part's reviewers read it."""
    bodies = select(Document.body).where(Document.job_id == job, Document.name.startswith("prefix:"))
    with db.read() as session:
        return [
            Prefix.model_validate_json(body).change
            for body in session.scalars(bodies.order_by(Document.name))
        ]
