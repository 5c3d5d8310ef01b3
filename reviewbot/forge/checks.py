"""Where a forge shows the gate of one change."""

from typing import Protocol

from reviewbot.core.verdict.gate import Gate


class Checks(Protocol):
    def report(self, commit: str, gate: Gate) -> bool:
        """Whether it wrote. It does not if the gate is shown already, or the commit has no place for it yet."""

    def queued(self, branch: str) -> list[int]:
        """This change and those ahead of it in the branch's merge queue. Empty if that cannot be told."""
