"""Turns a webhook's body into events. No address in it is read."""

import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field

from reviewbot.core.inbox_events import (
    WHOLE_PROJECT,
    ApprovalChange,
    ChangeEvent,
    CommentEvent,
    CoverageEvent,
    EventDetails,
    GateEvent,
    MergeGroupEvent,
    PushEvent,
    RefreshEvent,
    RerunEvent,
)
from reviewbot.core.notes.markers import is_ours
from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.forge.github.note_ids import Kind, note_id

# Readiness, or the loss of an ignored label, brings out code that was skipped before.
_CHANGES_OF_CODE = ("opened", "reopened", "closed", "synchronize", "ready_for_review", "unlabeled")
# As in `refs/heads/gh-readonly-queue/main/pr-12-SHA`.
_QUEUED = re.compile(r"/pr-([1-9][0-9]{0,8})-[0-9a-f]+$")
_OWN_NUMBER = re.compile(r"[1-9][0-9]{0,8}")
# PostgreSQL cannot read JSON that holds a NUL.
_Name = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=1_000)]
_Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
_Id = Annotated[int, Field(gt=0, lt=2**60)]
_Number = Annotated[int, Field(gt=0, lt=2**31, strict=True)]


class Notice(NamedTuple):
    # A repository's full name, or an account's.
    path: str
    number: int
    details: EventDetails
    # Names the event where the payload can, since one delivery may hold two.
    id: str | None = None


class _User(BaseModel):
    id: _Id
    login: _Name
    type: str = "User"

    @property
    def username(self) -> str:
        return self.login.removesuffix("[bot]")


class _Repository(BaseModel):
    full_name: str = Field(pattern=r"^[\w.-]+/[\w.-]+$", max_length=1_000)


class _Numbered(BaseModel):
    number: _Number


class _Head(BaseModel):
    sha: _Sha


class _PullRequest(_Numbered):
    head: _Head


class _Issue(_Numbered):
    pull_request: dict[str, Any] | None = None


class _Text(BaseModel):
    id: _Id
    body: str | None = None
    in_reply_to_id: int | None = None


class _Review(_Text):
    state: str


class _Earlier(BaseModel):
    text: str | None = Field(None, alias="from")


class _Changes(BaseModel):
    base: dict[str, Any] | None = None
    body: _Earlier | None = None


class _Event(BaseModel):
    action: str = ""
    repository: _Repository
    sender: _User | None = None
    changes: _Changes | None = None

    @property
    def actor(self) -> str:
        return self.sender.username if self.sender else ""

    @property
    def by_bot(self) -> bool:
        return self.sender is not None and self.sender.type == "Bot"

    def about(self, number: int, details: EventDetails) -> list[Notice]:
        return [Notice(self.repository.full_name, number, details)]


class _PullRequestEvent(_Event):
    before: _Sha | None = None
    pull_request: _PullRequest
    # None if a team was asked.
    requested_reviewer: _User | None = None


class _IssueCommentEvent(_Event):
    issue: _Issue
    comment: _Text


class _LineCommentEvent(_Event):
    pull_request: _Numbered
    comment: _Text


class _ReviewEvent(_Event):
    pull_request: _Numbered
    review: _Review


class _ThreadEvent(_Event):
    pull_request: _Numbered


class _PushEvent(_Event):
    ref: _Name


class _Check(BaseModel):
    head_sha: _Sha


class _CheckRun(_Check):
    name: str
    # Ours hold the pull request's number, since `pull_requests` is empty for a fork.
    external_id: str | None = None


class _MergeGroup(_Check):
    head_ref: str
    base_ref: _Name


class _CheckRunEvent(_Event):
    check_run: _CheckRun


class _CheckSuiteEvent(_Event):
    check_suite: _Check


class _MergeGroupEvent(_Event):
    merge_group: _MergeGroup


class _Account(BaseModel):
    # An enterprise has none, and owns no repository.
    login: str | None = Field(None, pattern=r"^[\w.-]+$", max_length=255)


class _Installation(BaseModel):
    account: _Account | None = None


class _InstallationEvent(BaseModel):
    installation: _Installation


def _read_pull_request(body: bytes) -> list[Notice]:
    """Another bot's push counts like anyone's: it must withdraw an approval. Triage knows our own."""
    event = _PullRequestEvent.model_validate_json(body)
    if event.action == "converted_to_draft":
        return event.about(event.pull_request.number, GateEvent())
    retargeted = event.action == "edited" and event.changes is not None and event.changes.base is not None
    code_changed = event.action in _CHANGES_OF_CODE or retargeted
    reviewer = event.requested_reviewer if event.action == "review_requested" else None
    if not (code_changed or reviewer):
        return []
    change = ChangeEvent(
        head=event.pull_request.head.sha,
        previous_head=event.before,
        actor=event.actor,
        actor_id=event.sender.id if event.sender else None,
        asked=[reviewer.username] if reviewer else [],
        code_changed=code_changed,
    )
    return event.about(event.pull_request.number, change)


