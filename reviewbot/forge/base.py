"""What reviewbot needs of a forge. `tests/forge/test_contract.py` holds every forge to it.

A failure that may pass is a `TransientError`, and one that the user must mend a `SetupError`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple, Protocol

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Approval, Discussion, Note, Role, Snapshot, User
from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Position
from reviewbot.core.forge_config import GitLogin
from reviewbot.core.inbox_events import MergeGroupEvent
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.places import FileLinks
from reviewbot.core.notes.range_fix import RangeFix
from reviewbot.core.plan import Source
from reviewbot.forge.admin import ForgeAdmin
from reviewbot.forge.checks import Checks
from reviewbot.forge.ci import Ci
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.forge.intent import Intent


@dataclass(frozen=True)
class NewComment:
    body: str


@dataclass(frozen=True)
class NewThread:
    body: str
    position: Position
    # Posted in place of `body` and `position`, if the forge takes a comment on all of its lines.
    fix: RangeFix | None = None


@dataclass(frozen=True)
class NewReply:
    body: str
    discussion: str
    # The thread's state afterwards.
    resolved: bool


NewNote = NewComment | NewThread | NewReply


class Objection(Enum):
    """What has become of the bot's request for changes."""

    ABSENT = auto()
    # It is shown, but the merge can go ahead.
    ADVISORY = auto()
    BLOCKING = auto()


class Refused(SetupError):
    """The forge understood the request and said no. `status` is that of HTTP."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class CiRun(NamedTuple):
    """What a CI job is there to review."""

    ref: ChangeRef
    head: str | None
    # The id of the person who started the job.
    asker: int | None = None
    # Whether a comment can start such a job, and the id of the note that started this one.
    takes_comments: bool = False
    comment: int | None = None
    merge_group: MergeGroupEvent | None = None
    # Someone voted or wrote in a thread, which can change the verdict and asks for no review.
    refresh: bool = False


class NoOpenChange(Exception):
    """A CI job runs for a branch that has no change request. That is no failure."""


class Forge(Protocol):
    """One server, as the bot's account sees it."""

    @property
    def name(self) -> str:
        """As in `ChangeRef.forge`."""

    @property
    def display_name(self) -> str:
        """What messages call it."""

    @property
    def markup(self) -> Markup: ...

    @property
    def bot(self) -> User: ...

    @property
    def gates_by_default(self) -> bool:
        """Whether the gate blocks nothing until a project requires it."""

    @property
    def admin(self) -> ForgeAdmin: ...

    def git_login(self, project: str) -> GitLogin:
        """Asked for at each fetch, since it may be good for one project and for a short time."""

    def require_settings(self) -> None:
        """Raises unless its address and token are set. Makes no request."""

    def is_bot(self, user: User) -> bool:
        """Whether the account is any program's."""

    def parse_url(self, url: str) -> ChangeRef:
        """From an address as people paste it. Refuses one that is on another server."""

    def web_url(self, ref: ChangeRef) -> str: ...

    def file_links(self, project: str) -> FileLinks: ...

    def open_changes(self, path: str, since: float, *, group: bool) -> list[Snapshot]:
        """Those of a project or group that were updated since then. A list need not give their versions."""

    def webhook_reader(self) -> WebhookReader:
        """Raises unless a secret is set."""

    def from_ci(self, environ: Mapping[str, str]) -> CiRun | None:
        """None outside the forge's CI, and in a job that has local work to review. May raise `NoOpenChange`."""

    def in_own_ci(self, environ: Mapping[str, str]) -> bool:
        """Whether this process is a CI job that this very server can be asked about."""

    def ci_starter(self, environ: Mapping[str, str]) -> int | None:
        """As `CiRun.asker`, for a job of its own CI that is given a change's address."""

    def ci_job_cancelled(self) -> bool:
        """Whether this process runs in one of the forge's CI jobs, and that job has ended."""

    def retrying(self, action: Callable[[], None]) -> None:
        """Repeats an action that is safe to repeat, because it looks before it writes."""

    def change(self, ref: ChangeRef) -> "ChangeRequest":
        """Makes no request."""


