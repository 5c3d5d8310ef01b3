"""Collects what people thought of the findings, when a merge request ends."""

from reviewbot.core.change_request import Snapshot
from reviewbot.core.comments.dismissals import apply_dismissals
from reviewbot.core.notes.bot_notes import recall
from reviewbot.jobs.posting.lookups import read_notes, read_people, with_thumbs_down
from reviewbot.jobs.services import Services
from reviewbot.store import feedback, merges


def collect_feedback(services: Services, snapshot: Snapshot) -> None:
    change = services.change(snapshot.ref)
    bot_notes = read_notes(change)
    state = recall(bot_notes, snapshot.head)
    state.findings = with_thumbs_down(
        change,
        apply_dismissals(state.findings, bot_notes.threads, read_people(change, snapshot)),
        bot_notes.links,
    )
    feedback.record(services.db, snapshot.ref, state)
    if snapshot.is_merged:
        merges.record_merge(services.db, snapshot.ref)