def _read_note(event: _Event, number: int, kind: Kind, note: _Text) -> list[Notice]:
    text = (note.body or "").lower()
    in_thread = note.in_reply_to_id is not None
    if event.action in ("edited", "deleted"):
        # An edit is never a command, but it takes a dismissal or break glass back.
        earlier = (event.changes.body.text or "") if event.changes and event.changes.body else ""
        matters = (in_thread or "glass" in text + earlier.lower()) and not is_ours(note.body or "")
        return event.about(number, RefreshEvent(actor=event.actor)) if matters else []
    if event.action not in ("created", "submitted") or event.by_bot or is_ours(note.body or ""):
        return []
    # Most comments are not for the bot, and should cost no request to GitHub.
    if not (in_thread or "@" in text or "glass" in text):
        return []
    project = event.repository.full_name
    comment = CommentEvent(note=note_id(kind, note.id))
    return [Notice(project, number, comment, f"note:{project}:{comment.note}")]


def _read_issue_comment(body: bytes) -> list[Notice]:
    event = _IssueCommentEvent.model_validate_json(body)
    if event.issue.pull_request is None:
        return []
    return _read_note(event, event.issue.number, Kind.COMMENT, event.comment)


def _read_line_comment(body: bytes) -> list[Notice]:
    event = _LineCommentEvent.model_validate_json(body)
    return _read_note(event, event.pull_request.number, Kind.LINE_COMMENT, event.comment)


def _read_review(body: bytes) -> list[Notice]:
    event = _ReviewEvent.model_validate_json(body)
    number = event.pull_request.number
    notices = _read_note(event, number, Kind.REVIEW, event.review)
    # A request for changes ends its author's earlier approval.
    voted = event.action == "submitted" and event.review.state.lower() != "commented" and not event.by_bot
    if voted or event.action == "dismissed":
        notices += event.about(number, ApprovalChange(actor=event.actor))
    return notices


def _read_thread(body: bytes) -> list[Notice]:
    event = _ThreadEvent.model_validate_json(body)
    # No bot can dismiss a finding, but any can reopen one.
    if event.action == "resolved" and event.by_bot:
        return []
    return event.about(event.pull_request.number, RefreshEvent(actor=event.actor))


def _read_push(body: bytes) -> list[Notice]:
    event = _PushEvent.model_validate_json(body)
    if not event.ref.startswith("refs/heads/"):
        return []
    return event.about(WHOLE_PROJECT, PushEvent(branch=event.ref.removeprefix("refs/heads/")))


def _read_check_run(body: bytes) -> list[Notice]:
    event = _CheckRunEvent.model_validate_json(body)
    run = event.check_run
    number = _OWN_NUMBER.fullmatch(run.external_id or "")
    return (
        _read_rerun(event, run, int(number[0]) if number else WHOLE_PROJECT) if run.name == GATE_NAME else []
    )


def _read_check_suite(body: bytes) -> list[Notice]:
    event = _CheckSuiteEvent.model_validate_json(body)
    return _read_rerun(event, event.check_suite, WHOLE_PROJECT)


def _read_rerun(event: _Event, check: _Check, number: int) -> list[Notice]:
    if event.action != "rerequested" or event.sender is None:
        return []
    return event.about(number, RerunEvent(head=check.head_sha, actor=event.actor, actor_id=event.sender.id))


def _read_merge_group(body: bytes) -> list[Notice]:
    event = _MergeGroupEvent.model_validate_json(body)
    if event.action != "checks_requested":
        return []
    group = event.merge_group
    queued = _QUEUED.search(group.head_ref)
    details = MergeGroupEvent(head=group.head_sha, branch=group.base_ref.removeprefix("refs/heads/"))
    return event.about(int(queued[1]) if queued else WHOLE_PROJECT, details)


def _read_installation(body: bytes) -> list[Notice]:
    account = _InstallationEvent.model_validate_json(body).installation.account
    return [Notice(account.login, WHOLE_PROJECT, CoverageEvent())] if account and account.login else []


_READERS: dict[str, Callable[[bytes], list[Notice]]] = {
    "pull_request": _read_pull_request,
    "issue_comment": _read_issue_comment,
    "pull_request_review_comment": _read_line_comment,
    "pull_request_review": _read_review,
    "pull_request_review_thread": _read_thread,
    "push": _read_push,
    "check_run": _read_check_run,
    "check_suite": _read_check_suite,
    "merge_group": _read_merge_group,
    "installation": _read_installation,
    "installation_repositories": _read_installation,
}


def read_payload(event: str, body: bytes) -> list[Notice]:
    """Nothing for an event that is of no use to us, such as a ping. A malformed one raises `ValidationError`."""
    read = _READERS.get(event)
    return read(body) if read else []
