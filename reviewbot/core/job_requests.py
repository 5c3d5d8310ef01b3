"""What a job is asked to do. The job's row holds the kind, which says which of these its request is."""

from typing import ClassVar, Self

from pydantic import BaseModel, model_validator

from reviewbot.core.job_kinds import Kind
from reviewbot.core.line_of_work import LineOfWork
from reviewbot.core.plan import Question, Source
from reviewbot.core.remarks import LintResult
from reviewbot.core.review_state import Depth


class BaseRequest(BaseModel):
    kind: ClassVar[Kind]

    post: bool = True
    # The head that the requester saw.
    head: str | None = None


class ReviewRequest(BaseRequest):
    kind = Kind.REVIEW

    full: bool = False
    # In place of the one in the settings.
    depth: Depth | None = None
    local: Source | None = None
    # For a local change that may build on earlier reviews.
    line: LineOfWork | None = None
    # From the reports that its caller named.
    lints: list[LintResult] = []
    # For a local change: what its caller has left, if that is less than a job's budget.
    budget_usd: float | None = None

    @model_validator(mode="after")
    def _thorough_is_full(self) -> Self:
        """Otherwise a head that was reviewed already would leave it nothing to read.

        A local review knows the depth of the one before.
        """
        self.full = self.full or (self.depth == "thorough" and not self.line)
        return self


class CommentRequest(BaseRequest):
    """What a comment asks for. If the job fails, that comment gets the reason."""

    question: Question


class ReplyRequest(CommentRequest):
    kind = Kind.REPLY


class DescribeRequest(CommentRequest):
    kind = Kind.DESCRIBE


class Shadow(BaseModel):
    experiment: int


class ShadowRequest(BaseRequest):
    kind = Kind.SHADOW

    post: bool = False
    full: bool
    shadow: Shadow


JobRequest = ReviewRequest | ReplyRequest | DescribeRequest | ShadowRequest
