"""Reads a merge request's discussions.

Each push and each vote adds a system note, which GitLab lists as a discussion. It can list the comments alone,
but then does not say which discussion each is in. So a process remembers that of a long merge request, as it
never changes. Every comment's text, position and resolution are read afresh each time.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from reviewbot.forge.gitlab.api_models import Discussion, Note
from reviewbot.forge.gitlab.rest_transport import Transport
from reviewbot.forge.http import PAGE_SIZE

_MERGE_REQUESTS_KEPT = 200


class _Place(NamedTuple):
    discussion: str
    # A push that resolves a thread adds a system note to it, so those are read again when this changes.
    resolved_at: datetime | None
    system_notes: Sequence[Note]


@dataclass
class _Index:
    # By the comment's id.
    places: dict[int, _Place] = field(default_factory=dict)
    last_page: int = 1

    def learn(self, discussions: Sequence[Discussion]) -> None:
        for discussion in discussions:
            system_notes = [note for note in discussion.notes if note.system]
            for note in discussion.notes:
                if not note.system:
                    self.places[note.id] = _Place(discussion.id, note.resolved_at, system_notes)

    def knows(self, note: Note) -> bool:
        place = self.places.get(note.id)
        return place is not None and note.resolved_at in (None, place.resolved_at)

    def grouped(self, comments: Sequence[Note]) -> list[Discussion]:
        found: dict[str, Discussion] = {}
        for note in comments:
            place = self.places[note.id]
            if place.discussion not in found:
                found[place.discussion] = Discussion(
                    id=place.discussion, individual_note=note.type is None, notes=list(place.system_notes)
                )
            found[place.discussion].notes.append(note)
        for discussion in found.values():
            discussion.notes.sort(key=lambda note: note.id)
        return list(found.values())


class DiscussionReader:
    """All threads share one."""

    def __init__(self) -> None:
        # The one that was read longest ago comes first.
        self._indexes: dict[str, _Index] = {}
        self._lock = threading.Lock()

    def read(self, api: Transport, route: str) -> list[Discussion]:
        """`route` is the merge request's. System notes outside a thread may be left out."""
        with self._lock:
            known = self._indexes.get(route)
        if known:
            listed = api.http_list(f"{route}/notes", {"activity_filter": "only_comments", "sort": "asc"})
            comments = [note for note in map(Note.model_validate, listed) if not note.system]
            # A copy, since another thread may be reading the same merge request.
            index = _Index(dict(known.places), known.last_page)
            if _catch_up(api, route, index, comments):
                self._remember(route, index)
                return index.grouped(comments)
        found = [Discussion.model_validate(each) for each in api.http_list(f"{route}/discussions")]
        index = _Index(last_page=_pages(len(found)))
        index.learn(found)
        self._remember(route, index)
        return found

    def _remember(self, route: str, index: _Index) -> None:
        """Only where the comments take fewer pages than the discussions."""
        with self._lock:
            self._indexes.pop(route, None)
            if _pages(len(index.places)) < index.last_page:
                self._indexes[route] = index
            if len(self._indexes) > _MERGE_REQUESTS_KEPT:
                del self._indexes[next(iter(self._indexes))]


def _catch_up(api: Transport, route: str, index: _Index, comments: Sequence[Note]) -> bool:
    """Whether all of the comments have been placed. The last pages come first, as most news is there."""
    pages = list(range(1, index.last_page + 1))
    while not all(map(index.knows, comments)):
        if not pages:
            return False
        page = pages.pop()
        items, more = api.http_page(f"{route}/discussions", {}, page)
        index.learn([Discussion.model_validate(each) for each in items])
        if more and page == index.last_page:
            index.last_page += 1
            pages.append(index.last_page)
    return True


def _pages(items: int) -> int:
    return max(1, -(-items // PAGE_SIZE))
