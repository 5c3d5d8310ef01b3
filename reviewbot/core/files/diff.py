"""A file's patch, and how lines of the old file map to lines of the new one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, islice
from operator import attrgetter
from typing import Literal, NamedTuple

from reviewbot.core.files.text import UTF_16

Kind = Literal["+", "-", " "]
Side = Literal["head", "base"]
FileStatus = Literal["added", "deleted", "modified", "renamed"]


class Line(NamedTuple):
    """An added line's `old` is the next old line, and a removed line's `new` is the next new line."""

    kind: Kind
    old: int
    new: int
    text: str
    # What the text cannot show, in our own words.
    marks: str = ""


class Hunk(NamedTuple):
    heading: str
    lines: tuple[Line, ...]


class Digest(NamedTuple):
    """A short, faithful view of a file's change, which is sent in place of its patch."""

    # What a reader would call it, such as "lock file".
    kind: str
    # What changed, in words. It may hold the file's own text, and is sent quoted and masked.
    note: str
    # The real lines that are shown as well, with their numbers in the file.
    hunks: tuple[Hunk, ...] = ()
    # Changed lines that are left out, but count towards the tier and the gates of reviewers.
    unshown: tuple[Line, ...] = ()
    # Whether the note of another file covers this one, which then needs no heading.
    grouped: bool = False
    # False where any short view could miss an edit that matters. The file then stays unread.
    faithful: bool = True


@dataclass(frozen=True)
class FilePatch:
    path: str
    old_path: str
    status: FileStatus
    old_blob: str
    new_blob: str
    old_mode: str
    new_mode: str
    binary: bool = False
    too_large: bool = False
    hunks: tuple[Hunk, ...] = ()
    # If set, `hunks` are only those of the digest.
    digest: Digest | None = None
    # What the old and the new lines were decoded from.
    encodings: tuple[str, str] = ("utf-8", "utf-8")

    def digested(self, digest: Digest) -> "FilePatch":
        return replace(self, digest=digest, hunks=digest.hunks, too_large=False)

    def with_lines(self, lines: Iterable[Line]) -> "FilePatch":
        """With these in place of its own lines, one for one."""
        rest = iter(lines)
        hunks = (hunk._replace(lines=tuple(islice(rest, len(hunk.lines)))) for hunk in self.hunks)
        return replace(self, hunks=tuple(hunks))

    @cached_property
    def added(self) -> int:
        return sum(line.kind == "+" for line in self._lines())

    @cached_property
    def removed(self) -> int:
        return sum(line.kind == "-" for line in self._lines())

    @cached_property
    def changed(self) -> int:
        return self.added + self.removed + (len(self.digest.unshown) if self.digest else 0)

    @property
    def grouped(self) -> bool:
        return bool(self.digest and self.digest.grouped)

    @cached_property
    def size(self) -> int:
        """Bytes of hunk text, with each line's sign and newline, and of a digest's note."""
        note = len(self.digest.note.encode()) if self.digest else 0
        return note + sum(len(line.text.encode()) + 2 for line in self._lines())

    def position(self, side: Side, line: int) -> tuple[int | None, int | None] | None:
        """The old and the new number of a line of one side, or None if it takes no comment."""
        if not self.hunks or line < 1:
            return None
        if any(encoding in UTF_16 for encoding in self.encodings):
            return None, None  # git sees no lines here, so the comment goes on the whole file.
        found = self._locate(side, line)
        if found.kind == " " and self.status in ("added", "deleted"):
            return None
        return (None if found.kind == "+" else found.old, None if found.kind == "-" else found.new)

    def hunk_around(self, side: Side, line: int) -> tuple[int, int] | None:
        """The first and the last new line of the hunk that shows a line of one side. None if no hunk does."""
        return self._hunk_of.get(self._locate(side, line))

    def follow(self, old_line: int) -> int:
        """Where an old line is in the new file, or the nearest new line if it was removed."""
        found = self._locate("base", old_line)
        if found.kind == "-":
            end = self.hunks[-1].lines[-1]
            if end.kind == "-" and end.new == found.new:  # Nothing comes after it.
                return max(1, found.new - 1)
        return max(1, found.new)

    def touches(self, first: int, last: int) -> bool:
        """Whether these old lines changed, or gained lines among or directly beside them."""
        if not self.hunks:
            return self.old_blob != self.new_blob  # A change that we did not read may be anywhere.
        return any(start <= last and end > first for start, end in self._edits)

    def _lines(self) -> Iterator[Line]:
        return (line for hunk in self.hunks for line in hunk.lines)

    @cached_property
    def _edits(self) -> list[tuple[int, int]]:
        """The first old line that each run of changed lines touches, and the first after that."""
        edits = []
        for unchanged, group in groupby(self._lines(), lambda line: line.kind == " "):
            if unchanged:
                continue
            edit = list(group)
            removed = sum(line.kind == "-" for line in edit)
            reach = 1 if len(edit) - removed > removed else 0
            edits.append((edit[0].old - reach, edit[0].old + removed + reach))
        return edits

    @cached_property
    def _hunk_of(self) -> dict[Line, tuple[int, int]]:
        spans: dict[Line, tuple[int, int]] = {}
        for hunk in self.hunks:
            numbers = [each.new for each in hunk.lines if each.kind != "-"] or [0]
            spans |= dict.fromkeys(hunk.lines, (numbers[0], numbers[-1]))
        return spans

    @cached_property
    def _shifts(self) -> tuple[list[Line], list[int]]:
        """All lines, and by how many the file has grown before each and after the last."""
        lines = list(self._lines())
        return lines, list(accumulate(((each.kind == "+") - (each.kind == "-") for each in lines), initial=0))

    def _locate(self, side: Side, number: int) -> Line:
        """The patch's line with that number; outside the hunks, an unchanged line without its text."""
        absent = "-" if side == "head" else "+"
        number_of = attrgetter("new" if side == "head" else "old")
        lines, shifts = self._shifts
        # Lines that this side lacks share the number of the next, so the one that it has comes last.
        passed = bisect_right(lines, number, key=number_of)
        if passed and number_of(line := lines[passed - 1]) == number and line.kind != absent:
            return line
        if side == "head":
            return Line(" ", number - shifts[passed], number, "")
        return Line(" ", number, number + shifts[passed], "")
