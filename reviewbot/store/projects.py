"""The projects that the ledger knows."""

from sqlalchemy import func, select

from reviewbot.core.change_ref import ForgeProject
from reviewbot.store.database import Database
from reviewbot.store.job_search import in_project
from reviewbot.store.schema import Job
from reviewbot.store.visibility import Visible, only


def on_forge(db: Database, forge: str) -> list[ForgeProject]:
    """In the order of their first jobs, so a new project comes last."""
    keys = (Job.project, Job.project_id)
    query = select(*keys).where(Job.forge == forge).group_by(*keys).order_by(func.min(Job.id))
    with db.read() as session:
        return [ForgeProject(forge, path, key) for path, key in session.execute(query) if key is not None]


def is_known(db: Database, label: str, visible: Visible) -> bool:
    with db.read() as session:
        found = select(Job.id).where(only(Job, visible), in_project(Job, label))
        return session.scalar(found.limit(1)) is not None
