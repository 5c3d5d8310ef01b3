"""Writes the summary, which is edited in place."""

from contextlib import suppress

from reviewbot.core.errors import TransientError
from reviewbot.core.notes import rendering
from reviewbot.core.notes.bot_notes import BotNotes
from reviewbot.core.review_state import MissingReview, ReviewState
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.lookups import read_notes

_WITHDRAWN = "The diff has changed since this review, so the approval was withdrawn."


def write_summary(change: ChangeRequest, bot_notes: BotNotes, state: ReviewState) -> None:
    body = rendering.summary_note(state, bot_notes.links, change.forge.markup)
    if not bot_notes.summaries:
        change.add_comment(body)
        return
    summary, *duplicates = bot_notes.summaries
    change.replace_comment(summary, body)
    for duplicate in duplicates:
        with suppress(TransientError):
            change.delete_note(duplicate.notes[0].id)


def announce(change: ChangeRequest, missing_review: MissingReview, *, only_if_waiting: bool = False) -> None:
    """In the summary, so that there is never a second note to keep true."""
    bot_notes = read_notes(change)
    state = bot_notes.state or ReviewState()
    if state.missing_review or not only_if_waiting:
        state.missing_review = missing_review
        write_summary(change, bot_notes, state)


def stop_claiming_approval(change: ChangeRequest) -> None:
    bot_notes = read_notes(change)
    if bot_notes.state and bot_notes.state.cast == "approval":
        state = bot_notes.state.model_copy(update={"cast": None})
        state.notices = [*state.notices, _WITHDRAWN]
        write_summary(change, bot_notes, state)
