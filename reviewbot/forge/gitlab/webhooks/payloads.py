"""Turns a webhook's body into an event. No address in it is read."""

import re
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field, model_validator

from reviewbot.core.inbox_events import (
    WHOLE_PROJECT,
    ApprovalChange,
    ChangeEvent,
    CommentEvent,
    EventDetails,
    GateEvent,
    PushEvent,
    RefreshEvent,
)
from reviewbot.core.notes.markers import is_ours

_DRAFT = re.compile(r"\s*(\[(draft|wip)\]|\(draft\)|(draft|wip):)", re.IGNORECASE)
_CHANGES_OF_STATE = ("open", "reopen", "close", "merge")
_CHANGES_OF_APPROVAL = ("approval", "approved", "unapproval", "unapproved")
Value = TypeVar("Value")


class Notice(NamedTuple):
    project: str
    iid: int
    details: EventDetails
    # Names the event where the payload can, since older servers send no delivery id.
    delivery: str | None = None


class _Envelope(BaseModel):
    # Most system hooks have none.
    object_kind: str | None = None


class _User(BaseModel):
    id: Annotated[int, Field(gt=0, lt=2**63)] | None = None
    # PostgreSQL cannot read JSON that holds a NUL.
    username: str = Field(pattern=r"^[^\x00]*$", max_length=255)
    re_requested: bool | None = None


class _Label(BaseModel):
    title: str


class _Edit(BaseModel, Generic[Value]):
    previous: Value | None = None
    current: Value | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, edit: Any) -> Any:
        """GitLab writes some edits as a list of two."""
        return dict(zip(("previous", "current"), edit, strict=True)) if isinstance(edit, list) else edit


class _Edits(BaseModel):
    draft: _Edit[bool] = _Edit[bool]()
    title: _Edit[str] = _Edit[str]()
    target_branch: _Edit[str] = _Edit[str]()
    labels: _Edit[list[_Label]] = _Edit[list[_Label]]()
    reviewers: _Edit[list[_User]] = _Edit[list[_User]]()

    @property
    def made_ready(self) -> bool:
        was = _DRAFT.match(self.title.previous or "")
        still = _DRAFT.match(self.title.current or "")
        return bool((self.draft.previous and not self.draft.current) or (was and not still))

    @property
    def retargeted(self) -> bool:
        return self.target_branch.previous != self.target_branch.current

    @property
    def lost_a_label(self) -> bool:
        kept = {label.title for label in self.labels.current or ()}
        return any(label.title not in kept for label in self.labels.previous or ())

    @property
    def asked(self) -> list[str]:
        before = {user.username for user in self.reviewers.previous or ()}
        now = self.reviewers.current or ()
        return [user.username for user in now if user.re_requested or user.username not in before]


class _Commit(BaseModel):
    id: str = Field(pattern=r"^[0-9a-f]{7,64}$")


class _Attributes(BaseModel):
    iid: Annotated[int, Field(gt=0, lt=2**31, strict=True)]
    # The "Test" button sends none.
    action: str | None = None
    oldrev: str | None = Field(None, pattern=r"^[^\x00]*$", max_length=64)
    last_commit: _Commit | None = None
    blocking_discussions_resolved: bool | None = None


class _Project(BaseModel):
    path_with_namespace: str = Field(pattern=r"^[\w.+-]+(/[\w.+-]+)+$", max_length=1_000)


class _MergeRequestEvent(BaseModel):
    project: _Project
    object_attributes: _Attributes
    user: _User | None = None
    reviewers: list[_User] | None = None
    changes: _Edits | None = None


class _NoteAttributes(BaseModel):
    id: Annotated[int, Field(gt=0, lt=2**63)]
    note: str | None = None
    # Older servers send none.
    action: str | None = None
    # None for a comment that is in no thread.
    type: str | None = None
    system: bool | None = None


