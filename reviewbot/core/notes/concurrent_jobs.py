"""Keeps what another job posted while this one ran, as when a command runs beside the service."""

from collections.abc import Sequence

from reviewbot.core.findings.finding import Finding, change_in
from reviewbot.core.notes.bot_notes import BotNotes


def with_concurrent_findings(findings: Sequence[Finding], bot_notes: BotNotes) -> list[Finding]:
    """Where both jobs have a finding, the graver counts."""
    kept = {finding.key: finding for finding in findings}
    raised = {finding.key for finding in findings if finding.event == "new"}
    threaded = [thread.latest for key, thread in bot_notes.threads.items() if key in raised]
    for other in (*(bot_notes.state.findings if bot_notes.state else ()), *threaded):
        own = kept.get(other.key)
        if other.standing and (own is None or change_in(own.changed(status="open"), other) == "worse"):
            # The other job may have reviewed another head.
            kept[other.key] = other.changed(event=None, from_thread_only=True)
    return list(kept.values())
