"""Draft notes, which GitLab publishes together with one notification."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from gitlab.v4.objects import ProjectMergeRequest

from reviewbot.core.errors import TransientError
from reviewbot.core.findings.finding import Position
from reviewbot.core.notes.markers import is_ours
from reviewbot.core.plan import Source
from reviewbot.forge.base import NewNote, NewReply, NewThread, Refused
from reviewbot.forge.http import unless_missing

# Longer than GitLab lets a request run, so that it is not still publishing when we look at the result.
_PUBLISH_TIMEOUT_SECONDS = 65


class Drafts:
    """The token may be a person's, whose own drafts must be neither published nor deleted."""

    def __init__(self, merge_request: ProjectMergeRequest) -> None:
        self._drafts = merge_request.draft_notes

    def discard_leftovers(self) -> bool:
        """Deletes the drafts of a job that did not finish. Whether no draft of anyone's is left."""
        pending = self._drafts.list()
        ours = [draft.id for draft in pending if is_ours(draft.note)]
        self._delete(ours)
        return len(ours) == len(pending)

    def publish(self, notes: Sequence[NewNote], source: Source, still_wanted: Callable[[], None]) -> None:
        """It may publish some or none: GitLab drops a draft on a bad line, and says nothing."""
        made: list[int] = []
        try:
            for note in notes:
                made.append(self._drafts.create(_draft_fields(note, source)).id)
            still_wanted()
            # GitLab publishes all of a user's drafts, whoever wrote them since we last looked.
            if {draft.id for draft in self._drafts.list()} <= set(made):
                self._drafts.bulk_publish(timeout=_PUBLISH_TIMEOUT_SECONDS)
                made.clear()
        except TransientError:
            # An error can follow a saved draft, whose id we then never learn.
            with suppress(Refused, TransientError):
                self.discard_leftovers()
                made.clear()
            raise
        finally:
            with suppress(Refused, TransientError):
                self._delete(made)

    def mark_reviewed(self) -> None:
        """Sets the reviewer's state, which only this route can. Older servers ignore it."""
        if self.discard_leftovers():
            self._drafts.bulk_publish(post_data={"reviewer_state": "reviewed"})

    def _delete(self, drafts: Iterable[int]) -> None:
        for draft in drafts:
            unless_missing(partial(self._drafts.delete, draft))


def _draft_fields(note: NewNote, source: Source) -> dict[str, Any]:
    if isinstance(note, NewThread):
        return {"note": note.body, "position": position_fields(note.position, source)}
    if isinstance(note, NewReply):
        return {
            "note": note.body,
            "in_reply_to_discussion_id": note.discussion,
            # Without this, a draft reopens its thread.
            "resolve_discussion": note.resolved,
        }
    return {"note": note.body}


def position_fields(position: Position, source: Source) -> dict[str, object]:
    """A position as the API takes it, for a draft or a thread."""
    return {
        "base_sha": source.version.base,
        "start_sha": source.start,
        "head_sha": source.version.head,
        "position_type": "text" if position.old_line or position.new_line else "file",
        **position.model_dump(exclude={"hunk"}, exclude_none=True),
    }
