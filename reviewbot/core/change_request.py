"""A change request and what people did on it, in the same form for every forge."""

from datetime import datetime
from enum import IntEnum, StrEnum

from pydantic import BaseModel

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.review_state import Version


class User(BaseModel):
    id: int
    username: str = ""


class Role(IntEnum):
    NONE = 0
    READ = 1
    WRITE = 2
    MAINTAIN = 3


class ChangeState(StrEnum):
    OPEN = "open"
    # Neither open nor ended, as while it is being merged.
    LOCKED = "locked"
    CLOSED = "closed"
    MERGED = "merged"


class Snapshot(BaseModel):
    """A change request at one moment."""

    ref: ChangeRef
    # The forge's id of the project that it is to be merged into.
    project_id: int | None = None
    title: str
    description: str = ""
    state: ChangeState
    author: User
    target_branch: str
    # Where the forge merges it with a stack of others, the branch that they all go into.
    stack_base: str | None = None
    source_branch: str
    # Changes with one head share a check only if this is the same.
    check_scope: int | None = None
    # The author has no role, but is a program that the project installed, and pushed to the project itself.
    by_installed_bot: bool = False
    head: str | None = None
    # The latest diff that the forge has worked out, which can be of an older head.
    version: Version | None = None
    # The target branch's commit when it did so.
    target_commit: str | None = None
    is_draft: bool = False
    labels: list[str] = []

    @property
    def base(self) -> str | None:
        """The merge base. None while the forge has yet to work out the diff of the head."""
        return self.version.base if self.version and self.version.head == self.head else None

    @property
    def is_open(self) -> bool:
        return self.state is ChangeState.OPEN

    @property
    def is_closed(self) -> bool:
        """Without a merge."""
        return self.state is ChangeState.CLOSED

    @property
    def is_merged(self) -> bool:
        return self.state is ChangeState.MERGED


class Approval(BaseModel):
    user: User
    approved_at: datetime | None = None


class NotePosition(BaseModel):
    path: str | None = None
    # None for a note on the whole file.
    line: int | None = None
    # The first and the last that it is on. None if they are removed lines, or known to be outdated.
    new_lines: tuple[int, int] | None = None
    # The commit that those lines are of. None where the forge keeps them up with the head.
    head: str | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line or 1}"


class Note(BaseModel):
    id: int
    body: str
    author: User
    # The forge wrote it, to record what its author did.
    system: bool = False
    # Not all who can read the change may read it, so no model does.
    internal: bool = False
    created_at: datetime | None = None
    updated_at: datetime | None = None
    position: NotePosition | None = None
    # None where there is nothing to resolve.
    resolved: bool | None = None
    resolved_by: User | None = None


class Discussion(BaseModel):
    id: str
    # As against a thread, which can be resolved.
    is_plain_comment: bool = False
    notes: list[Note]
