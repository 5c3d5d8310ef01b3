"""Turns a webhook's body into a `Change`. No address in it is read."""

import re
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field, model_validator

from reviewbot.core.events import Change

_DRAFT = re.compile(r"\s*(\[(draft|wip)\]|\(draft\)|(draft|wip):)", re.IGNORECASE)
_CHANGES_OF_STATE = ("open", "reopen", "close", "merge")
Value = TypeVar("Value")


class Notice(NamedTuple):
    project: str
    iid: int
    change: Change


class _Envelope(BaseModel):
    # Most system hooks have none.
    object_kind: str | None = None


class _User(BaseModel):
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
        was, still = (_DRAFT.match(title or "") for title in (self.title.previous, self.title.current))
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
    oldrev: str | None = None
    last_commit: _Commit | None = None


class _Project(BaseModel):
    path_with_namespace: str = Field(pattern=r"^[\w.+-]+(/[\w.+-]+)+$", max_length=1_000)


class _MergeRequestEvent(BaseModel):
    project: _Project
    object_attributes: _Attributes
    user: _User | None = None
    reviewers: list[_User] | None = None
    changes: _Edits | None = None


def read_payload(body: bytes) -> Notice | None:
    """None for an event that is of no use to us. A malformed one raises `ValidationError`."""
    if _Envelope.model_validate_json(body).object_kind != "merge_request":
        return None
    event = _MergeRequestEvent.model_validate_json(body)
    attributes, edits = event.object_attributes, event.changes or _Edits()
    if attributes.action in _CHANGES_OF_STATE:
        reviewers = event.reviewers if attributes.action == "open" else None
        code_changed, asked = True, [user.username for user in reviewers or ()]
    elif attributes.action == "update":
        # Readiness, or the loss of an ignored label, brings out code that was skipped before.
        code_changed = bool(attributes.oldrev) or edits.retargeted or edits.made_ready or edits.lost_a_label
        asked = edits.asked
    else:
        return None
    if not (code_changed or asked):
        return None
    change = Change(
        head=attributes.last_commit.id if attributes.last_commit else None,
        actor=event.user.username if event.user else "",
        asked=asked,
        code_changed=code_changed,
    )
    return Notice(event.project.path_with_namespace, attributes.iid, change)
