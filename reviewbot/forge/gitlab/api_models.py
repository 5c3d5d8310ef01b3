"""The parts of GitLab's JSON that reviewbot reads, and their neutral forms."""

from datetime import datetime

from pydantic import BaseModel

from reviewbot.core import change_request as neutral
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import ChangeState, Role, Snapshot
from reviewbot.core.review_state import Version
from reviewbot.forge.answers import ForgeAnswer

DEVELOPER = 30
MAINTAINER = 40
_STATES = {"opened": ChangeState.OPEN, "closed": ChangeState.CLOSED, "merged": ChangeState.MERGED}


def role_of(access_level: int) -> Role:
    if access_level >= MAINTAINER:
        return Role.MAINTAIN
    if access_level >= DEVELOPER:
        return Role.WRITE
    return Role.READ if access_level else Role.NONE


class _Answer(ForgeAnswer):
    forge_name = "GitLab"


class User(_Answer, neutral.User):
    """The token's own."""

    is_admin: bool = False


class Access(BaseModel):
    access_level: int


class Project(_Answer):
    id: int
    path_with_namespace: str
    default_branch: str | None = None
    archived: bool = False
    visibility: str | None = None
    issues_access_level: str | None = None
    merge_requests_access_level: str | None = None
    resolve_outdated_diff_discussions: bool | None = None
    permissions: dict[str, Access | None] | None = None

    @property
    def own_role(self) -> int | None:
        """None if GitLab names none, as for an administrator."""
        return max(
            (access.access_level for access in (self.permissions or {}).values() if access), default=None
        )


class DiffRefs(BaseModel):
    base_sha: str | None = None
    start_sha: str | None = None
    head_sha: str | None = None

    @property
    def version(self) -> Version | None:
        return Version(base=self.base_sha, head=self.head_sha) if self.base_sha and self.head_sha else None


class MergeRequest(_Answer):
    project_id: int | None = None
    title: str
    description: str | None = None
    state: str
    author: neutral.User
    target_branch: str
    source_branch: str
    source_project_id: int | None = None
    sha: str | None = None
    diff_refs: DiffRefs | None = None
    detailed_merge_status: str | None = None
    draft: bool | None = None
    work_in_progress: bool | None = None
    labels: list[str] = []

    @property
    def is_draft(self) -> bool:
        return bool(self.draft or self.work_in_progress)

    def snapshot(self, ref: ChangeRef) -> Snapshot:
        diff_refs = self.diff_refs or DiffRefs()
        return Snapshot(
            ref=ref,
            project_id=self.project_id,
            title=self.title,
            description=self.description or "",
            state=_STATES.get(self.state, ChangeState.LOCKED),
            author=self.author,
            target_branch=self.target_branch,
            source_branch=self.source_branch,
            # The gate is a job of a pipeline, and a fork's merge request has its own.
            check_scope=self.source_project_id,
            head=self.sha,
            version=diff_refs.version,
            target_commit=diff_refs.start_sha,
            is_draft=self.is_draft,
            labels=self.labels,
        )


class Approval(_Answer):
    user: neutral.User
    # Older servers send none.
    approved_at: datetime | None = None


class NotePosition(BaseModel):
    head_sha: str = ""
    new_path: str | None = None
    old_line: int | None = None
    new_line: int | None = None


class Note(_Answer):
    id: int
    # None for a plain comment.
    type: str | None = None
    body: str
    author: neutral.User
    system: bool = False
    internal: bool | None = None
    # The older name of `internal`.
    confidential: bool | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    position: NotePosition | None = None
    resolved: bool | None = None
    resolved_by: neutral.User | None = None
    resolved_at: datetime | None = None

    def to_neutral(self) -> neutral.Note:
        at = self.position
        position = at and neutral.NotePosition(
            path=at.new_path,
            line=at.new_line or at.old_line,
            new_lines=(at.new_line, at.new_line) if at.new_line else None,
            head=at.head_sha,
        )
        return neutral.Note(
            **dict(self) | {"position": position, "internal": bool(self.internal or self.confidential)}
        )


class Discussion(_Answer):
    id: str
    individual_note: bool = False
    notes: list[Note]

    def to_neutral(self) -> neutral.Discussion:
        notes = [note.to_neutral() for note in self.notes]
        return neutral.Discussion(id=self.id, is_plain_comment=self.individual_note, notes=notes)
