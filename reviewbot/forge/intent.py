"""What a forge knows of why a change was made."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from reviewbot.core.background import Issue
from reviewbot.core.change_request import Snapshot

# Whether the issues of another project, given by its path, may go where this change's code goes.
MayRead = Callable[[str], bool]
# How many links are looked at, to find `limits.LINKED_ISSUES` that may be read.
LINKS_TRIED = 10


class Commit(NamedTuple):
    sha: str
    message: str
    is_merge: bool


class Intent(Protocol):
    def issues(self, snapshot: Snapshot, may_read: MayRead) -> list[Issue]:
        """Those that the change closes. None is confidential, or hidden from any of the change's readers."""

    def commits(self) -> list[Commit]:
        """Oldest first. A long list may be cut."""
