"""Deletes old transcripts and code. The ledger stays."""

from sqlalchemy import delete, select, update

from reviewbot.store.database import Database
from reviewbot.store.schema import ENDED, Document, Event, FindingRow, Job, Worker

_BATCH = 200
_DAY = 86_400


def prune(db: Database, days: float) -> int:
    """How many jobs lost their texts. Small batches keep the write lock short."""
    old = (
        select(Document.job_id).join(Job).where(Job.state.in_(ENDED), Job.finished_at < db.now - days * _DAY)
    )
    pruned = 0
    while True:
        with db.write() as session:
            ids = session.scalars(old.distinct().limit(_BATCH)).all()
            session.execute(delete(Document).where(Document.job_id.in_(ids)))
            # These quote code.
            session.execute(update(FindingRow).where(FindingRow.job_id.in_(ids)).values(explanation=""))
            if not ids:
                session.execute(delete(Event).where(Event.handled, Event.due_at < db.now - 7 * _DAY))
                session.execute(delete(Worker).where(Worker.alive_until < db.now - _DAY))
                return pruned
        pruned += len(ids)
