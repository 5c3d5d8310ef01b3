"""Reads from a change request what the verdict depends on: the bot's notes, people's roles, and thumbs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from reviewbot.core.change_request import Discussion, Note, Snapshot
from reviewbot.core.comments.dismissals import People
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes.bot_notes import BotNotes, read_bot_notes
from reviewbot.core.notes.markers import is_ours
from reviewbot.forge.base import ChangeRequest


def read_notes(change: ChangeRequest) -> BotNotes:
    return read_bot_notes(change.discussions(), change.forge.bot.id)


def find_comment(change: ChangeRequest, note_id: int) -> tuple[Discussion, Note] | None:
    """None if it is gone, or the forge or reviewbot wrote it."""
    for discussion in change.discussions():
        for note in discussion.notes:
            if note.id == note_id and not (note.system or is_ours(note.body)):
                return discussion, note
    return None


def read_people(change: ChangeRequest, snapshot: Snapshot) -> People:
    return People(
        snapshot.author,
        cache(change.role),
        lambda: change.pushes_resolve_threads,
        bot_name=change.forge.bot.username,
        is_bot=change.forge.is_bot,
        was_edited=change.was_edited,
        is_public=lambda: change.is_public,
        pushers=cache(change.pushers),
    )


def with_thumbs_down(
    change: ChangeRequest, findings: Sequence[Finding], links: Mapping[str, int]
) -> list[Finding]:
    """`links` gives the note that opens each finding's thread. A count that fails keeps its last value."""
    counted = list(findings)
    # One failure that outlasts its retries is enough to wait for.
    with suppress(TransientError):
        for index, finding in enumerate(findings):
            if finding.key in links:
                with suppress(SetupError):
                    counted[index] = finding.changed(thumbs_down=change.thumbs_down(links[finding.key]))
    return counted
