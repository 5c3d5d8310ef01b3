"""Looks again at what people did, where no event may have brought it to the verdict."""

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.inbox_events import ApprovalChange, RefreshEvent
from reviewbot.jobs.job_history import left_files_unread
from reviewbot.jobs.services import Services
from reviewbot.store import events, feedback
from reviewbot.store.scheduling import queue


def look_for_acts(services: Services, ref: ChangeRef) -> None:
    db = services.db
    if feedback.has_dismissal(db, ref):
        # A forge may send no hook when a thread is reopened.
        events.add(db, ref, RefreshEvent())
    elif left_files_unread(db, queue.history(db, ref)):
        events.add(db, ref, ApprovalChange())
