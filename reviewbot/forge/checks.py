"""Where a forge shows the gate of one change."""

from typing import Protocol

from reviewbot.core.verdict.gate import Gate


class Checks(Protocol):
    @property
    def on_by_default(self) -> bool:
        """Whether the gate blocks nothing until a project requires it. Makes no request."""

    def report(self, commit: str, gate: Gate) -> bool:
        """Writes nothing if it is shown already. False if the commit has no place for it yet."""

    def queued(self, commit: str, branch: str) -> list[int]:
        """The changes that a merge queue's commit would merge into the branch. Empty if it is in no queue."""