class ChangeRequest(Protocol):
    """Reads and writes one change request. It may keep what it reads of the project, so use it for one step."""

    @property
    def forge(self) -> Forge: ...

    @property
    def canonical_ref(self) -> ChangeRef:
        """With the project's path as the forge spells it now."""

    @property
    def pushes_resolve_threads(self) -> bool:
        """Whether a push resolves the threads that it outdates, in the pusher's name and with a system note."""

    @property
    def advisory_reason(self) -> str:
        """Why a request for changes may be `Objection.ADVISORY`, as a clause that starts a sentence."""

    @property
    def is_public(self) -> bool:
        """Whether people whom nobody invited can open a change here. True also where the forge does not say."""

    @property
    def checks(self) -> Checks:
        """Makes no request."""

    @property
    def ci(self) -> Ci:
        """Makes no request."""

    @property
    def intent(self) -> Intent:
        """Makes no request."""

    def snapshot(self) -> Snapshot: ...

    def until_settled(self, expected_head: str | None = None) -> Iterator[Snapshot]:
        """Snapshots, until the forge has worked out the diff of the latest push."""

    def heads(self) -> list[str]:
        """Every head that the change has had."""

    def pushers(self) -> set[int]:
        """The ids of those who pushed to it, as far as the forge says. Commits name whom they like."""

    def current_since(self, snapshot: Snapshot) -> datetime | None:
        """When it got that head and target, by the forge's clock. None if the head is not the latest on record."""

    def source(self, snapshot: Snapshot) -> Source:
        """Of a settled snapshot. Its trusted commit is on a branch that not every author can write to."""

    def role(self, user: int) -> Role: ...

    def require_posting(self) -> None:
        """Raises unless the bot can post here."""

    def discussions(self) -> list[Discussion]:
        """Within a discussion, notes come in order and their ids rise. The bot's markers have been checked.

        A system note that is in no thread may be left out.
        """

    def was_edited(self, note: Note) -> bool:
        """True also where the forge does not say."""

    def thumbs_down(self, note: int) -> int: ...

    def description(self) -> str:
        """As it is now, with one request."""

    def replace_description(self, text: str) -> None:
        """Raises a `SetupError` if the forge refuses, or would obey a line of the text."""

    def add_comment(self, body: str) -> None: ...

    def replace_comment(self, discussion: Discussion, body: str) -> None:
        """Edits the bot's opening note, or writes it again if it is gone. It will not block the merge."""

    def delete_note(self, note: int) -> None:
        """Does nothing if it is gone, or the forge refuses."""

    def open_thread(self, thread: NewThread, source: Source) -> bool:
        """False if the forge takes no comment there."""

    def reply(self, discussion: str, body: str) -> bool:
        """False if the thread is gone or closed to the bot."""

    def answer(self, discussion: Discussion, body: str) -> bool:
        """A reply that does not turn a plain comment into something that blocks the merge."""

    def resolve(self, discussion: str, resolved: bool) -> bool:
        """False if the thread is gone or closed to the bot."""

    def with_refusals(self, notices: Sequence[str]) -> list[str]:
        """The summary's notices, brought up to date with what the bot's permissions forbade in this step."""

    def prepare_batch(self) -> bool:
        """Discards what an unfinished job left unpublished. False if a batch would publish a person's notes."""

    def write_batch(self, notes: Sequence[NewNote], source: Source, still_wanted: Callable[[], None]) -> None:
        """With one notification. Any note may be left out without a word. `still_wanted` raises to stop it."""

    def react(self, emoji: str, *, present: bool = True, note: int | None = None) -> bool:
        """On a note, or else on the change. Never raises. False if a later try might work."""

    def approvals(self) -> list[Approval]:
        """Those that stand."""

    def approve(self, head: str) -> bool:
        """Whether the bot's approval now stands. It is not given to any other head."""

    def unapprove(self) -> None:
        """Does nothing if the bot has not approved."""

    def request_changes(self, *, recorded: bool, may_cast: bool) -> Objection:
        """Casts one if none stands and `may_cast`. `recorded` is whether one stood, for a forge that won't say."""

    def withdraw_objection(self, *, recorded: bool) -> None:
        """Takes back the bot's request for changes, if there is one."""

    def propose_rule(self, rule: str, credit: str) -> int | None:
        """The number of a change request that adds it to REVIEW.md, or None if it is there. Safe to repeat."""
