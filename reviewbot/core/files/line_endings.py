"""Replaces whole lines, and keeps the line endings, a byte order mark and a missing final newline."""

from collections.abc import Sequence
from typing import NamedTuple

BOM = "\ufeff"


class Change(NamedTuple):
    """`lines` take the place of the slice from `start` to `end`."""

    start: int
    end: int
    lines: list[str]


def stored_lines(text: str) -> list[str]:
    """With their line endings."""
    *ended, rest = text.split("\n")
    return [f"{line}\n" for line in ended] + ([rest] if rest else [])


def as_stored(change: Change, stored: Sequence[str]) -> list[str]:
    """The new lines, which end as those that they replace do."""
    replaced = stored[change.start : change.end]
    ended = replaced[0] if replaced[0].endswith("\n") else stored[change.start - 1]
    lines = [line + (_ending(ended) or "\n") for line in change.lines[:-1]]
    lines += [line + _ending(replaced[-1]) for line in change.lines[-1:]]
    if lines and change.start == 0 and replaced[0].startswith(BOM):
        lines[0] = BOM + lines[0]
    return list(filter(None, lines))


def without_ending(line: str) -> str:
    return line.removesuffix(_ending(line))


def _ending(line: str) -> str:
    return next(ending for ending in ("\r\n", "\n", "") if line.endswith(ending))
