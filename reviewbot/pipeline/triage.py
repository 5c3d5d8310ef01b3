"""Looks into a change event. It goes by what GitLab says now, so the order of events does not matter."""

import logging
from collections.abc import Sequence

from reviewbot.core.errors import TransientError
from reviewbot.core.events import Change
from reviewbot.core.merge_request import MergeRequest
from reviewbot.core.plan import JobRequest
from reviewbot.pipeline.services import Services
from reviewbot.store import fleet, jobs, queue
from reviewbot.store.schema import ENDED, Event, Job

log = logging.getLogger(__name__)
_LOOKS_FOR_A_HEAD = 4


def triage(services: Services, event: Event, change: Change) -> None:
    db, policy = services.db, services.policy(event.project)
    if policy.mode == "off":
        return
    api = services.merge_request(event.project, event.iid)
    request = api.get()
    if change.origin == "webhook":
        fleet.connect(db, event.project)
    history = [
        job
        for job in queue.history(db, event.project, event.iid)
        if not _cancel_if_stale(services, job, request)
    ]
    if request.state != "opened":
        return

    covering = _covering(history, request)
    approves = policy.mode == "approve" or any(job.cast == "approval" for job in history)
    # Before any skip rule, budget or queue.
    if approves and not (covering and covering.head):
        api.unapprove()
    if (
        change.head not in (None, request.sha)
        and event.attempts < _LOOKS_FOR_A_HEAD
        and change.head not in api.heads()
    ):
        raise TransientError("GitLab does not show the pushed head yet.")

    bot = services.gitlab.bot
    asked = bot.username in change.asked and change.actor != bot.username
    if asked:
        skip = "it is being reviewed" if covering and covering.state not in ENDED else None
    elif change.actor == bot.username or request.author.id == bot.id:
        skip = "the bot caused it"
    elif covering or not change.code_changed:
        skip = "there is nothing new"
    else:
        skip = policy.skips(request)
    if skip:
        log.info("No review of %s!%s: %s.", event.project, event.iid, skip)
    else:
        wanted = JobRequest(post=policy.mode != "silent", head=request.sha)
        queue.enqueue(db, event.project, event.iid, change.origin, wanted, request.target_branch)


def _describes(job: Job, request: MergeRequest) -> bool:
    """A job that has not started may name neither, and takes what it finds."""
    return job.head in (None, request.sha) and job.target_branch in (None, request.target_branch)


def _cancel_if_stale(services: Services, job: Job, request: MergeRequest) -> bool:
    if job.state in ENDED or (request.state != "closed" and _describes(job, request)):
        return False
    reason = "a newer head was pushed" if job.head != request.sha else "the target branch changed"
    return jobs.end(
        services.db,
        job.id,
        "cancelled",
        "the merge request was closed" if request.state == "closed" else reason,
    )


def _covering(history: Sequence[Job], request: MergeRequest) -> Job | None:
    """The latest job, if it makes another needless. One that a person cancelled stays cancelled."""
    latest = history[0] if history else None
    if latest is None or not _describes(latest, request) or (latest.head is None and latest.state in ENDED):
        return None
    return latest if latest.state != "cancelled" or latest.cancelled_by else None
