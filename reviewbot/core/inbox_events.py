"""Things that happened to a merge request, as they wait in the database to be looked into."""

from typing import Literal

from pydantic import BaseModel

from reviewbot.core.job_states import Origin


class ChangeEvent(BaseModel):
    """A hint that the merge request may need a review. The forge is asked for the facts."""

    kind: Literal["change"] = "change"
    origin: Origin = Origin.WEBHOOK
    # The head that the sender saw.
    head: str | None = None
    # The one that a push replaced.
    previous_head: str | None = None
    # The user name of whoever caused it.
    actor: str = ""
    # Their id. A request for a review of a stranger's change counts only with it.
    actor_id: int | None = None
    # The user names that were just asked for a review.
    asked: list[str] = []
    # False if only those who were asked have a reason to look.
    code_changed: bool = True
    full: bool = False
    # An event can raise the depth, and never lower it.
    thorough: bool = False


class JobProgress(BaseModel):
    """A job started, ended or was held up, so the emoji and the summary's notice may be out of date."""

    kind: Literal["status"] = "status"


class CommentEvent(BaseModel):
    """Someone wrote a note that may be meant for the bot."""

    kind: Literal["comment"] = "comment"
    note: int


class RefreshEvent(BaseModel):
    """A thread was settled, so the verdict may be out of date."""

    kind: Literal["refresh"] = "refresh"
    # The user name of whoever caused it.
    actor: str = ""


class ApprovalChange(BaseModel):
    """Someone may have given an approval or taken one back, which bears on unread files."""

    kind: Literal["approval"] = "approval"
    # The user name of whoever caused it.
    actor: str = ""


class PushEvent(BaseModel):
    """A branch moved. The forge sends no event for the merge requests that target it."""

    kind: Literal["push"] = "push"
    branch: str
    second_look: bool = False


class RerunEvent(BaseModel):
    """Someone asked for the gate to be run again. With `WHOLE_PROJECT`, for the changes that have this head."""

    kind: Literal["rerun"] = "rerun"
    head: str
    actor: str
    actor_id: int


class GateEvent(BaseModel):
    """The gate may be missing or out of date. With `WHOLE_PROJECT`, for the changes that have this head."""

    kind: Literal["gate"] = "gate"
    head: str | None = None


class MergeGroupEvent(BaseModel):
    """A merge queue waits for the gate on a commit of its own. The `number` is the last change in it."""

    kind: Literal["merge_group"] = "merge_group"
    head: str
    # The target branch, without `refs/heads/`.
    branch: str


class CoverageEvent(BaseModel):
    """The projects that the bot is installed on have changed. The event's project is their owner."""

    kind: Literal["coverage"] = "coverage"


# The `number` of an event that is about no single merge request.
WHOLE_PROJECT = 0

EventDetails = (
    ChangeEvent
    | JobProgress
    | CommentEvent
    | RefreshEvent
    | ApprovalChange
    | PushEvent
    | RerunEvent
    | GateEvent
    | MergeGroupEvent
    | CoverageEvent
)
