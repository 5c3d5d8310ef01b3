"""Shows on a merge request that a review is under way, held up, or has failed."""

from collections.abc import Sequence

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import TransientError
from reviewbot.core.job_requests import CommentRequest
from reviewbot.core.job_states import JobState
from reviewbot.core.notes.markers import Answer
from reviewbot.core.review_state import MissingReview
from reviewbot.forge.base import ChangeRequest
from reviewbot.intake.gates import schedule_gate
from reviewbot.jobs.posting.answering import say
from reviewbot.jobs.posting.summary_writer import announce
from reviewbot.jobs.services import Services
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job

UNDER_WAY = "eyes"


def show_status(services: Services, ref: ChangeRef) -> None:
    if services.policy(ref).mode in ("off", "silent"):
        return
    schedule_gate(services, ref)
    change = services.change(ref)
    history = queue.history(services.db, ref)
    _explain_stalled_replies(
        change, [*queue.replies(services.db, ref), *queue.descriptions(services.db, ref)]
    )
    if not history:
        return
    latest = history[0]
    running = any(job.state == JobState.RUNNING for job in history)
    reacted = change.react(UNDER_WAY, present=running)
    # A running job is the only one that may write the summary.
    if not running:
        _announce_holdup(change, latest)
    if not reacted:
        raise TransientError(f"{change.forge.display_name} did not take the emoji.")


def _announce_holdup(change: ChangeRequest, latest: Job) -> None:
    if latest.state in (JobState.HELD, JobState.FAILED):
        announce(change, MissingReview(failed=latest.state == JobState.FAILED, reason=latest.detail))
    elif latest.state == JobState.CANCELLED:
        reason = f"It was cancelled: {latest.detail.rstrip('.')}."
        announce(change, MissingReview(failed=True, reason=reason), only_if_waiting=True)


def _explain_stalled_replies(change: ChangeRequest, replies: Sequence[Job]) -> None:
    stuck = [job for job in replies if job.state in (JobState.HELD, JobState.FAILED)]
    discussions = {discussion.id: discussion for discussion in change.discussions()} if stuck else {}
    for job in stuck:
        question = CommentRequest.model_validate(job.request).question
        if question.discussion in discussions:
            answer = Answer(to=question.note, kind="waiting" if job.state == JobState.HELD else "refusal")
            say(change, discussions[question.discussion], answer, change.forge.markup.inline(job.detail))
