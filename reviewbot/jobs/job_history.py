"""A merge request's jobs, and whether one is for the merge request as it is now."""

from collections.abc import Sequence

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_states import JobState
from reviewbot.core.plan import Plan
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.validity import same_base
from reviewbot.store import documents
from reviewbot.store.database import Database
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job


def job_history(db: Database, ref: ChangeRef) -> Sequence[Job]:
    """Newest first."""
    history = queue.history(db, ref)
    done = next((job for job in history if job.state == JobState.DONE), None)
    # Release 0.1 kept the merge base in the plan alone.
    if done and not done.base and (plan := documents.find(db, done.id, documents.PLAN, Plan)):
        done.base = plan.source.version.base
    return history


def left_files_unread(db: Database, history: Sequence[Job]) -> bool:
    """By the last finished review, or by one that is about to post."""
    for job in history:
        if job.kind in REVIEWS and job.state in (JobState.RUNNING, JobState.DONE):
            outcome = documents.find(db, job.id, documents.OUTCOME, ReviewState)
            if outcome and outcome.unread:
                return True
            if job.state == JobState.DONE:
                break
    return False


def asked_thorough(job: Job) -> bool:
    return job.request.get("depth") == "thorough"


def is_current(job: Job, snapshot: Snapshot) -> bool:
    """A job that has not started may name no head, target or base, and takes what it finds."""
    return (
        job.head in (None, snapshot.head)
        and job.target_branch in (None, snapshot.target_branch)
        and same_base(job.base, snapshot)
    )
