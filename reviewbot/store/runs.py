"""A run's row."""

from collections.abc import Collection, Mapping, Sequence

from pydantic import BaseModel
from sqlalchemy import case, func, select, update
from sqlalchemy.orm import Session

from reviewbot.core.errors import Stopped
from reviewbot.core.job_states import RUN_ENDED, EndReason, RunState, Stage
from reviewbot.core.plan import StoredRunSpec
from reviewbot.store import documents, jobs
from reviewbot.store.database import Database
from reviewbot.store.schema import Job, Run


def of_job(db: Database, job_id: int) -> Sequence[Run]:
    with db.read() as session:
        return session.scalars(select(Run).where(Run.job_id == job_id).order_by(Run.id)).all()


def spec_of(db: Database, run: Run) -> StoredRunSpec:
    return documents.load(db, run.job_id, documents.run_name("assignment", run.id), StoredRunSpec)


def dispatch(
    db: Database, job: Job, run_ids: Collection[int], shared: Mapping[int, int], lease: float
) -> None:
    """The lease starts now, so that a message that gets lost is noticed."""
    with db.write() as session:
        jobs.change(session, job, stage=Stage.REVIEW)
        session.execute(
            update(Run)
            .where(Run.id.in_(run_ids), Run.state == RunState.PLANNED)
            .values(
                state=RunState.SENT,
                lease_until=db.now + lease,
                shared_tokens=case(shared, value=Run.id) if shared else None,
            )
        )


def owned(session: Session, run: Run) -> bool:
    mine = select(Run.id).where(Run.id == run.id, Run.epoch == run.epoch, Run.state == RunState.RUNNING)
    return session.scalar(mine) is not None


def finish(
    db: Database, run: Run, state: str, detail: str, result: BaseModel, end_reason: EndReason | None = None
) -> Run:
    with db.write() as session:
        # Progress earns the job fresh attempts. The job's row is always locked before its runs.
        session.execute(update(Job).where(Job.id == run.job_id).values(attempts=1))
        if not owned(session, run):
            raise Stopped("the run was cancelled or taken over")
        ended = session.scalars(
            update(Run)
            .where(Run.id == run.id)
            .values(state=state, detail=detail, end_reason=end_reason, finished_at=db.now)
            .returning(Run)
        ).one()
        documents.put(db, session, run.job_id, documents.run_name("result", run.id), result)
        _free_spare_threads(session, run.job_id)
    return ended


def _free_spare_threads(session: Session, job_id: int) -> None:
    """Light reviewers end long before the others, and the job's last step needs one thread."""
    left = session.scalar(select(func.count()).where(Run.job_id == job_id, Run.state.not_in(RUN_ENDED)))
    needed = left or 1
    session.execute(update(Job).where(Job.id == job_id, Job.width > needed).values(width=needed))
