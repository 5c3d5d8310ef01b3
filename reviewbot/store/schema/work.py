"""Jobs, their runs and their texts."""

from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_states import EndReason, JobState, Origin, RunState, Stage
from reviewbot.store.schema.base import Base, OfChange


class Job(OfChange, Base):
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
    attempts: Mapped[int] = mapped_column(default=0)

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
