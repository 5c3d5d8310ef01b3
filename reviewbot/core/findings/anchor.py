"""Finds the code that a finding quotes, since a model's line numbers cannot be trusted."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from reviewbot.core import limits
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.json_text import unescaped
from reviewbot.core.files.paths import is_notebook
from reviewbot.core.files.visible import MARK_START, unmarked
from reviewbot.core.findings import fixes
from reviewbot.core.findings.finding import Finding, Position, key_for, without_spaces
from reviewbot.core.findings.submissions import Reported
from reviewbot.core.masking.secrets import MASK

_PATCH_MARKS = re.compile(r"(?m)^[ \t]*(?:\d+[-+ ]?|[-+])")
_WORD_PAIR = re.compile(r"\w\w", re.ASCII)
_MOST_MATCHES = 1_000
_ONE_CLICK_LINES = 100


class Locator:
    """Finds quotes in some lines, which it prepares only once."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        bare_lines = [without_spaces(line) for line in lines]
        self._text = "".join(bare_lines)
        self._ends = list(accumulate(map(len, bare_lines)))

    def locate(self, quote: str) -> list[tuple[int, int]]:
        """The first and last line of each place that holds the quote, white space aside."""
        # A quote may drop the marks that stand for invisible characters.
        return self._spans(quote) or self._unmarked._spans(unmarked(quote))

    def locate_in_notebook(self, quote: str) -> list[tuple[int, int]]:
        """A model sees plain source in the digest, and JSON when it reads the file."""
        return self._unescaped.locate(quote) or self.locate(quote)

    @cached_property
    def _unmarked(self) -> "Locator":
        return Locator([unmarked(line) for line in self._lines])

    @cached_property
    def _unescaped(self) -> "Locator":
        return Locator([unescaped(line) for line in self._lines])

    def _spans(self, quote: str) -> list[tuple[int, int]]:
        lines = self._lines
        text = self._text
        ends = self._ends
        for needle in (without_spaces(quote), without_spaces(_PATCH_MARKS.sub("", quote))):
            spans: dict[tuple[int, int], None] = {}
            at = text.find(needle) if needle else -1
            for _ in range(_MOST_MATCHES):
                if at < 0:
                    break
                end = at + len(needle)
                first = bisect_right(ends, at)
                last = bisect_right(ends, end - 1)
                if _in_word(lines[first], ends[first] - at) or _in_word(lines[last], ends[last] - end):
                    at = text.find(needle, at + 1)
                else:
                    spans[first + 1, last + 1] = None
                    at = text.find(needle, ends[first])
            if spans:
                return list(spans)
        return []


@dataclass(frozen=True)
class Sides:
    """A file before and after the change, as reviewers see it."""

    path: str
    head: Sequence[str]
    base: Sequence[str]
    patch: FilePatch | None
    # Lines of the head whose bytes differ from what is shown: masked, undecodable, or ending in CRLF.
    inexact: frozenset[int] = frozenset()
    # On a later push: the file as it was last reviewed, and the patch from there to the head.
    earlier: Sequence[str] = ()
    push: FilePatch | None = None
    # Those of `inexact` that differ by more than a line ending or a byte order mark.
    altered: frozenset[int] = frozenset()

    @cached_property
    def locators(self) -> tuple[Locator, Locator, Locator]:
        """For `head`, `base` and `earlier`."""
        return Locator(self.head), Locator(self.base), Locator(self.earlier)

    def is_new(self, finding: Finding) -> bool:
        """Whether the latest push changed the finding's lines."""
        lines = (line for hunk in self.push.hunks for line in hunk.lines) if self.push else ()
        kind = "+" if finding.side == "head" else "-"
        return any(
            line.kind == kind and finding.first <= line.new <= finding.last + (kind == "-") for line in lines
        )


def _in_word(line: str, after: int) -> bool:
    """Whether a cut with `after` visible characters behind it splits a word: `x = 1` is not in `max = 10`."""
    for piece in reversed(line.split()):
        if after < len(piece):
            return after > 0 and bool(_WORD_PAIR.match(piece, len(piece) - after - 1))
        after -= len(piece)
    return False


def nearest(spans: Sequence[tuple[int, int]], line: int) -> tuple[int, int]:
    return min(spans, key=lambda span: _distance(span, line))


def _distance(span: tuple[int, int], line: int) -> int:
    return max(span[0] - line, line - span[1], 0)


