"""What the service's processes share in order to schedule jobs."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from reviewbot.core.change_ref import GITLAB
from reviewbot.store.schema.base import FIRST_PROVIDER, Base, OfChange


class Event(OfChange, Base):
    """Something that happened to a merge request. It is kept a while after handling, to tell a repeat."""

    __tablename__ = "events"
    __table_args__ = (Index(None, "handled", "project", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int]
    details: Mapped[dict[str, Any]]
    delivery: Mapped[str | None] = mapped_column(unique=True)
    due_at: Mapped[float]
    lease_until: Mapped[float] = mapped_column(default=0)
    attempts: Mapped[int] = mapped_column(default=0)
    handled: Mapped[bool] = mapped_column(default=False)


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    # 0 while it drains.
    threads: Mapped[int]
    alive_until: Mapped[float]


class Breaker(Base):
    __tablename__ = "breakers"

    model: Mapped[str] = mapped_column(primary_key=True)
    provider: Mapped[str] = mapped_column(server_default=FIRST_PROVIDER)
    # Provider faults since the last answer.
    faults: Mapped[int]
    retry_at: Mapped[float]


class Chore(Base):
    """Periodic work that one process does for all."""

    __tablename__ = "chores"

    name: Mapped[str] = mapped_column(primary_key=True)
    begun_at: Mapped[float]
    # When the last round that succeeded began.
    done_until: Mapped[float]


class Connection(Base):
    """A project or group that sends its events here."""

    __tablename__ = "connections"

    forge: Mapped[str] = mapped_column(primary_key=True, server_default=GITLAB)
    path: Mapped[str] = mapped_column(primary_key=True)
    is_group: Mapped[bool]


class Pause(OfChange, Base):
    """A merge request whose pushes are not reviewed."""

    __tablename__ = "pauses"

    forge: Mapped[str] = mapped_column(primary_key=True, server_default=GITLAB)
    project: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    paused_by: Mapped[str]
