"""Decides what becomes of a finding when the bot's reply agrees that it is wrong or fixed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from reviewbot.core.comments import answers
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.submissions import Ruling
from reviewbot.core.notes.bot_notes import Thread
from reviewbot.core.notes.terms import Terms
from reviewbot.core.roles import BY_CODE


@dataclass(frozen=True)
class Dispute:
    finding: Finding
    thread: Thread
    head: str
    # The fingerprint of the head's tree.
    tree: str
    claims_fixed: bool
    terms: Terms

    @property
    def pushed_since(self) -> bool:
        """Whether the head and its code differ from those at which the finding was last raised."""
        if self.tree == self.finding.raised_in:
            return False
        heads = [update.head for _, update in sorted(self.thread.updates.items()) if update.finding.standing]
        return self.head != (heads[-1] if heads else self.thread.raised.version.head)


@dataclass(frozen=True)
class StaysOpen:
    why: str


def decide(
    dispute: Dispute, may_concede: bool, recheck: Callable[[Finding], Ruling | None]
) -> Literal["fixed", "withdrawn"] | StaysOpen:
    """`may_concede` says that the person may dismiss a critical finding. `recheck` asks the coordinator."""
    finding = dispute.finding
    # Code raised those, and code alone takes them back.
    if finding.reviewer == BY_CODE:
        return StaysOpen(answers.STAYS_OPEN)
    if not (finding.binding or dispute.thread.latest.binding):
        return "fixed" if dispute.claims_fixed else "withdrawn"
    # With no push, "fixed" is a concession under another name.
    if not (may_concede or (dispute.claims_fixed and dispute.pushed_since)):
        return StaysOpen(answers.may_not_dismiss(dispute.terms))
    ruling = recheck(finding)
    if ruling is None or ruling.ruling not in ("drop", "fixed"):
        return StaysOpen(answers.NOT_CONFIRMED)
    if ruling.ruling == "fixed" and dispute.pushed_since:
        return "fixed"
    if not may_concede:
        return StaysOpen(answers.may_not_dismiss(dispute.terms))
    # A withdrawal also covers the code that was last reviewed, which the coordinator may not have seen.
    return "fixed" if finding.fingerprints and dispute.tree not in finding.fingerprints else "withdrawn"
