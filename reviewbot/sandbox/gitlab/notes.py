"""The records that make up a merge request's conversation."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.site import User


class QuickAction(NamedTuple):
    username: str
    name: str
    argument: str


@dataclass(eq=False)
class Award:
    id: int
    name: str
    user: User
    created_at: datetime


@dataclass(eq=False)
class Note:
    id: int
    discussion: Discussion = field(repr=False)
    author: User
    body: str
    created_at: datetime
    updated_at: datetime
    edited_at: datetime | None = None
    system: bool = False
    internal: bool = False
    resolved_by: User | None = None
    resolved_at: datetime | None = None
    mentions: list[str] = field(default_factory=list)
    awards: list[Award] = field(default_factory=list)

    @property
    def position(self) -> Json | None:
        return self.discussion.position

    @property
    def resolvable(self) -> bool:
        return not self.system and not self.discussion.individual

    @property
    def type(self) -> str | None:
        if self.discussion.individual:
            return None
        return "DiffNote" if self.position else "DiscussionNote"

    @property
    def emoji(self) -> list[str]:
        return [award.name for award in self.awards]


@dataclass(eq=False)
class Discussion:
    id: str
    individual: bool
    position: Json | None = None
    original_position: Json | None = None
    line_code: str | None = None
    outdated: bool = False
    notes: list[Note] = field(default_factory=list)

    @property
    def body(self) -> str:
        return self.notes[0].body

    @property
    def resolved(self) -> bool:
        resolvable = [note for note in self.notes if note.resolvable]
        return bool(resolvable) and all(note.resolved_by for note in resolvable)

    def mark(self, resolver: User | None, when: datetime) -> None:
        """Resolve every open note, or with no resolver reopen them all."""
        for note in self.notes:
            if note.resolvable and bool(note.resolved_by) != bool(resolver):
                note.resolved_by, note.resolved_at = resolver, when if resolver else None
                note.updated_at = when


@dataclass(eq=False)
class Draft:
    id: int
    author: User
    text: str
    position: Json | None
    reply_to: Discussion | None
    resolve: bool
