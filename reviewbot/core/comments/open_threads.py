"""People's open threads, as far as reviewers may read them."""

from collections.abc import Iterable

from reviewbot.core import limits
from reviewbot.core.change_request import Discussion
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes.markers import is_ours
from reviewbot.core.remarks import Comment, OpenThread

_COMMENT_CHARS = 600


def open_threads(discussions: Iterable[Discussion], bot: int, author: int | None) -> list[OpenThread]:
    """Oldest first. The forges' packages have left out drafts and pending reviews."""
    threads = []
    for discussion in discussions:
        notes = [
            note
            for note in discussion.notes
            if not (note.internal or note.system or note.author.id == bot or is_ours(note.body))
        ]
        if discussion.is_plain_comment or not notes or notes[0] is not discussion.notes[0]:
            continue
        if all(note.resolved is not False for note in notes):
            continue
        comments = [
            Comment(
                by=note.author.username,
                by_change_author=note.author.id == author,
                text=limits.clip(mask(note.body), _COMMENT_CHARS),
            )
            for note in notes[:1] + notes[1:][-1:]
        ]
        at = notes[0].position
        threads.append(
            OpenThread(
                note=notes[0].id,
                path=(at.path or "") if at else None,
                line=at.line if at else None,
                comments=comments,
            )
        )
    return threads
