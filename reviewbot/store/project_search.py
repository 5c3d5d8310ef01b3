"""Tells a project that has had jobs from a name that is unknown."""

from sqlalchemy import select

from reviewbot.store.database import Database
from reviewbot.store.job_search import in_project
from reviewbot.store.schema import Job
from reviewbot.store.visibility import Visible, only


def is_known(db: Database, label: str, visible: Visible) -> bool:
    with db.read() as session:
        found = select(Job.id).where(only(Job, visible), in_project(Job, label))
        return session.scalar(found.limit(1)) is not None
