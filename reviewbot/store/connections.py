"""The projects and groups that send their events here."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, SQLColumnExpression, delete, func, select

from reviewbot.store.database import Database
from reviewbot.store.schema import Connection, Event


def connect(db: Database, forge: str, path: str, *, group: bool = False) -> None:
    """Notes that a project or group sends us its events, so that the sweep looks there."""
    with db.write() as session:
        session.execute(
            db.insert(Connection).values(forge=forge, path=path, is_group=group).on_conflict_do_nothing()
        )


def all_connected(db: Database) -> Sequence[Connection]:
    with db.read() as session:
        return session.scalars(select(Connection).order_by(Connection.path)).all()


def disconnect(db: Database, forge: str, path: str) -> None:
    """Forgets a project, or a group and all that is in it."""
    with db.write() as session:
        session.execute(delete(Connection).where(Connection.forge == forge, _within(Connection.path, path)))


def has_waiting_events(db: Database, forge: str, path: str) -> bool:
    """Triage of a delivered event notes its project as connected again."""
    waiting = select(Event.id).where(~Event.handled, Event.forge == forge, _within(Event.project, path))
    with db.read() as session:
        return session.scalar(waiting.limit(1)) is not None


def _within(column: SQLColumnExpression[str], path: str) -> ColumnElement[bool]:
    """Both forges ignore the case of a path."""
    return (func.lower(column) == path.lower()) | column.istartswith(f"{path}/", autoescape=True)
