"""What a kind of job provides, and the kinds that there are."""

from collections.abc import Callable, Sequence
from typing import Protocol

from reviewbot.core.job_kinds import Kind
from reviewbot.core.plan import RunSpec
from reviewbot.jobs.describe.describe_job import DescribeJob
from reviewbot.jobs.reply.reply_job import ReplyJob
from reviewbot.jobs.review.review_job import ReviewJob
from reviewbot.jobs.review.shadow_job import ShadowJob
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.store.schema import Job


class JobKind(Protocol):
    """One is made for each task, on any host, so what a later task needs must be stored."""

    def plan(self) -> None:
        """Stores a `JobPlan` and the first round of runs with `jobs.save_plan`. Skipped once there is one."""

    def next_runs(self, finished: Sequence[FinishedRun]) -> list[RunSpec]:
        """The round that follows, given every run so far. Empty when the job needs no more."""

    def woken_by(self, finished: FinishedRun) -> list[RunSpec]:
        """Runs that need not wait for the rest of this run's round. After a crash, `next_runs` must give them."""

    def finish(self, finished: Sequence[FinishedRun]) -> None:
        """Acts on the results and ends the job. It is called again after a crash."""


KINDS: dict[str, Callable[[Services, Job], JobKind]] = {
    Kind.REVIEW: ReviewJob,
    Kind.REPLY: ReplyJob,
    Kind.DESCRIBE: DescribeJob,
    Kind.SHADOW: ShadowJob,
}
