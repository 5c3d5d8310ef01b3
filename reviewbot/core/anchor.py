"""Finds the code that a finding quotes, since a model's line numbers cannot be trusted."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from reviewbot.core import limits
from reviewbot.core.diff import FilePatch
from reviewbot.core.findings import Finding, Position, key_for, squeeze
from reviewbot.core.secrets import MASK
from reviewbot.core.submissions import Reported

_PATCH_MARKS = re.compile(r"(?m)^[ \t]*(?:\d+[-+ ]?|[-+])")
_MOST_MATCHES = 1_000
_ONE_CLICK_LINES = 100


@dataclass(frozen=True)
class Sides:
    """A file before and after the change, as reviewers see it."""

    path: str
    head: Sequence[str]
    base: Sequence[str]
    patch: FilePatch | None


def locate(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each place that holds the quote, white space aside."""
    squeezed = [squeeze(line) for line in lines]
    text, ends = "".join(squeezed), list(accumulate(map(len, squeezed)))
    for needle in (squeeze(quote), squeeze(_PATCH_MARKS.sub("", quote))):
        spans: dict[tuple[int, int], None] = {}
        at = text.find(needle) if needle else -1
        while at >= 0 and len(spans) < _MOST_MATCHES:
            first, last = bisect_right(ends, at), bisect_right(ends, at + len(needle) - 1)
            spans[first + 1, last + 1] = None
            at = text.find(needle, ends[first])
        if spans:
            return list(spans)
    return []


def nearest(spans: Sequence[tuple[int, int]], line: int) -> tuple[int, int]:
    return min(spans, key=lambda span: _distance(span, line))


def _distance(span: tuple[int, int], line: int) -> int:
    return max(span[0] - line, line - span[1], 0)


def anchor(reported: Reported, reviewer: str, sides: Sides) -> Finding:
    finding = Finding(
        key=key_for(sides.path, reported.quote, reported.line),
        reviewer=reviewer,
        severity=reported.severity,
        title=limits.clip(" ".join(reported.title.split()), limits.TITLE_CHARS),
        explanation=limits.clip(reported.explanation.strip(), limits.FINDING_CHARS),
        path=sides.path,
        line=(line := min(max(reported.line, 1), 10**9)),
        side="none",
        first=line,
        last=line,
        suggestion=reported.suggestion.strip("\r\n")
        if len(reported.suggestion) < limits.FINDING_CHARS
        else "",
    )
    in_head, in_base = locate(reported.quote, sides.head), locate(reported.quote, sides.base)
    if in_head and not _means_removed_code(line, in_head, in_base, sides.patch):
        return _with_fix(_placed(finding, in_head, sides, head=True), reported.quote)
    if in_base:
        return _placed(finding, in_base, sides, head=False)
    return finding


def _means_removed_code(
    line: int, in_head: list[tuple[int, int]], in_base: list[tuple[int, int]], patch: FilePatch | None
) -> bool:
    """A removed guard often has a twin elsewhere in the head; the line number tells them apart."""
    if not (in_base and patch) or _distance(nearest(in_head, line), line) == 0:
        return False
    return _distance(nearest(in_base, line), line) == 0 and patch.position("base", line) == (line, None)


def _placed(finding: Finding, spans: list[tuple[int, int]], sides: Sides, *, head: bool) -> Finding:
    first, last = span = nearest(spans, finding.line)
    line = finding.line if first <= finding.line <= last else first
    code = "\n".join((sides.head if head else sides.base)[first - 1 : last])
    position = None
    if sides.patch and (pair := sides.patch.position("head" if head else "base", line)):
        position = Position(
            old_path=sides.patch.old_path, new_path=sides.path, old_line=pair[0], new_line=pair[1]
        )
    if sides.patch and not head:
        first, last = sides.patch.follow(first), sides.patch.follow(last)
    return finding.changed(
        key=key_for(sides.path, code, spans.index(span)),
        side="head" if head else "base",
        line=line,
        first=first,
        last=last,
        code=code[: limits.FINDING_CHARS],
        position=position,
    )


def _with_fix(finding: Finding, quote: str) -> Finding:
    """Turns the suggestion into an exact replacement of whole lines, where that can be done safely."""
    code, fix, quote = finding.code, finding.suggestion, quote.strip("\r\n")
    if not fix.strip() or (squeeze(fix) == squeeze(code) and fix.strip() == code.strip()):
        return finding.changed(suggestion="")
    if squeeze(quote) == squeeze(code):
        fix = _reindented(fix, quote, code)
    elif code.count(quote.strip()) == 1 and "\n" not in fix:
        start, _, end = code.partition(quote.strip())
        # The fix may be for the quoted piece alone, or for its whole line.
        whole = fix.strip().startswith(start.strip()) and fix.strip().endswith(end.strip())
        fix = _indent(code) + fix.strip() if whole else start + fix.strip() + end
    else:
        return finding
    exact = MASK not in code + fix and "\ufffd" not in code and len(code) < limits.FINDING_CHARS
    fits = finding.last - finding.first < _ONE_CLICK_LINES and not finding.path.endswith(".ipynb")
    return finding.changed(suggestion=fix, one_click=exact and fits and fix != code)


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _reindented(fix: str, quote: str, code: str) -> str:
    """Gives back the indentation that the model left off."""
    wanted, given = _indent(code), _indent(quote)
    if _indent(fix) == wanted or (given == wanted and _indent(fix)):
        return fix
    first, *rest = fix.split("\n")
    # A model often trims only the start of the text, and leaves the later lines where they belong.
    if rest and all(line.startswith(wanted) for line in rest if line.strip()):
        quoted, actual = quote.split("\n")[1:], code.split("\n")[1:]
        if quoted == actual and (quoted or _indent(rest[-1]) == wanted or not first.rstrip().endswith(":")):
            return "\n".join((wanted + first.lstrip(), *rest))
    own = _indent(fix)
    return "\n".join(wanted + line.removeprefix(own) if line.strip() else line for line in (first, *rest))
