"""A finding's fix as an edit that a program can make to a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewbot.core.files.line_endings import BOM, Change, as_stored, stored_lines, without_ending
from reviewbot.core.files.visible import visible
from reviewbot.core.findings.finding import Finding
from reviewbot.core.masking.secrets import MASK


class NotApplied(Exception):
    """Its text says why."""


@dataclass(frozen=True)
class Edit:
    path: str
    first: int
    # Whole lines, with LF between them and none at the end, whatever the file uses.
    old: str
    new: str

    @property
    def last(self) -> int:
        return self.first + self.old.count("\n")

    def after(self, made: Sequence["Edit"]) -> "Edit":
        """Moved to where its lines are once those edits are made. All count lines as the review did."""
        others = [edit for edit in made if edit.path == self.path]
        if any(edit.first <= self.last and self.first <= edit.last for edit in others):
            raise NotApplied("it overlaps a fix that was applied")
        growth = sum(edit.new.count("\n") - edit.old.count("\n") for edit in others if edit.last < self.first)
        return replace(self, first=self.first + growth)

    def applied_to(self, content: bytes) -> bytes:
        # Bytes that are not UTF-8 stay as they are.
        text = content.decode(errors="surrogateescape")
        rest = stored_lines(text.removeprefix(BOM))[self.first - 1 :]
        if not _start_with(rest, self.old):
            raise NotApplied("its lines are no longer the ones that were reviewed")
        # A fix that only adds lines below leaves the reviewed ones where they were.
        if len(self.new) > len(self.old) and _start_with(rest, self.new):
            raise NotApplied("the file has this fix already")
        lines = stored_lines(text)
        change = Change(self.first - 1, self.last, self.new.split("\n"))
        lines[change.start : change.end] = as_stored(change, lines)
        return "".join(lines).encode(errors="surrogateescape")


def edit_of(finding: Finding) -> Edit | None:
    """None unless the fix can be written as it stands."""
    new = finding.suggestion
    if not (finding.exact_fix and new and is_writable(new)) or finding.needs_check:
        return None
    return Edit(finding.path, finding.first, finding.code, new)


def is_writable(text: str) -> bool:
    """It holds neither our stand-ins for what a model may not or cannot see, nor what a diff would hide."""
    return MASK not in text and visible(text) == text


def _start_with(lines: Sequence[str], text: str) -> bool:
    wanted = text.split("\n")
    return [without_ending(line) for line in lines[: len(wanted)]] == wanted
