"""What the coordinator reads: the serious findings and their code, not the whole diff."""

from collections.abc import Mapping

from reviewbot.core import limits
from reviewbot.core.anchor import Sides
from reviewbot.core.findings import Finding
from reviewbot.core.plan import Source
from reviewbot.core.prefix import (
    author_text,
    citation,
    numbered,
    open_finding,
    patch_lines,
    quoted,
    sections,
    shown,
)
from reviewbot.core.rulings import Docket

_AROUND = 15
_CODE_CHARS = 8_000


def casefile(source: Source, docket: Docket, sides: Mapping[str, Sides]) -> str:
    cases = []
    seen: dict[tuple[str, str], int] = {}
    for number, finding in enumerate(docket.cases, 1):
        code = limits.clip(_code(finding, sides[finding.path]), _CODE_CHARS)
        first_shown = seen.setdefault((finding.path, code), number)
        code = code if first_shown == number else f"See finding {first_shown}."
        cases.append(_case(number, finding, number > len(docket.serious), code))
    rechecked = {finding.key for finding in docket.rechecks}
    standing = [
        open_finding(finding)
        for finding in docket.earlier.values()
        if finding.serious and finding.standing and finding.key not in rechecked
    ]
    return sections(author_text(source), *cases, "## Already open" if standing else "", *standing)


def _case(number: int, finding: Finding, earlier: bool, code: str) -> str:
    place = {
        "head": "",
        "base": ", in removed code",
        "earlier": ", in code that an earlier push added and this one removed",
        "none": "; its quote was found nowhere",
    }[finding.side]
    claim = "An earlier review raised this, and a reviewer now says that it is fixed."
    return sections(
        f"## Finding {number}\n{finding.severity} at {shown(finding.place)}{place}",
        claim if earlier and finding.event == "fixed" else "",
        quoted(sections(finding.title, finding.explanation)),
        citation(finding),
        f"The code as it was then:\n{quoted(finding.code)}" if earlier and finding.code else "",
        f"Suggested for lines {finding.first}-{finding.last}:\n{quoted(finding.suggestion)}"
        if finding.suggestion and not earlier
        else "",
        code,
    )


def _code(finding: Finding, sides: Sides) -> str:
    """The head around the finding, with the change's added and removed lines marked."""
    low, high = max(finding.first - _AROUND, 1), min(finding.last + _AROUND, len(sides.head) + 1)
    # Code that a push took back shows only against the push before it.
    patch = sides.push if finding.side == "earlier" else sides.patch
    hunks = patch.hunks if patch else ()
    texts, position = [], low
    for hunk in hunks:
        lines = [line for line in hunk.lines if low <= line.new <= high]
        if len(lines) > 8 * _AROUND and finding.side == "base":
            lines = [line for line in lines if abs(line.old - finding.line) <= 2 * _AROUND]
        if lines:
            texts += [
                numbered(sides.head[position - 1 : max(lines[0].new - 1, 0)], position),
                patch_lines(lines),
            ]
            position = max(lines[-1].new + (lines[-1].kind != "-"), 1)
    texts.append(numbered(sides.head[position - 1 : high], position))
    return "\n".join(text for text in texts if text) or "The file cannot be shown."
