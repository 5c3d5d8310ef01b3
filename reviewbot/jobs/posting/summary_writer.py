"""Writes the summary, which is edited in place.

A large one goes on in continuations, which it names by digest. Those that the standing summary needs are never
written over: new ones go into spare comments, and one edit of the summary then changes from the old state to the
new. So a crash between any two writes leaves one of the two whole.
"""

from collections.abc import Sequence
from contextlib import suppress

from reviewbot.core.change_request import Discussion
from reviewbot.core.errors import TransientError
from reviewbot.core.notes.bot_notes import BotNotes
from reviewbot.core.notes.markers import marker_digest
from reviewbot.core.notes.summary_layout import SPARE, lay_out
from reviewbot.core.review_state import MissingReview, ReviewState
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.lookups import read_notes

_WITHDRAWN = "The diff has changed since this review, so the approval was withdrawn."
_BEING_POSTED = MissingReview(failed=False, reason="It is being posted.")


def write_summary(change: ChangeRequest, bot_notes: BotNotes, state: ReviewState) -> None:
    files = change.forge.file_links(change.canonical_ref.project)
    layout = lay_out(state, bot_notes.links, change.forge.markup, files)
    if layout.continuations:
        if not bot_notes.summaries:
            # So that the summary stands above what continues it.
            write_summary(change, bot_notes, ReviewState(missing_review=_BEING_POSTED, cast=state.cast))
        _write_continuations(change, bot_notes, layout.continuations)
        bot_notes = read_notes(change)
    holders = _by_digest(bot_notes)
    digests = [marker_digest(body) for body in layout.continuations]
    if not all(digest in holders for digest in digests):
        raise TransientError(f"{change.forge.display_name} does not show all of the summary yet.")
    ids = {digest: holders[digest].notes[0].id for digest in digests}
    if bot_notes.summaries:
        change.replace_comment(bot_notes.summaries[0], layout.first(ids))
    else:
        change.add_comment(layout.first(ids))
    for duplicate in bot_notes.summaries[1:]:
        with suppress(TransientError):
            change.delete_note(duplicate.notes[0].id)
    unused = [each for each in bot_notes.continuations if each.notes[0].id not in ids.values()]
    _clear(change, unused, spares=len(ids))


def _write_continuations(change: ChangeRequest, bot_notes: BotNotes, bodies: Sequence[str]) -> None:
    holders = _by_digest(bot_notes)
    in_use = bot_notes.needed | {marker_digest(body) for body in bodies}
    spares = (each for each in bot_notes.continuations if marker_digest(each.notes[0].body) not in in_use)
    for body in bodies:
        if holder := holders.get(marker_digest(body)) or next(spares, None):
            change.replace_comment(holder, body)
        else:
            change.add_comment(body)


def _clear(change: ChangeRequest, unused: Sequence[Discussion], spares: int) -> None:
    """Some are kept, because an edit notifies nobody and a new comment does."""
    with suppress(TransientError):
        for index, discussion in enumerate(unused):
            if index < spares or len(discussion.notes) > 1:
                change.replace_comment(discussion, SPARE)
            else:
                change.delete_note(discussion.notes[0].id)


def _by_digest(bot_notes: BotNotes) -> dict[str, Discussion]:
    return {marker_digest(discussion.notes[0].body): discussion for discussion in bot_notes.continuations}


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
