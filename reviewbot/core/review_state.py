"""What is known of a change after a job. The summary note shows it and its marker carries it.

An alias is a field's stored name.
"""

from typing import Literal

from pydantic import BaseModel, Field

from reviewbot.core.background import Unmet
from reviewbot.core.findings.finding import Finding

Tier = Literal["trivial", "lite", "full"]
Depth = Literal["standard", "thorough"]
# The reason given for a file on disk that a local change leaves out.
UNTRACKED = "untracked"
# The reason given for a changed file that the user's filter leaves out.
OUTSIDE_PATHS = "left out by --path"
_BY_CHOICE = (UNTRACKED, OUTSIDE_PATHS)


class Skipped(BaseModel):
    path: str
    reason: str
    # Filtered files are of a kind that is not sent. Withheld ones may not be. Unread ones are code that met a limit.
    kind: Literal["filtered", "withheld", "unread"] = "filtered"
    # Whether it needs no review: the target branch's rules say so, or it is an inert picture, font or sound.
    waived: bool = False
    # The pattern that would waive it, under `exclude`. Empty if no setting can.
    waiver: str = ""


class Version(BaseModel, frozen=True):
    """A change at one head."""

    base: str
    head: str


class OutstandingFiles(BaseModel):
    """Files whose changes since a version no job has reviewed. None is the base."""

    since: Version | None = None
    paths: list[str]


class Backlog(BaseModel):
    """What release 0.1's security reviewer had not seen. Nothing adds to it: the router sees every push."""

    since: Version | None = None
    lines: int = 0
    paths: list[str] = []


class Receipt(BaseModel):
    job: int = 0
    tier: Tier = "trivial"
    depth: Depth = "standard"
    reviewers: list[str] = []
    seconds: float = 0
    cost_usd: float = 0
    unpriced: list[str] = []
    estimated: bool = False
    cache_share: float = 0
    cache_misses: int = 0
    # The job's page on the dashboard, if that has a public address.
    page: str = ""


class BreakGlass(BaseModel):
    """A person's `break glass` command, which approves without a review."""

    by: str
    reason: str
    head: str
    target_branch: str
    # Release 0.1 recorded none.
    base: str | None = None
    # The comment that asked for it. Release 0.1 kept none.
    note: int | None = None


class Overflow(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """What the summary had no room for, or lost with a comment that continued it."""

    # The list of outstanding files, so the next job reads the whole change.
    outstanding: bool = Field(default=False, alias="owed")
    # That list showed that break glass had stood in for the review.
    review_skipped: bool = False
    # The list of files that may never be sent, so no changed file may be.
    hidden: bool = False
    # Open serious findings, so the bot may not approve until someone asks for a full review.
    findings: int = 0

    def after_review(self, *, full: bool) -> "Overflow":
        return Overflow(hidden=self.hidden, findings=0 if full else self.findings)


class MissingReview(BaseModel):
    """Why the newest head has no review yet."""

    failed: bool
    reason: str


class ReviewState(BaseModel, validate_by_name=True, serialize_by_alias=True):
    version: Version | None = None
    target_branch: str = ""
    reviews: int = 0
    earlier_cost_usd: float = 0
    overview: str = ""
    unmet: list[Unmet] = []
    findings: list[Finding] = []
    not_reviewed: list[Skipped] = []
    # Entries of `not_reviewed` that the marker has no room for, and how many of those are waived.
    unlisted: int = 0
    unlisted_waived: int = 0
    # The kind of digest that each file was read as, by path.
    digested: dict[str, str] = {}
    # The user name of the writer whose approval of this version stands in for reading the unread files.
    cleared_by: str = ""
    reviewable_files: int = 0
    outstanding: list[OutstandingFiles] = Field(default=[], alias="owed")
    outstanding_reviewers: list[str] = Field(default=[], alias="owed_reviewers")
    security: Backlog = Backlog()
    # The new names of files that may never be sent.
    hidden: list[str] = []
    unfinished: list[str] = []
    notices: list[str] = []
    overflow: Overflow = Overflow()
    missing_review: MissingReview | None = Field(default=None, alias="holdup")
    break_glass: BreakGlass | None = Field(default=None, alias="override")
    receipt: Receipt = Receipt()
    # What the bot last asked of the forge.
    cast: Literal["approval", "change_request"] | None = None

    @property
    def unread(self) -> list[Skipped]:
        return [item for item in self.not_reviewed if not item.waived and item.reason not in _BY_CHOICE]

    @property
    def waived(self) -> list[Skipped]:
        return [item for item in self.not_reviewed if item.waived]

    @property
    def left_out(self) -> list[Skipped]:
        """No part of what the user asked about, so nobody has to read them."""
        return [item for item in self.not_reviewed if item.reason in _BY_CHOICE]

    @property
    def needs_person(self) -> bool:
        return bool(self.unread) and not self.cleared_by

    @property
    def review_skipped(self) -> bool:
        """Whether files that were to be read are still outstanding, as after break glass."""
        outstanding = sum(len(group.paths) for group in self.outstanding)
        return self.overflow.review_skipped or outstanding > len(self.not_reviewed) + self.unlisted

    @property
    def open(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "open"]
