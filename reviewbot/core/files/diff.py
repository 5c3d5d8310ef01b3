"""A file's patch, and how lines of the old file map to lines of the new one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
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
        found = self._locate(side, line)
        for hunk in self.hunks:
            if found in hunk.lines:
                numbers = [each.new for each in hunk.lines if each.kind != "-"] or [0]
                return numbers[0], numbers[-1]
        return None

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
        for unchanged, group in groupby(self._lines(), lambda line: line.kind == " "):
            if unchanged:
                continue
            edit = list(group)
            removed = sum(line.kind == "-" for line in edit)
            reach = 1 if len(edit) - removed > removed else 0
            if edit[0].old <= last + reach and edit[0].old + removed > first - reach:
                return True
        return False

    def _lines(self) -> Iterator[Line]:
        return (line for hunk in self.hunks for line in hunk.lines)

    def _locate(self, side: Side, number: int) -> Line:
        """The patch's line with that number; outside the hunks, an unchanged line without its text."""
        absent = "-" if side == "head" else "+"
        shift = 0
        for line in self._lines():
            here = line.new if side == "head" else line.old
            if here > number:
                break
            if here == number and line.kind != absent:
                return line
            shift += (line.kind == "+") - (line.kind == "-")
        if side == "head":
            return Line(" ", number - shift, number, "")
        return Line(" ", number, number + shift, "")
