"""The records that make up a pull request's conversation."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.anchors import Anchor
from reviewbot.sandbox.github.site import User

# Each kind has a sequence of its own, beyond 32 bits, so ids do not order notes of different kinds.
FIRST_ISSUE_COMMENT, FIRST_REVIEW, FIRST_REVIEW_COMMENT = 4_500_000_000, 4_400_000_000, 4_300_000_000

# GitHub's reactions, and the names by which tests know them on either stand-in.
REACTIONS = {
    "+1": "thumbsup",
    "-1": "thumbsdown",
    "laugh": "laughing",
    "confused": "confused",
    "heart": "heart",
    "hooray": "tada",
    "rocket": "rocket",
    "eyes": "eyes",
}


@dataclass(eq=False)
class Award:
    id: int
    content: str
    user: User
    created_at: datetime

    @property
    def name(self) -> str:
        return REACTIONS[self.content]


@dataclass(eq=False)
class Post:
    """What comments and reviews have in common."""

    id: int
    author: User
    body: str
    created_at: datetime
    edited_at: datetime | None = field(default=None, kw_only=True)
    editor: User | None = field(default=None, kw_only=True)
    awards: list[Award] = field(default_factory=list, kw_only=True)

    @property
    def updated_at(self) -> datetime:
        return self.edited_at or self.created_at

    @property
    def emoji(self) -> list[str]:
        return [award.name for award in self.awards]


@dataclass(eq=False)
class Review(Post):
    commit: str
    state: str = "PENDING"
    submitted_at: datetime | None = None
    # Only the verdict of someone who can push counts towards merging.
    counts: bool = False

    @property
    def node_id(self) -> str:
        return f"PRR_{self.id}"

    @property
    def pending(self) -> bool:
        return self.state == "PENDING"

    def visible_to(self, user: User | None) -> bool:
        return not self.pending or self.author is user


@dataclass(eq=False)
class Note(Post):
    """A comment on the diff belongs to a review. One in the conversation has none."""

    discussion: Discussion = field(repr=False)
    review: Review | None = None

    @property
    def node_id(self) -> str:
        return f"PRRC_{self.id}" if self.review else f"IC_{self.id}"

    @property
    def position(self) -> Json | None:
        return self.discussion.position

    def visible_to(self, user: User | None) -> bool:
        return self.review is None or self.review.visible_to(user)


@dataclass(eq=False)
class Discussion:
    """A thread on the diff, or with no anchor a single comment in the conversation."""

    id: str
    anchor: Anchor | None = None
    original_anchor: Anchor | None = None
    outdated: bool = False
    resolved_by: User | None = None
    # With those of pending reviews, which only their authors see.
    all_notes: list[Note] = field(default_factory=list)

    def notes_seen_by(self, user: User | None) -> list[Note]:
        return [note for note in self.all_notes if note.visible_to(user)]

    @property
    def notes(self) -> list[Note]:
        return self.notes_seen_by(None)

    @property
    def individual(self) -> bool:
        return self.anchor is None

    @property
    def body(self) -> str:
        return self.all_notes[0].body

    @property
    def resolved(self) -> bool:
        return self.resolved_by is not None

    @property
    def position(self) -> Json | None:
        return self.anchor.position if self.anchor else None

    @property
    def original_position(self) -> Json | None:
        return self.original_anchor.position if self.original_anchor else None
