"""The tables. Times are seconds since 1970, by the database's clock."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Dialect,
    Double,
    ForeignKey,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from reviewbot.core.change_ref import GITLAB, ChangeRef
from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_states import EndReason, JobState, Origin, RunState, Stage

# The provider of every call before there was a second.
_FIRST_PROVIDER = "anthropic"


class _EnumText(TypeDecorator[StrEnum]):
    """An enum's value as plain text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, enum: type[StrEnum]) -> None:
        super().__init__()
        self.enum = enum

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.enum(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        dict[str, Any]: JSON(none_as_null=True),
        **{enum: _EnumText(enum) for enum in (EndReason, JobState, Kind, Origin, RunState, Stage)},
    }


class _OfChange:
    """A row that belongs to one change."""

    forge: Mapped[str] = mapped_column(server_default=GITLAB)
    project: Mapped[str]
    if TYPE_CHECKING:
        # Each table declares its own, since only a job may have none.
        number: Mapped[Any]

    @property
    def ref(self) -> ChangeRef:
        return ChangeRef(self.forge, self.project, self.number)

    @property
    def project_ref(self) -> ChangeRef:
        return ChangeRef(self.forge, self.project, None)

    @classmethod
    def is_for(cls, ref: ChangeRef) -> ColumnElement[bool]:
        return (cls.forge == ref.forge) & (cls.project == ref.project) & (cls.number == ref.number)


def same_change(one: type[_OfChange], other: type[_OfChange]) -> ColumnElement[bool]:
    return (one.forge == other.forge) & (one.project == other.project) & (one.number == other.number)


class Job(_OfChange, Base):
    """One piece of work on one change."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    # None for a local change.
    number: Mapped[int | None]
    # The forge's own, which decides who sees the job. None until the forge has been asked.
    project_id: Mapped[int | None] = mapped_column(BigInteger)
    kind: Mapped[Kind] = mapped_column(default=Kind.REVIEW)
    shadow_of: Mapped[int | None] = mapped_column(ForeignKey("jobs.id"))
    origin: Mapped[Origin]
    request: Mapped[dict[str, Any]]
    release: Mapped[str]

    state: Mapped[JobState] = mapped_column(index=True)
    stage: Mapped[Stage] = mapped_column(default=Stage.PREPARE)
    detail: Mapped[str] = mapped_column(default="")
    # Whether `detail` is something that the operator must fix.
    misconfigured: Mapped[bool] = mapped_column(default=False)
    # Each task that takes the job over raises the epoch, so a message counts only once.
    epoch: Mapped[int] = mapped_column(default=0)
    # For a held job, when it is next looked at.
    lease_until: Mapped[float] = mapped_column(default=0)
    # The threads that are kept for it.
    width: Mapped[int] = mapped_column(default=1)
    cancelled_by: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=1)

    head: Mapped[str | None]
    target_branch: Mapped[str | None]
    # The merge base.
    base: Mapped[str | None]
    title: Mapped[str] = mapped_column(default="")
    tier: Mapped[str | None]
    # Whether an earlier job had reviewed this merge request.
    rereview: Mapped[bool] = mapped_column(default=False)
    lines: Mapped[int] = mapped_column(default=0)
    verdict: Mapped[str | None]
    cast: Mapped[str | None]
    # Who broke glass, and why.
    override_by: Mapped[str | None]
    override_reason: Mapped[str | None]

    # Priced calls only. `charged_usd` adds the unpriced ones, at the highest known price.
    cost_usd: Mapped[float] = mapped_column(default=0)
    charged_usd: Mapped[float] = mapped_column(default=0)
    # What the budgets keep for it while it runs, `charged_usd` included.
    reserved_usd: Mapped[float] = mapped_column(server_default="0")

    created_at: Mapped[float] = mapped_column(index=True)
    started_at: Mapped[float | None] = mapped_column(index=True)
    finished_at: Mapped[float | None]

    @property
    def unpriced(self) -> bool:
        return self.charged_usd > self.cost_usd + 1e-9


class Document(Base):
    """A job's bulky texts: its plan, prefixes, transcripts and outcome. They hold source code."""

    __tablename__ = "documents"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]


