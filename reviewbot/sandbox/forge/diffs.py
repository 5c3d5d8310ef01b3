"""Git's diff output as numbered lines. It shares no code with the reviewer's parser, which it checks."""

import os
import re
from dataclasses import dataclass, field

MAX_PATCH_BYTES = 200 * 1024
HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass(frozen=True)
class Line:
    """A diff line with both running counters, as in GitLab's line codes."""

    sign: str
    old: int
    new: int
    hunk: int = 0

    @property
    def pair(self) -> tuple[int | None, int | None]:
        return (None if self.sign == "+" else self.old, None if self.sign == "-" else self.new)


@dataclass
class FileDiff:
    status: str
    old_path: str
    new_path: str
    modes: tuple[str, str]
    blobs: tuple[str, str]
    lines: list[Line] = field(default_factory=list)
    hunks: bytes = b""

    @property
    def too_large(self) -> bool:
        return len(self.hunks) > MAX_PATCH_BYTES

    @property
    def has_commentable_lines(self) -> bool:
        return bool(self.lines) and not self.too_large

    def new_number(self, old: int) -> int | None:
        """Where an old line went, or None if it was removed."""
        return _carry(old, [line.pair for line in self.lines])

    def old_number(self, new: int) -> int | None:
        """Where a new line came from, or None if it was added."""
        return _carry(new, [(line.pair[1], line.pair[0]) for line in self.lines])


def _carry(number: int, pairs: list[tuple[int | None, int | None]]) -> int | None:
    shift = 0
    for here, there in pairs:
        if here == number:
            return there
        if here is not None and here > number:
            break
        shift += (here is None) - (there is None)
    return number + shift


def parse_diff(output: bytes) -> list[FileDiff]:
    """Read `git diff-tree -z --raw --patch`: exact paths from the raw records, lines from the patches."""
    records, _, text = output.partition(b"\0\0")
    fields = iter(records.split(b"\0") if records else [])
    patches = iter((b"\n" + text).split(b"\ndiff --git ")[1:])
    files = []
    for record in fields:
        old_mode, new_mode, old_blob, new_blob, change = record.decode().lstrip(":").split()
        status = change[0]
        old_path = os.fsdecode(next(fields))
        new_path = os.fsdecode(next(fields)) if status == "R" else old_path
        file = FileDiff(status, old_path, new_path, (old_mode, new_mode), (old_blob, new_blob))
        # Git prints a change of type as a deletion and then an addition.
        for _ in range(2 if status == "T" else 1):
            _read_patch(file, next(patches))
        files.append(file)
    return files


def _read_patch(file: FileDiff, patch: bytes) -> None:
    hunks = patch[patch.find(b"\n@@ ") + 1 :] if b"\n@@ " in patch else b""
    if hunks:
        file.hunks += hunks.removesuffix(b"\n") + b"\n"
    old = new = hunk = 0
    for text in hunks.split(b"\n"):
        if header := HUNK_HEADER.match(text):
            old, new = int(header[1]), int(header[2])
            hunk += 1
        elif text[:1] in (b"+", b"-", b" "):
            sign = text[:1].decode()
            file.lines.append(Line(sign, old, new, hunk))
            old += sign != "+"
            new += sign != "-"
