"""What the pages say of how a job ended, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewbot.core.job_kinds import WITH_VERDICT
from reviewbot.core.job_states import JobState
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.cause import cause_of
from reviewbot.core.verdict.verdicts import APPROVING_VERDICTS, Verdict
from reviewbot.store import documents
from reviewbot.store.database import Database
from reviewbot.store.pruning import PRUNED
from reviewbot.store.schema import Job


class Standing(NamedTuple):
    job: Job
    # For its badge.
    outcome: str
    cause: str


def standings(db: Database, jobs: Sequence[Job]) -> list[Standing]:
    # Release 0.1 kept no cause in the row.
    silent = [job.id for job in jobs if _concluded(job) and not job.detail]
    states = documents.of_jobs(db, silent, documents.OUTCOME, ReviewState)
    return [_standing(job, cause_of(states[job.id]) if job.id in states else detail_of(job)) for job in jobs]


def detail_of(job: Job) -> str:
    if job.state == JobState.CANCELLED and job.detail:
        return f"It was cancelled: {job.detail.rstrip('.')}."
    if job.detail == PRUNED:
        return f"It failed at the {job.stage} stage. The error's text has been pruned."
    return job.detail


def _concluded(job: Job) -> bool:
    return job.state == JobState.DONE and job.kind in WITH_VERDICT


def _standing(job: Job, cause: str) -> Standing:
    if not (_concluded(job) and job.verdict):
        return Standing(job, job.state, cause)
    if job.verdict == Verdict.NO_VERDICT:
        return Standing(
            job, job.verdict, cause or "Part of the change was not reviewed. No more is on record."
        )
    needs_person = cause and job.verdict in APPROVING_VERDICTS
    return Standing(job, "needs_a_person" if needs_person else job.verdict, cause)
