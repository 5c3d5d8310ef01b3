"""Writes checked edits in git's two patch formats, and as a diff to read."""

import base64
import hashlib
import json
import string
import zlib
from collections.abc import Callable, Iterator

from reviewbot.core.edits.checking import EditedFile
from reviewbot.core.files.line_endings import Change

_CONTEXT = 3
# A line of a binary patch starts with a letter that says how many bytes it holds.
_LENGTHS = string.ascii_uppercase + string.ascii_lowercase
_MOST_INSERTED = 0x7F
_COPY = b"\xff"  # With all four bytes of the offset, and all three of the size.


def text_patch(file: EditedFile) -> str | None:
    """None if it would give a credential away, or needs what a note cannot hold."""
    if not all(file.is_as_seen(start, end) for start, end, _ in _hunks(file)):
        return None
    return _header(file.path) + _diff(file, file.stored, file.written)


def diff_to_read(file: EditedFile) -> str:
    return _diff(file, _ended(file.seen), lambda change: _ended(change.lines))


def binary_patch(file: EditedFile, hash_name: str) -> str:
    """It holds only the new lines and where to copy the rest from, and fits no other version of the file."""
    before = _bytes(file.stored)
    after = steps = b""
    done = 0
    for change in [*file.changes, None]:
        offset = len(_bytes(file.stored[:done]))
        if kept := _bytes(file.stored[done : change.start if change else None]):
            steps += _COPY + offset.to_bytes(4, "little") + len(kept).to_bytes(3, "little")
        added = _bytes(file.written(change)) if change else b""
        steps += b"".join(bytes([len(piece)]) + piece for piece in _pieces(added, _MOST_INSERTED))
        after += kept + added
        done = change.end if change else done
    # Git takes no delta without a step.
    kind, data = ("delta", _size(before) + _size(after) + steps) if after else ("literal", b"")
    lines = "".join(
        f"{_LENGTHS[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n"
        for piece in _pieces(zlib.compress(data), len(_LENGTHS))
    )
    old, new = (hashlib.new(hash_name, b"blob %d\0%s" % (len(each), each)) for each in (before, after))
    index = f"index {old.hexdigest()}..{new.hexdigest()}"
    return f"{_header(file.path)}{index}\nGIT binary patch\n{kind} {len(data)}\n{lines}\n"


def _name(side: str, path: str) -> str:
    name = f"{side}/{path}"
    return json.dumps(name, ensure_ascii=False) if " " in path or '"' in path else name


def _header(path: str) -> str:
    return f"diff --git {_name('a', path)} {_name('b', path)}\n"


def _hunks(file: EditedFile) -> list[tuple[int, int, list[Change]]]:
    hunks: list[tuple[int, int, list[Change]]] = []
    for change in file.changes:
        start = max(change.start - _CONTEXT, 0)
        earlier: list[Change] = []
        if hunks and start <= hunks[-1][1]:
            start, _, earlier = hunks.pop()
        hunks.append((start, min(change.end + _CONTEXT, len(file.stored)), [*earlier, change]))
    return hunks


def _diff(file: EditedFile, old: list[str], new_lines: Callable[[Change], list[str]]) -> str:
    text = f"--- {_name('a', file.path)}\n+++ {_name('b', file.path)}\n"
    shift = 0
    for start, end, changes in _hunks(file):
        body = ""
        done = start
        count = end - start
        for change in changes:
            added = new_lines(change)
            body += _signed(" ", old[done : change.start])
            body += _signed("-", old[change.start : change.end]) + _signed("+", added)
            count += len(added) - (change.end - change.start)
            done = change.end
        text += f"@@ -{start + 1},{end - start} +{start + shift + bool(count)},{count} @@\n"
        text += body + _signed(" ", old[done:end])
        shift += count - (end - start)
    return text


def _signed(sign: str, lines: list[str]) -> str:
    unended = "\n\\ No newline at end of file\n"
    return "".join(sign + line + ("" if line.endswith("\n") else unended) for line in lines)


def _ended(lines: list[str]) -> list[str]:
    return [f"{line}\n" for line in lines]


def _bytes(lines: list[str]) -> bytes:
    return "".join(lines).encode()


def _pieces(data: bytes, size: int) -> Iterator[bytes]:
    return (data[at : at + size] for at in range(0, len(data), size))


def _size(data: bytes) -> bytes:
    """Seven bits a byte, lowest first. The eighth says that more follow."""
    groups = [len(data) >> shift & 0x7F for shift in range(0, len(data).bit_length() or 1, 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])
