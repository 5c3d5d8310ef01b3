"""The order of findings, most harmful first. It rests only on what a marker keeps, so every job agrees."""

from collections import Counter
from collections.abc import Iterable, Sequence

from reviewbot.core.findings.finding import RANK, Finding


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Among findings of one weight, those that several reviewers reported lead, and then reviewers take turns."""
    return sorted(
        findings,
        key=lambda each: (_weight(each), -len(each.also_by), each.rank, each.reviewer, each.path, each.line),
    )


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """Numbers each reviewer's findings of one weight from 0, by their rank so far and then as given."""
    turns = Counter[object]()
    numbered = list(findings)
    for index, finding in sorted(enumerate(findings), key=lambda pair: pair[1].rank):
        group = finding.reviewer, _weight(finding), len(finding.also_by)
        numbered[index] = finding.changed(rank=turns[group])
        turns[group] += 1
    return numbered


def _weight(finding: Finding) -> tuple[int, bool, bool]:
    return RANK[finding.severity], not finding.breaks_must, finding.optional
