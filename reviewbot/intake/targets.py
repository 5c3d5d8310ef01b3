"""Notices that a target branch moved in a way that changes a merge request's diff.

A forge sends no event for the change request, and need not count it as an update.
"""

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.inbox_events import ChangeEvent, PushEvent
from reviewbot.core.verdict.validity import same_base
from reviewbot.jobs.job_history import job_history
from reviewbot.jobs.services import Services
from reviewbot.store import events, job_search

_SECOND_LOOK_BACKOFFS = 15


def handle_push(services: Services, ref: ChangeRef, push: PushEvent) -> None:
    project = ref.project
    db = services.db
    if services.policy(ref).mode == "off" or not job_search.has_target(db, ref, push.branch):
        return
    for snapshot in services.forge(ref.forge).open_changes(project, 0, group=False):
        if snapshot.target_branch == push.branch and base_moved(services, snapshot):
            events.add(db, snapshot.ref, ChangeEvent())
    if not push.second_look:
        # The forge works out the new diffs in the background, so the event can arrive before them.
        wait = services.settings.backoff_seconds * _SECOND_LOOK_BACKOFFS
        events.add(db, ref, PushEvent(branch=push.branch, second_look=True), wait=wait)


def base_moved(services: Services, listed: Snapshot) -> bool:
    """Whether the latest job was for this head on another merge base. A list names no base."""
    latest = next(iter(job_history(services.db, listed.ref)), None)
    if latest is None or latest.base is None or latest.head != listed.head:
        return False
    return not same_base(latest.base, services.change(listed.ref).snapshot())
