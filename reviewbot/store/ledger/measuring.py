"""Records what `eval`, `audit` and `backtest` paid for, as jobs that have already ended."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, select, update

from reviewbot import __version__
from reviewbot.core.change_ref import local_project
from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_requests import BaseRequest
from reviewbot.core.job_states import JobState, Origin, RunState, Stage
from reviewbot.store import runs, spend
from reviewbot.store.database import Database
from reviewbot.store.ledger import call_rows
from reviewbot.store.schema import Call, Job, Run

# One conversation: its role, and its calls by column.
Exchange = tuple[str, Sequence[dict[str, Any]]]

# Ids are the other database's, and the cache's figures are about reviews.
_NOT_COPIED = ("id", "job_id", "run_id", "first", "shared_hit")


def exchanges_of(db: Database, job_id: int) -> list[Exchange]:
    roles = {run.id: run.reviewer for run in runs.of_job(db, job_id)}
    names = [column.key for column in Call.__table__.columns if column.key not in _NOT_COPIED]
    by_run = defaultdict(list)
    for call in call_rows.calls_of(db, job_id):
        by_run[call.run_id].append({name: getattr(call, name) for name in names})
    return [(roles[run] if run else spend.WARM_UP, calls) for run, calls in by_run.items()]


def record(
    db: Database,
    kind: Kind,
    project: str,
    title: str,
    exchanges: Sequence[Exchange],
    job_id: int | None = None,
) -> int:
    """Adds to the job, or makes one. Each run is named after the kind, so that no reviewer's figures hold it."""
    with db.write() as session:
        if job_id is None:
            began = min(_span(calls)[0] for _, calls in exchanges)
            job = Job(
                **local_project(project)._asdict(),
                kind=kind,
                origin=Origin.CLI,
                request=BaseRequest(post=False).model_dump(),
                release=__version__,
                state=JobState.DONE,
                stage=Stage.CONCLUDE,
                title=title,
                created_at=began,
                started_at=began,
            )
            session.add(job)
            session.flush()
            job_id = job.id
        earlier = session.scalars(select(func.count()).where(Run.job_id == job_id)).one()
        for part, (role, calls) in enumerate(exchanges, earlier):
            run = Run(job_id=job_id, part=part, reviewer=kind.value, state=RunState.DONE, detail=role)
            run.model, run.effort = calls[0]["model"], calls[0].get("effort") or ""
            run.started_at, run.finished_at = _span(calls)
            session.add(run)
            session.flush()
            session.add_all(Call(job_id=job_id, run_id=run.id, first=False, **call) for call in calls)
        session.flush()
        last = select(func.max(Run.finished_at)).where(Run.job_id == job_id).scalar_subquery()
        session.execute(update(Job).where(Job.id == job_id).values(finished_at=last))
        call_rows.total(session, job_id)
        spend.sum_up(session, job_id)
    return job_id


def _span(calls: Sequence[dict[str, Any]]) -> tuple[float, float]:
    return calls[0]["started_at"], calls[-1]["started_at"] + calls[-1]["seconds"]
