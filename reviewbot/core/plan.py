"""What a job plans to do. It is stored, so that every later step and restart sees the same."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, model_validator
from typing_extensions import TypedDict

from reviewbot.core.background import Background, Issue
from reviewbot.core.ci import FailedJob
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.findings.citations import Standard
from reviewbot.core.findings.finding import Finding, Observed
from reviewbot.core.job_states import Stage
from reviewbot.core.models.catalogue import Effort
from reviewbot.core.remarks import LintResult, OpenThread, Said
from reviewbot.core.review_state import ReviewState, Tier, Version
from reviewbot.core.roles import COORDINATOR, RESPONDER, ROUTER

COORDINATOR_PART = -1


class Source(BaseModel):
    """Where the change's commits are."""

    version: Version
    target_branch: str
    # The commit that configuration and guidance are read from.
    trusted: str
    project_id: int | None = None
    author: int | None = None
    title: str
    description: str = ""
    # Only reviewers get these three, and only where their window has room.
    branch: str = ""
    issues: list[Issue] = []
    background: list[Background] = []
    lints: list[LintResult] = []
    threads: list[OpenThread] = []
    # The only jobs whose logs a model can ask for.
    failed_jobs: list[FailedJob] = []
    # Whether it was closed already when someone asked for its review.
    closed: bool = False
    # A merge request has a URL to fetch from; a local change has a repository on this host.
    url: str = ""
    refs: list[str] = []
    start: str = ""
    git_dir: str = ""
    # Paths of a local change that no model may see, beside the operator's.
    withheld: list[str] = []
    # Patterns from the root. If there are any, only the files that match are reviewed.
    paths: list[str] = []
    # Files on disk that a local change leaves out, and what else its user must know. No model sees either.
    untracked: list[str] = []
    notices: list[str] = []


class Question(BaseModel):
    """A comment to answer."""

    discussion: str
    note: int
    mentioned: bool
    wants_fix: bool = False


class Starting(BaseModel):
    """What a live job started from, so that its shadow reviews the very same."""

    source: Source
    earlier: ReviewState


class ToolDefinition(TypedDict):
    """A tool as we describe it. Each provider puts it in its own form."""

    name: str
    description: str
    input_schema: dict[str, Any]


class Prefix(BaseModel):
    """The bytes that a part's reviewers all send first."""

    tools: list[ToolDefinition]
    rules: str
    guidance: str
    change: str
    rules_ttl: Literal["5m", "1h"] = "5m"

    @property
    def first_block(self) -> str:
        return json.dumps(self.tools) + self.rules

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.first_block.encode()).hexdigest()[:12]

    @property
    def chars(self) -> int:
        return len(self.first_block) + len(self.guidance) + len(self.change)


class Assignment(BaseModel):
    reviewer: str
    model: str
    effort: Effort
    part: int = 0
    brief: str = ""
    # It takes over, with its own fallbacks, when `model` and its fallbacks cannot be used.
    backup_model: str = ""


def prefix_key(reviewer: str, part: int) -> str:
    """A part's runs all read one prefix, but for its router."""
    return f"{part}:{ROUTER}" if reviewer == ROUTER else str(part)


@dataclass(frozen=True)
class RunSpec:
    """A run that a job asks for. Within a round, runs with the same `prefix_key` have the same prefix."""

    assignment: Assignment
    prefix: Prefix
    # The run stops once the whole job has spent this share of its budget.
    budget_share: float = 1
    # Whether other runs may read the same prefix from the cache.
    shares_prefix: bool = False
    # The job's stage while this run is the only one.
    stage: Stage = Stage.REVIEW


class StoredRunSpec(Assignment):
    """A `RunSpec` without its prefix, which is stored once for each part."""

    budget_share: float
    shares_prefix: bool
    stage: Stage

    @model_validator(mode="before")
    @classmethod
    def _fill_in_by_role(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Release 0.1 stored the assignment alone, and took the rest from the role."""
        alone = stored.get("reviewer") in (COORDINATOR, RESPONDER)
        stage = Stage.COORDINATOR if stored.get("reviewer") == COORDINATOR else Stage.REVIEW
        return {"budget_share": 1 if alone else 0.9, "shares_prefix": not alone, "stage": stage} | stored


class PossibleRun(BaseModel):
    """A run that a later round may need."""

    assignment: Assignment
    prefix_tokens: int
    chance: float


class JobPlan(BaseModel):
    """What every kind of job plans: the change that it reads, and the rules that it reads it under."""

    source: Source
    config: ReviewConfig
    # The state that the job starts from: coverage, and the earlier findings at their new places.
    state: ReviewState
    tier: Tier
    lines: int
    # The paths of each part.
    parts: list[list[str]]
    # The version that each path's patch starts from. None is the base.
    since: dict[str, Version | None]
    # Paths that no tool may show, beyond those that are secrets by name.
    never_send: list[str]
    # Prompts that replace ours, by reviewer.
    prompts: dict[str, str] = {}
    # Those that cover a changed file, as they were when the job began.
    standards: list[Standard] = []
    # Files of guidance that were left out for their size.
    oversize_guides: list[str] = []
    # These count in the job's likely cost.
    possible_runs: list[PossibleRun] = []


class Plan(JobPlan):
    """The plan of a review or a shadow."""

    # Whether the verdict becomes an approval or a change request.
    casts: bool
    incremental: bool
    # Warnings that code raised.
    raised: list[Finding]
    observed: list[Observed]
    # For a local change: a later job builds on this one only if it has the same.
    rules_hash: str = ""
    # The job's arm in each experiment, by id.
    arms: dict[int, str] = {}
    # The specialists that each part's router can wake.
    standby: list[Assignment] = []
    # What people and linters have said, by the id that reviewers see.
    remarks: dict[str, Said] = {}
    # The guidance that reviewers get, by its headings.
    guidance: list[str] = []
