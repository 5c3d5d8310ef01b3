"""An operator's overrides and experiments."""

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from reviewbot.store.schema.base import Base


class SettingChange(Base):
    """The latest row for a key is in force. No value takes the override back."""

    __tablename__ = "setting_changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str]
    value: Mapped[str | None]
    changed_by: Mapped[str]
    changed_at: Mapped[float]


class Experiment(Base):
    __tablename__ = "experiments"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    # None for a shadow.
    reviewer: Mapped[str | None]
    # Each arm's overrides.
    arms: Mapped[dict[str, dict[str, str]]] = mapped_column(JSON)
    # Empty for everywhere.
    projects: Mapped[list[str]] = mapped_column(JSON)
    started_by: Mapped[str]
    started_at: Mapped[float]
    stopped_at: Mapped[float | None]
    promoted: Mapped[str | None]


class Enrolment(Base):
    """A job's arm in an experiment."""

    __tablename__ = "enrolments"

    experiment_id: Mapped[int] = mapped_column(ForeignKey("experiments.id"), primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    arm: Mapped[str]
