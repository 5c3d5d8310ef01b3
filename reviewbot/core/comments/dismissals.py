"""Applies what people did to the bot's threads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reviewbot.core.change_request import Note, Role, User
from reviewbot.core.comments.verdict_commands import dismissal_reason, plain_dismissal
from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes.bot_notes import Thread
from reviewbot.core.notes.markers import is_ours


@dataclass(frozen=True)
class People:
    author: User
    # Looks a user's role up, by id.
    role: Callable[[int], Role]
    # Whether the project lets a push resolve the threads that it outdates.
    pushes_resolve: Callable[[], bool]
    # The user name that commands address.
    bot_name: str
    is_bot: Callable[[User], bool]
    was_edited: Callable[[Note], bool]
    # Whether anyone can open a change, and so be its author.
    is_public: Callable[[], bool]
    # The ids of those who pushed to the change.
    pushers: Callable[[], set[int]]

    def may_overrule(self, user: User) -> bool:
        """Whoever pushes to another's change, such as a bot's, is as much its author."""
        if self.role(user.id) != Role.WRITE:
            return self.role(user.id) > Role.WRITE
        return user.id != self.author.id and user.id not in self.pushers()

    def may_dismiss(self, user: User, finding: Finding) -> bool:
        if finding.binding:
            return self.may_overrule(user)
        return (user.id == self.author.id and not self.is_public()) or self.role(user.id) >= Role.WRITE


@dataclass(frozen=True)
class _Attempt:
    """Someone's try at dismissing a finding."""

    user: User
    reason: str = ""
    # False for an edited comment, and for words that are not enough for this finding.
    valid: bool = True


def apply_dismissals(
    findings: Sequence[Finding], threads: dict[str, Thread], people: People
) -> list[Finding]:
    """Worked out afresh each time, so that reopening a thread reopens its finding."""
    applied = []
    for finding in findings:
        thread = threads.get(finding.key)
        # Until the thread says that a finding is back or worse, what was done there is about the old one.
        outdated = finding.thread_outdated or finding.event in ("worse", "back")
        if thread and finding.standing and not outdated:
            finding = _after_attempts(finding, thread, people)
        applied.append(finding)
    return applied


def _after_attempts(finding: Finding, thread: Thread, people: People) -> Finding:
    named = ""
    for attempt in _attempts(thread, finding, people):
        allowed = people.may_dismiss(attempt.user, finding)
        if allowed and attempt.valid:
            return finding.changed(
                status="dismissed", dismissed_by=attempt.user.username, dismissal_reason=attempt.reason
            )
        # The summary names whoever may think that they have dismissed it.
        if allowed or finding.binding:
            named = named or attempt.user.username
    return finding.changed(status="open", dismissed_by=named, dismissal_reason="")


def _attempts(thread: Thread, finding: Finding, people: People) -> Iterator[_Attempt]:
    """Since the finding was last raised. Comments come first, because they give a reason."""
    for note in thread.discussion.notes:
        if note.id <= thread.latest_note or note.system or is_ours(note.body):
            continue
        command = dismissal_reason(note.body, people.bot_name)
        reason = command or plain_dismissal(note.body)
        if reason and not people.is_bot(note.author):
            enough = command is not None or not finding.binding
            yield _Attempt(note.author, reason, valid=enough and not people.was_edited(note))
        elif note.author.username == finding.dismissed_by:
            # The recorded dismissal may rest on this comment: it was edited since, or release 0.1 took its prose.
            yield _Attempt(note.author, valid=False)
    if (resolver := _resolver(thread, finding, people)) and not people.is_bot(resolver):
        yield _Attempt(resolver)


def _resolver(thread: Thread, finding: Finding, people: People) -> User | None:
    """The person who resolved the thread by hand."""
    resolver = thread.opening.resolved_by
    if not (thread.opening.resolved and resolver):
        return None
    # The forge names the pusher for a thread that it resolved by itself, and leaves a system note.
    outdated_it = any(note.system and note.author.id == resolver.id for note in thread.discussion.notes)
    resolved_before = (
        finding.status == "dismissed"
        and finding.dismissed_by == resolver.username
        and not finding.dismissal_reason
    )
    return resolver if resolved_before or not (outdated_it and people.pushes_resolve()) else None
