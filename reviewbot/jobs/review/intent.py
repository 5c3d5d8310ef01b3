"""Adds to a change what says why it was made: its issues and its commit messages."""

from collections.abc import Sequence

from reviewbot.core import limits
from reviewbot.core.background import Background
from reviewbot.core.change_request import Snapshot
from reviewbot.core.config.policy import Policy
from reviewbot.core.masking.secrets import mask
from reviewbot.core.plan import Source
from reviewbot.core.prompting import window
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import Version
from reviewbot.forge.base import ChangeRequest
from reviewbot.forge.ci import optional
from reviewbot.forge.http import one_try
from reviewbot.forge.intent import Commit
from reviewbot.jobs.services import Services


def with_intent(
    services: Services, change: ChangeRequest, snapshot: Snapshot, source: Source, reviewed: Version | None
) -> Source:
    """The commits up to `reviewed` are left out, and so is whatever the forge fails or refuses to give."""
    ref = snapshot.ref

    def may_read(project: str) -> bool:
        return _is_no_stricter(
            services.policy(ref._replace(project=project, number=None)), services.policy(ref)
        )

    source = source.model_copy(update={"branch": snapshot.source_branch})
    with optional("The linked issues"), one_try():
        source.issues = change.intent.issues(snapshot, may_read)
    with optional("The commit messages"), one_try():
        if messages := _messages(change.intent.commits(), source, reviewed):
            source.background = [*source.background, messages]
    return source


def _is_no_stricter(other: Policy, own: Policy) -> bool:
    """Whether the operator lets the other project's text go wherever this one's goes."""
    within_pin = other.pinned is None or (own.pinned is not None and own.pinned <= other.pinned)
    # An issue can quote the files that its project never sends.
    return other.mode != "off" and within_pin and set(other.never_send) <= set(own.never_send)


def _messages(commits: Sequence[Commit], source: Source, reviewed: Version | None) -> Background | None:
    """The newest that fit, oldest first."""
    positions = {commit.sha: position for position, commit in enumerate(commits, 1)}
    start = positions.get(reviewed.head, 0) if reviewed else 0
    new = commits[start : positions.get(source.version.head)][-limits.COMMIT_MESSAGES :]
    told = dict.fromkeys(_untold(commit.message, source) for commit in new if not commit.is_merge)
    entries = [_entry(message) for message in told if message]
    kept = window.those_that_fit(reversed(entries), limits.COMMIT_MESSAGES_CHARS, str)[::-1]
    heading = "Commit messages" + (" since the last review" if start else "")
    if len(kept) < len(entries):
        heading += f" ({len(entries) - len(kept)} more are left out)"
    return Background(heading=heading, text="\n".join(kept)) if kept else None


def _untold(message: str, source: Source) -> str:
    """A forge fills in the title and the description from a commit."""
    subject, _, body = (part.strip() for part in message.strip().partition("\n"))
    is_told = " ".join(body.split()) in " ".join(source.description.split())
    return sections("" if subject == source.title else subject, "" if is_told else body)


def _entry(message: str) -> str:
    lines = limits.clip(mask(message), limits.COMMIT_MESSAGE_CHARS).splitlines()
    return "- " + "\n  ".join(line for line in lines if line.strip())
