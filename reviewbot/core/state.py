"""What is known of a change after a job. The summary note shows it and its marker carries it."""

from typing import Literal

from pydantic import BaseModel

from reviewbot.core.findings import Finding

Tier = Literal["trivial", "lite", "full"]
Verdict = Literal["approved", "approved_with_comments", "minor_issues", "significant_concerns", "no_verdict"]


class Skipped(BaseModel):
    path: str
    reason: str
    # Filtered files need no review. Withheld ones may not be sent. Unread ones met a limit.
    kind: Literal["filtered", "withheld", "unread"] = "filtered"


class Version(BaseModel, frozen=True):
    """A change at one head."""

    base: str
    head: str


class Receipt(BaseModel):
    job: int = 0
    tier: Tier = "trivial"
    reviewers: list[str] = []
    seconds: float = 0
    cost_usd: float = 0
    unpriced: list[str] = []
    estimated: bool = False
    cache_share: float = 0
    cache_misses: int = 0


class State(BaseModel):
    version: Version | None = None
    target_branch: str = ""
    overview: str = ""
    findings: list[Finding] = []
    not_reviewed: list[Skipped] = []
    # Entries of `not_reviewed` that the marker has no room for.
    unlisted: int = 0
    reviewable_files: int = 0
    unfinished: list[str] = []
    notices: list[str] = []
    receipt: Receipt = Receipt()
    # What the bot last asked of GitLab.
    cast: Literal["approval", "change_request"] | None = None

    @property
    def open(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "open"]
