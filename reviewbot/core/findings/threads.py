"""Which findings get a thread. The others are in the summary, where they count all the same."""

from collections.abc import Iterable, Sequence

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order


def is_limited(finding: Finding) -> bool:
    """Whether its thread counts towards the limit."""
    return finding.serious and not finding.binding


def without_room(wanting: Iterable[Finding], open_threads: int) -> list[Finding]:
    """Those that must wait for a thread, when that many warnings have one open."""
    room = max(limits.WARNING_THREADS - open_threads, 0)
    return in_order(filter(is_limited, wanting))[room:]


def given_threads(findings: Sequence[Finding]) -> list[Finding]:
    """Those of a first review's open findings that get a thread, in order."""
    wanting = [finding for finding in in_order(findings) if finding.wants_thread and finding.position]
    waiting = without_room(wanting, 0)
    return [finding for finding in wanting if finding not in waiting]
