"""Reads a pull request's comments, reviews and threads. Only GraphQL has threads, and who edited what."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from reviewbot.core.change_request import Discussion, Note, NotePosition
from reviewbot.core.notes.markers import Answer as AnswerMarker
from reviewbot.core.notes.markers import read_marker
from reviewbot.forge.github.api_models import Answer
from reviewbot.forge.github.note_ids import Kind, note_id
from reviewbot.forge.github.pull_queries import ACTOR, actor_of, ask_pull, nodes_of
from reviewbot.forge.github.transport import Api, Json

_NOTE = f"fullDatabaseId body createdAt lastEditedAt author {ACTOR} editor {ACTOR}"
_PAGE = "pageInfo { hasNextPage endCursor }"
_THREAD_PAGE = f"{{ {_PAGE} nodes {{ {_NOTE} state }} }}"
_LISTS = {
    "comments": _NOTE,
    "reviewThreads": (
        "id isResolved resolvedBy { __typename login databaseId } path line originalLine "
        "startLine startDiffSide subjectType isOutdated diffSide "
        f"comments(first: 100) {_THREAD_PAGE}"
    ),
}
# The bot adds reviews at every push, and GitHub cannot leave them out. A review's text counts only as a new
# command, so the newest are enough. They are listed by when they were begun, hence each person's latest too.
_REVIEWS = " ".join(
    f"{field}(last: 100) {{ nodes {{ {_NOTE} state }} }}" for field in ("reviews", "latestReviews")
)
_MORE_OF_THREAD = (
    "query($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread "
    f"{{ comments(first: 100, after: $after) {_THREAD_PAGE} }} }} }}"
)


class _Node(Answer):
    model_config = ConfigDict(alias_generator=to_camel)


class _Comment(_Node):
    full_database_id: int
    body: str
    created_at: datetime
    last_edited_at: datetime | None = None
    author: Json | None = None
    editor: Json | None = None
    state: str | None = None


class _Thread(_Node):
    id: str
    is_resolved: bool
    resolved_by: Json | None = None
    path: str
    line: int | None = None
    original_line: int | None = None
    diff_side: str = ""
    is_outdated: bool = False
    start_line: int | None = None
    start_diff_side: str | None = None
    subject_type: str = ""
    comments: Json

    @property
    def new_lines(self) -> tuple[int, int] | None:
        on_new_lines = self.subject_type == "LINE" and "LEFT" not in (self.diff_side, self.start_diff_side)
        if self.is_outdated or not (self.line and on_new_lines):
            return None
        return self.start_line or self.line, self.line


def read_discussions(api: Api, number: int, bot: int) -> list[Discussion]:
    """Oldest first. A note's `updated_at` is None unless it was edited."""
    lists = _read_lists(api, number)
    plain = [_note(Kind.COMMENT, each, bot) for each in _published(lists["comments"])]
    texts = {each.full_database_id: each for each in _published(lists["reviews"] + lists["latestReviews"])}
    reviews = [_note(Kind.REVIEW, each, bot) for each in texts.values() if each.body.strip()]
    # The bot's reviews only carry its threads and votes.
    plain += [note for note in reviews if note.author.id != bot]
    threads = (_thread(api, _Thread.model_validate(each), bot) for each in lists["reviewThreads"])
    found = [*(thread for thread in threads if thread.notes), *_with_answers(plain, bot)]
    return sorted(found, key=lambda discussion: discussion.notes[0].created_at or datetime.min)


def is_thread(discussion: str) -> bool:
    """A thread goes by its node's id, and a plain comment by its note's."""
    return not discussion.isdecimal()


def _read_lists(api: Api, number: int) -> dict[str, list[Json]]:
    """In one query, and one more for as long as any list has another page."""
    found: dict[str, list[Json]] = {}
    cursors: dict[str, str | None] = dict.fromkeys(_LISTS)
    while cursors:
        fields = " ".join(
            f"{field}(first: 100, after: ${field}) {{ {_PAGE} nodes {{ {_LISTS[field]} }} }}"
            for field in cursors
        )
        pages = ask_pull(api, number, fields if found else f"{fields} {_REVIEWS}", **cursors)
        for field, page in pages.items():
            found.setdefault(field, []).extend(nodes_of(page))
        cursors = {field: cursor for field in cursors if (cursor := _next_cursor(pages[field]))}
    return found


def _next_cursor(page: Json) -> str | None:
    return str(page["pageInfo"]["endCursor"]) if page["pageInfo"]["hasNextPage"] else None


def _published(nodes: list[Json]) -> Iterator[_Comment]:
    """GitHub also shows a user what they have yet to submit."""
    comments = (_Comment.model_validate(node) for node in nodes if node)
    return (comment for comment in comments if comment.state != "PENDING")


def _thread(api: Api, thread: _Thread, bot: int) -> Discussion:
    page = thread.comments
    nodes = list(page["nodes"])
    while cursor := _next_cursor(page):
        page = api.graphql(_MORE_OF_THREAD, id=thread.id, after=cursor)["node"]["comments"]
        nodes += page["nodes"]
    shared = {
        "position": NotePosition(
            path=thread.path, line=thread.line or thread.original_line, new_lines=thread.new_lines
        ),
        "resolved": thread.is_resolved,
        "resolved_by": actor_of(thread.resolved_by) if thread.resolved_by else None,
    }
    notes = [_note(Kind.LINE_COMMENT, each, bot).model_copy(update=shared) for each in _published(nodes)]
    return Discussion(id=thread.id, notes=sorted(notes, key=lambda note: note.id))


def _note(kind: Kind, comment: _Comment, bot: int) -> Note:
    author = actor_of(comment.author)
    # Any writer can edit the bot's notes, and could so forge the state that they hold.
    if author.id == bot and comment.last_edited_at:
        author = actor_of(comment.editor)
    return Note(
        id=note_id(kind, comment.full_database_id),
        body=comment.body,
        author=author,
        created_at=comment.created_at,
        updated_at=comment.last_edited_at,
    )


def _with_answers(notes: list[Note], bot: int) -> list[Discussion]:
    """Plain comments have no threads, so the bot's answer is put with the comment that its marker names."""
    discussions = {
        note.id: Discussion(id=str(note.id), is_plain_comment=True, notes=[note]) for note in notes
    }
    for note in notes:
        answer = read_marker(note.body, AnswerMarker) if note.author.id == bot else None
        if answer and answer.to != note.id and answer.to in discussions:
            discussions[answer.to].notes.append(note)
            del discussions[note.id]
    return list(discussions.values())
