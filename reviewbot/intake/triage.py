"""Looks into a change event. It goes by what the forge says now, so the order of events does not matter."""

import logging
from collections.abc import Sequence
from itertools import takewhile

from reviewbot.core.change_request import Snapshot
from reviewbot.core.config.policy import TURNED_OFF
from reviewbot.core.errors import TransientError
from reviewbot.core.inbox_events import ChangeEvent
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import ENDED, JobState, Origin
from reviewbot.forge.base import ChangeRequest
from reviewbot.intake.feedback_collection import collect_feedback
from reviewbot.intake.gates import schedule_gate
from reviewbot.intake.silent_acts import look_for_acts
from reviewbot.jobs.cancellation import closed_reason
from reviewbot.jobs.job_history import asked_thorough, is_current, job_history
from reviewbot.jobs.posting.summary_writer import stop_claiming_approval
from reviewbot.jobs.services import Services
from reviewbot.jobs.strangers import BY_A_STRANGER, may_spend, say_how_to_ask
from reviewbot.store import connections, feedback, jobs
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Event, Job

log = logging.getLogger(__name__)
_LOOKS_FOR_A_HEAD = 4
_UNASKED = (Origin.WEBHOOK, Origin.SWEEP)


def triage(services: Services, event: Event, details: ChangeEvent) -> None:
    db = services.db
    policy = services.policy(event.ref)
    change = services.change(event.ref)
    history = job_history(db, event.ref)
    if policy.mode == "off":
        for job in history:
            if job.state not in ENDED:
                jobs.end(db, job.id, JobState.CANCELLED, TURNED_OFF)
        if details.code_changed and feedback.was_approved(db, event.ref) and change.snapshot().is_open:
            change.unapprove()
        return
    # It is handled after this event, whatever becomes of this one, and before any job starts.
    schedule_gate(services, event.ref, details.previous_head)
    snapshot = change.snapshot()
    if details.origin == Origin.WEBHOOK:
        connections.connect(db, event.forge, event.project)
    for job in history:
        _cancel_if_stale(services, job, snapshot)
    for job in queue.replies(db, event.ref) if snapshot.is_closed else ():
        if job.state not in ENDED:
            jobs.end(db, job.id, JobState.CANCELLED, closed_reason(services.terms(job.ref)))
    if not snapshot.is_open:
        if history and policy.mode != "silent":
            collect_feedback(services, snapshot)
        return

    history = job_history(db, event.ref)
    early = details.head not in (None, snapshot.head) and details.head not in change.heads()
    approves = policy.mode == "approve" or feedback.was_approved(db, event.ref)
    # Before any skip rule, budget or queue.
    withdraws = approves and (early or not _may_stay_approved(history, snapshot))
    if withdraws:
        change.unapprove()
    if early and event.attempts < _LOOKS_FOR_A_HEAD:
        raise TransientError(f"{change.forge.display_name} does not show the pushed head yet.")
    queued = _enqueue_or_skip(services, change, event, details, snapshot, history)
    if details.code_changed and not queued:
        # Nothing is refreshed while a change is closed or has another head.
        look_for_acts(services, event.ref)
    # Otherwise the job writes the summary.
    if withdraws and history and not queued and all(job.state in ENDED for job in history):
        stop_claiming_approval(change)


def _enqueue_or_skip(
    services: Services,
    change: ChangeRequest,
    event: Event,
    details: ChangeEvent,
    snapshot: Snapshot,
    history: Sequence[Job],
) -> bool:
    """Whether a job was queued."""
    bot = services.forge(event.forge).bot
    policy = services.policy(event.ref)
    covering = _covering(history, snapshot)
    origin = details.origin
    owed = _still_owed(history)
    full = any(job.request["full"] for job in owed)
    thorough = any(map(asked_thorough, owed))
    asker = None
    if bot.username in details.asked and details.actor != bot.username:
        asker = details.actor_id
        skip = "it is being reviewed" if covering and _will_do(covering, details) else None
        origin = Origin.REQUEST
        full = full or details.full
        thorough = thorough or details.thorough
    elif owed:
        skip = None
        origin = owed[0].origin
    elif details.actor == bot.username or snapshot.author.id == bot.id:
        skip = "the bot caused it"
    elif covering or not details.code_changed:
        skip = "there is nothing new"
    elif feedback.paused(services.db, event.ref):
        skip = "it is paused"
    else:
        skip = policy.skips(snapshot)
    # A review that a writer asked for is not owed to a stranger's next push, which could overtake it for ever.
    if not skip and not may_spend(change, snapshot, asker):
        skip = BY_A_STRANGER
        if policy.mode != "silent":
            say_how_to_ask(change)
    if skip:
        log.info("No review of %s: %s.", services.naming.label(event.ref), skip)
    else:
        wanted = ReviewRequest(
            post=policy.mode != "silent",
            head=snapshot.head,
            full=full,
            depth="thorough" if thorough else None,
        )
        queue.enqueue(
            services.db,
            event.ref,
            origin,
            wanted,
            snapshot.target_branch,
            snapshot.base,
            project_id=snapshot.project_id,
        )
    return not skip


def _will_do(job: Job, asked: ChangeEvent) -> bool:
    """Whether the job is under way, and does at least what is asked."""
    enough = job.request["full"] >= asked.full and asked_thorough(job) >= asked.thorough
    return job.state not in ENDED and bool(enough)


def _still_owed(history: Sequence[Job]) -> list[Job]:
    """The reviews that people asked for and that were overtaken. One push can overtake several."""
    overtaken = takewhile(lambda job: job.state == JobState.CANCELLED and not job.cancelled_by, history)
    return [job for job in overtaken if job.origin not in _UNASKED]


def _may_stay_approved(history: Sequence[Job], snapshot: Snapshot) -> bool:
    """Any job that has started can have approved, even if it then failed or was cancelled."""
    for job in history:
        if job.started_at and job.head:
            if not is_current(job, snapshot):
                return False
            if job.state in (JobState.RUNNING, JobState.DONE):
                return True
    return False


def _cancel_if_stale(services: Services, job: Job, snapshot: Snapshot) -> None:
    if job.state in ENDED or (not snapshot.is_closed and is_current(job, snapshot)):
        return
    reason = (
        "a newer head was pushed" if job.head not in (None, snapshot.head) else "the target branch changed"
    )
    jobs.end(
        services.db,
        job.id,
        JobState.CANCELLED,
        closed_reason(services.terms(job.ref)) if snapshot.is_closed else reason,
    )


def _covering(history: Sequence[Job], snapshot: Snapshot) -> Job | None:
    """The latest job, if it makes another needless. One that a person cancelled stays cancelled."""
    latest = history[0] if history else None
    if latest is None or not is_current(latest, snapshot) or (latest.head is None and latest.state in ENDED):
        return None
    return latest if latest.state != JobState.CANCELLED or latest.cancelled_by else None
