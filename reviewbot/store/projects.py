"""The projects that the ledger knows."""

from sqlalchemy import func, select

from reviewbot.core.change_ref import LOCAL
from reviewbot.store.database import Database
from reviewbot.store.schema import Job


def on_forge(db: Database, forge: str) -> list[str]:
    """In the order of their first jobs, so a new project comes last. Checkouts are on no forge."""
    query = select(Job.project).where(Job.forge == forge, Job.forge != LOCAL).group_by(Job.project)
    with db.read() as session:
        return list(session.scalars(query.order_by(func.min(Job.id))))
