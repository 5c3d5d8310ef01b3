"""A repository's check runs, commit statuses and merge queue."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.site import User

if TYPE_CHECKING:
    from reviewbot.sandbox.github.pull_request import PullRequest

# These satisfy a required check.
PASSING = ("success", "neutral", "skipped")


@dataclass
class Check:
    """A check run or a commit status."""

    id: int
    is_run: bool
    sha: str
    name: str
    creator: User
    created_at: datetime
    # A status's state, or a run's conclusion. `pending` for a run that has none.
    state: str = "pending"
    # A status's description, or a run's title.
    text: str | None = None
    # What a run was last given.
    fields: Json = field(default_factory=dict)
    annotations: list[Json] = field(default_factory=list)
    # Of a job of Actions.
    log: str = ""


@dataclass
class Checks:
    written: list[Check] = field(default_factory=list)
    # For every target branch, in order.
    queue: list[PullRequest] = field(default_factory=list)

    def latest(self, sha: str, *, runs: bool) -> list[Check]:
        """The newest of each name. Each App has runs of its own."""
        found = (check for check in self.written if (check.sha, check.is_run) == (sha, runs))
        return list({(check.name, runs and check.creator.id): check for check in found}.values())

    def shown(self, sha: str, name: str) -> tuple[str, str | None] | None:
        """The state and the text of the newest."""
        named = [check for check in self.written if (check.sha, check.name) == (sha, name)]
        return (named[-1].state, named[-1].text) if named else None
