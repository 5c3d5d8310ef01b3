"""GitHub numbers comments, line comments and reviews apart, so a `Note.id` also holds which it is."""

from enum import IntEnum

_KINDS = 4


class Kind(IntEnum):
    COMMENT = 0
    LINE_COMMENT = 1
    # The text of a review itself.
    REVIEW = 2


_ANCHORS = {
    Kind.COMMENT: "issuecomment-",
    Kind.LINE_COMMENT: "discussion_r",
    Kind.REVIEW: "pullrequestreview-",
}


def note_id(kind: Kind, github_id: int) -> int:
    return github_id * _KINDS + kind


def split(note: int) -> tuple[Kind, int]:
    github_id, kind = divmod(note, _KINDS)
    return Kind(kind), github_id


def anchor(note: int) -> str:
    kind, github_id = split(note)
    return f"#{_ANCHORS[kind]}{github_id}"


def route(note: int) -> str | None:
    """Under its repository. None for a review, which REST neither deletes nor reacts to."""
    kind, github_id = split(note)
    folder = {Kind.COMMENT: "issues", Kind.LINE_COMMENT: "pulls"}.get(kind)
    return folder and f"{folder}/comments/{github_id}"