def anchor(reported: Reported, reviewer: str, sides: Sides) -> Finding:
    finding = Finding(
        key=key_for(sides.path, reported.quote + reported.title, reported.line),
        reviewer=reviewer,
        severity=reported.severity,
        defect=reported.defect and reported.severity == "suggestion",
        title=limits.clip(" ".join(reported.title.split()), limits.TITLE_CHARS),
        explanation=limits.clip(reported.explanation.strip(), limits.FINDING_CHARS),
        path=sides.path,
        line=(line := min(max(reported.line, 1), 10**9)),
        side="none",
        first=line,
        last=line,
        suggestion=fixes.tidy(reported.suggestion) if len(reported.suggestion) < limits.FINDING_CHARS else "",
    )
    find = Locator.locate_in_notebook if is_notebook(sides.path) else Locator.locate
    in_head, in_base, in_earlier = (find(locator, reported.quote) for locator in sides.locators)
    if in_base and (not in_head or _means_removed_code(line, in_head, in_base, sides.patch)):
        return _placed(finding, in_base, sides, head=False)
    if in_earlier and (not in_head or _means_removed_code(line, in_head, in_earlier, sides.push)):
        return _placed_in_earlier_version(finding, in_earlier, sides)
    if in_head:
        placed = _placed(finding, in_head, sides, head=True)
        # Among identical places, only the model's own line number says which one the fix is for.
        return _with_fix(placed, reported.quote, sides, certain=len(in_head) == 1 or placed.line == line)
    return finding


def _placed_in_earlier_version(finding: Finding, spans: list[tuple[int, int]], sides: Sides) -> Finding:
    """Such code is in neither side of the change's diff, so the comment goes where it was."""
    first, last = nearest(spans, finding.line)
    code = "\n".join(sides.earlier[first - 1 : last])
    line = max(min(sides.push.follow(first) if sides.push else first, len(sides.head)), 1)
    return finding.changed(
        key=key_for(sides.path, code + finding.title, spans.index((first, last))),
        side="earlier",
        line=line,
        first=line,
        last=line,
        code=code[: limits.FINDING_CHARS],
        position=Position.at(sides.patch, "head", line),
    )


def _means_removed_code(
    line: int, in_head: list[tuple[int, int]], in_base: list[tuple[int, int]], patch: FilePatch | None
) -> bool:
    """A removed guard often has a copy elsewhere in the head; the line number tells them apart."""
    if not (in_base and patch) or _distance(nearest(in_head, line), line) == 0:
        return False
    return _distance(nearest(in_base, line), line) == 0 and patch.position("base", line) == (line, None)


def _placed(finding: Finding, spans: list[tuple[int, int]], sides: Sides, *, head: bool) -> Finding:
    span = nearest(spans, finding.line)
    first, last = span
    line = finding.line if first <= finding.line <= last else first
    code = "\n".join((sides.head if head else sides.base)[first - 1 : last])
    if sides.patch and not head:
        first = sides.patch.follow(first)
        last = sides.patch.follow(last)
    return finding.changed(
        key=key_for(sides.path, code + finding.title, spans.index(span)),
        side="head" if head else "base",
        line=line,
        first=first,
        last=last,
        code=code[: limits.FINDING_CHARS],
        position=Position.at(sides.patch, "head" if head else "base", line),
    )


def _with_fix(finding: Finding, quote: str, sides: Sides, *, certain: bool) -> Finding:
    """A fix that might not apply cleanly stays plain code."""
    code = finding.code
    first = finding.first
    last = finding.last
    fix = fixes.unfenced(finding.suggestion, code)
    lines = fixes.replacement(fix, fixes.tidy(quote), code) if fix else None
    if lines is None:
        return finding.changed(suggestion="" if fix.strip() == code.strip() else fix)
    if lines == code:
        return finding.changed(suggestion="")
    span = range(first, last + 1)
    exact = (
        certain
        and MASK not in lines
        and MARK_START not in lines
        and sides.altered.isdisjoint(span)
        and len(code) < limits.FINDING_CHARS
        and last - first < _ONE_CLICK_LINES
        and not is_notebook(finding.path)
        and not fixes.repeats_neighbours(lines, sides.head, first, last)
    )
    return finding.changed(
        suggestion=lines, exact_fix=exact, one_click=exact and sides.inexact.isdisjoint(span)
    )