class _NoteEvent(BaseModel):
    project: _Project | None = None
    object_attributes: _NoteAttributes
    merge_request: _Attributes | None = None


class _PushEvent(BaseModel):
    project: _Project | None = None
    ref: str = Field("", pattern=r"^[^\x00]*$", max_length=1_000)


class _Pipeline(BaseModel):
    sha: str = Field(pattern=r"^[0-9a-f]{7,64}$")


class _PipelineEvent(BaseModel):
    project: _Project | None = None
    object_attributes: _Pipeline | None = None
    # Only a merge request pipeline names one.
    merge_request: _Attributes | None = None


def _read_pipeline(event: _PipelineEvent) -> Notice | None:
    """The gate is a job of one pipeline, so a new pipeline lacks it."""
    if not (event.project and event.object_attributes):
        return None
    iid = event.merge_request.iid if event.merge_request else WHOLE_PROJECT
    return Notice(event.project.path_with_namespace, iid, GateEvent(head=event.object_attributes.sha))


def _read_push(event: _PushEvent) -> Notice | None:
    if not (event.project and event.ref.startswith("refs/heads/")):
        return None
    push = PushEvent(branch=event.ref.removeprefix("refs/heads/"))
    return Notice(event.project.path_with_namespace, WHOLE_PROJECT, push)


def _read_note(event: _NoteEvent) -> Notice | None:
    note = event.object_attributes
    text = (note.note or "").lower()
    if not (event.project and event.merge_request) or note.system or is_ours(note.note or ""):
        return None
    project = event.project.path_with_namespace
    if note.action not in (None, "create"):
        # An edit is never a command, but it takes a dismissal back.
        return Notice(project, event.merge_request.iid, RefreshEvent()) if note.type else None
    # Most comments are not for the bot, and should cost no request to GitLab.
    if not (note.type or "@" in text or "glass" in text):
        return None
    return Notice(project, event.merge_request.iid, CommentEvent(note=note.id), f"note:{project}:{note.id}")


def read_payload(body: bytes) -> Notice | None:
    """None for an event that is of no use to us. A malformed one raises `ValidationError`."""
    kind = _Envelope.model_validate_json(body).object_kind
    if kind == "note":
        return _read_note(_NoteEvent.model_validate_json(body))
    if kind == "push":
        return _read_push(_PushEvent.model_validate_json(body))
    if kind == "pipeline":
        return _read_pipeline(_PipelineEvent.model_validate_json(body))
    if kind != "merge_request":
        return None
    event = _MergeRequestEvent.model_validate_json(body)
    project = event.project.path_with_namespace
    attributes = event.object_attributes
    edits = event.changes or _Edits()
    actor = event.user.username if event.user else ""
    if attributes.action in _CHANGES_OF_APPROVAL:
        return Notice(project, attributes.iid, ApprovalChange(actor=actor))
    if attributes.action in _CHANGES_OF_STATE:
        reviewers = event.reviewers if attributes.action == "open" else None
        code_changed = True
        asked = [user.username for user in reviewers or ()]
    elif attributes.action == "update":
        # Readiness, or the loss of an ignored label, brings out code that was skipped before.
        code_changed = bool(attributes.oldrev) or edits.retargeted or edits.made_ready or edits.lost_a_label
        asked = edits.asked
    else:
        return None
    if not (code_changed or asked):
        # When the last thread is resolved, GitLab sends an update in which nothing of ours has changed.
        all_resolved = attributes.blocking_discussions_resolved and not edits.model_fields_set
        refresh = RefreshEvent(actor=actor)
        return Notice(project, attributes.iid, refresh) if all_resolved else None
    change = ChangeEvent(
        head=attributes.last_commit.id if attributes.last_commit else None,
        previous_head=attributes.oldrev or None,
        actor=actor,
        actor_id=event.user.id if event.user else None,
        asked=asked,
        code_changed=code_changed,
    )
    return Notice(project, attributes.iid, change)
