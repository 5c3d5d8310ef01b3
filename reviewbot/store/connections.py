"""The projects and groups that send their events here."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from reviewbot.store.database import Database
from reviewbot.store.schema import Connection


def connect(db: Database, forge: str, path: str, *, group: bool = False) -> None:
    """Notes that a project or group sends us its events, so that the sweep looks there."""
    with db.write() as session:
        session.execute(
            db.insert(Connection).values(forge=forge, path=path, is_group=group).on_conflict_do_nothing()
        )


def all_connected(db: Database) -> Sequence[Connection]:
    with db.read() as session:
        return session.scalars(select(Connection).order_by(Connection.path)).all()


def disconnect(db: Database, forge: str, group: str) -> None:
    """Forgets a group and the projects in it."""
    within = (Connection.path == group) | Connection.path.startswith(f"{group}/", autoescape=True)
    with db.write() as session:
        session.execute(delete(Connection).where(Connection.forge == forge, within))
