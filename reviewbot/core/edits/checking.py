"""Finds a model's edits in the head's files. Each refusal tells the model what to send instead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reviewbot.core import limits
from reviewbot.core.files.line_endings import Change, as_stored, stored_lines
from reviewbot.core.files.text import INVALID_BYTE, UTF_8, decode
from reviewbot.core.findings.edits import is_writable
from reviewbot.core.findings.submissions import Replacement
from reviewbot.core.quoting import shown, text_lines

_EDIT_CHARS = 12_000


@dataclass(frozen=True)
class EditedFile:
    path: str
    # As they are stored, with their line ends.
    stored: list[str]
    # As a model sees them: masked, marked, and without line ends.
    seen: list[str]
    changes: list[Change]

    def written(self, change: Change) -> list[str]:
        return as_stored(change, self.stored)

    def is_as_seen(self, start: int, end: int) -> bool:
        """If not, these lines hold a credential, or something that a note would lose."""
        return [line.removesuffix("\n") for line in self.stored[start:end]] == self.seen[start:end]


def check(edits: Sequence[Replacement], contents: Mapping[str, bytes]) -> list[EditedFile]:
    """`contents` has those of the head's regular files that a model may read. Raises ValueError."""
    if sum(len(edit.old) + len(edit.new) for edit in edits) > _EDIT_CHARS:
        raise ValueError(f"The edits hold more than {_EDIT_CHARS} characters. Send a smaller fix.")
    files = []
    for path in dict.fromkeys(edit.path for edit in edits):
        try:
            files.append(_edited(path, contents.get(path), [edit for edit in edits if edit.path == path]))
        except ValueError as error:
            raise ValueError(f"In {shown(path)}: {error} Correct the edits, or leave them out.") from error
    return files


def _edited(path: str, content: bytes | None, edits: Sequence[Replacement]) -> EditedFile:
    if content is None or "\\" in path or not path.isprintable():
        raise ValueError("only a regular file that you can read may be edited, by its path from the root.")
    text, encoding = decode(content)
    if (
        len(content) >= limits.FILE_BYTES
        or encoding not in UTF_8
        or INVALID_BYTE.search(text)
        or "\0" in text
    ):
        raise ValueError("the file is too large, or is not UTF-8 text.")
    stored = stored_lines(content.decode())
    seen = text_lines(text)
    changes = sorted(_change(edit, seen) for edit in edits)
    if any(one.end > other.start for one, other in pairwise(changes)):
        raise ValueError("two edits overlap.")
    file = EditedFile(path, stored, seen, changes)
    if any(file.written(change) == stored[change.start : change.end] for change in changes):
        raise ValueError("an edit changes nothing.")
    return file


def _change(edit: Replacement, seen: list[str]) -> Change:
    """Matched with what the model saw, so that the answer cannot confirm a guess at a masked value."""
    old, new = _lines(edit.old), _lines(edit.new)
    starts = [at for at, line in enumerate(seen) if old[:1] == [line] and seen[at : at + len(old)] == old]
    if not starts:
        raise ValueError("`old` is not in the head. Give whole lines, exactly, with their indentation.")
    if len(starts) > 1:
        raise ValueError(f"`old` is in {len(starts)} places. Add neighbouring lines until it is in one.")
    if old == new:
        raise ValueError("an edit changes nothing.")
    start = starts[0]
    # Lines that only say where the edit is are left alone. One stays, for an insertion to stand on.
    while len(old) > 1 and old[:1] == new[:1]:
        start, old, new = start + 1, old[1:], new[1:]
    while len(old) > 1 and old[-1:] == new[-1:]:
        old, new = old[:-1], new[:-1]
    if not all(map(is_writable, new)):
        raise ValueError("`new` holds a credential, a masked value, a ⟦⟧ mark or an invisible character.")
    return Change(start, start + len(old), new)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