class Run(Base):
    """One reviewer's conversation in one job."""

    __tablename__ = "runs"
    __table_args__ = (UniqueConstraint("job_id", "part", "reviewer"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"))
    part: Mapped[int]
    reviewer: Mapped[str]
    model: Mapped[str]
    effort: Mapped[str]

    state: Mapped[RunState] = mapped_column(default=RunState.PLANNED)
    # None unless it failed or was cut short.
    end_reason: Mapped[EndReason | None]
    detail: Mapped[str] = mapped_column(default="")
    epoch: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[float] = mapped_column(default=0)
    # If it shares its prefix with another run: the tokens that its first call should read from cache.
    shared_tokens: Mapped[int | None]

    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]


class Call(Base):
    """One request to a model. The row is written before the request is sent."""

    __tablename__ = "calls"

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    # None for a call that warms the cache.
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    provider: Mapped[str] = mapped_column(server_default=_FIRST_PROVIDER)
    model: Mapped[str]
    effort: Mapped[str | None]
    prefix_hash: Mapped[str]
    first: Mapped[bool]
    # For a first call on a shared prefix: whether it read all of that from cache.
    shared_hit: Mapped[bool | None]
    # "sent" while in flight; then the stop reason, the kind of fault, or "interrupted".
    outcome: Mapped[str] = mapped_column(default="sent")

    input_tokens: Mapped[int]
    write_5m_tokens: Mapped[int]
    write_1h_tokens: Mapped[int]
    read_tokens: Mapped[int]
    output_tokens: Mapped[int]
    # None if the model has no price.
    cost_usd: Mapped[float | None]
    charged_usd: Mapped[float]
    ceiling_usd: Mapped[float]
    # The parts of `cost_usd`, and how much more the call would have cost with no cache.
    input_usd: Mapped[float] = mapped_column(server_default="0")
    write_usd: Mapped[float] = mapped_column(server_default="0")
    read_usd: Mapped[float] = mapped_column(server_default="0")
    output_usd: Mapped[float] = mapped_column(server_default="0")
    saved_usd: Mapped[float] = mapped_column(server_default="0")
    estimated: Mapped[bool] = mapped_column(default=True)

    started_at: Mapped[float]
    seconds: Mapped[float] = mapped_column(default=0)


class Spend(Base):
    """An ended job's calls, summed for reports."""

    __tablename__ = "spend"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    reviewer: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    prefix_hash: Mapped[str] = mapped_column(primary_key=True)
    # The job's, so that a report needs no join.
    created_at: Mapped[float] = mapped_column(index=True)
    forge: Mapped[str] = mapped_column(server_default=GITLAB)
    project: Mapped[str]
    project_id: Mapped[int | None] = mapped_column(BigInteger)
    tier: Mapped[str | None]

    runs: Mapped[int]
    calls: Mapped[int]
    unpriced_calls: Mapped[int]
    retries: Mapped[int]
    openings: Mapped[int]
    opening_hits: Mapped[int]
    shared: Mapped[int]
    shared_hits: Mapped[int]
    input_usd: Mapped[float]
    write_usd: Mapped[float]
    read_usd: Mapped[float]
    output_usd: Mapped[float]
    saved_usd: Mapped[float]


class FindingRow(Base):
    """A finding, under the job that raised or dropped it."""

    __tablename__ = "findings"

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    key: Mapped[str] = mapped_column(index=True)
    reviewer: Mapped[str]
    severity: Mapped[str]
    path: Mapped[str]
    line: Mapped[int]
    title: Mapped[str]
    explanation: Mapped[str]
    status: Mapped[str]
    reason: Mapped[str]
    dismissed_by: Mapped[str] = mapped_column(default="")
    thumbs_down: Mapped[int] = mapped_column(default=0)
    dismissal_reason: Mapped[str] = mapped_column(server_default="")
    # For a serious finding of a merged change, whether it was fixed by then.
    fixed_at_merge: Mapped[bool | None]


class Observation(Base):
    """What a push did to the lines of an earlier serious finding, and to the control lines."""

    __tablename__ = "observations"

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    reviewer: Mapped[str]
    severity: Mapped[str]
    lines_changed: Mapped[bool]
    control_changed: Mapped[bool]
    # Whether this is the first push with new lines since the finding was raised.
    next_push: Mapped[bool]


class Event(_OfChange, Base):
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
    provider: Mapped[str] = mapped_column(server_default=_FIRST_PROVIDER)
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


class Pause(_OfChange, Base):
    """A merge request whose pushes are not reviewed."""

    __tablename__ = "pauses"

    forge: Mapped[str] = mapped_column(primary_key=True, server_default=GITLAB)
    project: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    paused_by: Mapped[str]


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
