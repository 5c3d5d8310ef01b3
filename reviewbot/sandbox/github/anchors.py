"""Which places GitHub accepts for a comment on the diff, and how a push moves them."""

from dataclasses import dataclass

from reviewbot.sandbox.forge.diffs import FileDiff, Line
from reviewbot.sandbox.forge.origin import Repository
from reviewbot.sandbox.forge.state import Json

MAX_FILES = 3_000
FIELDS = ("path", "line", "side", "start_line", "start_side")


class BadAnchor(Exception):
    """The reason why a comment cannot stand where it was asked for."""


@dataclass(frozen=True)
class End:
    line: Line
    side: str

    @property
    def number(self) -> int:
        return self.line.old if self.side == "LEFT" else self.line.new


@dataclass(frozen=True)
class Anchor:
    """A comment on the whole file has no `end`, and one on a single line no `start`."""

    base: str
    commit: str
    file: FileDiff
    end: End | None = None
    start: End | None = None

    @property
    def position(self) -> Json:
        """In the keys of a GitLab position, by which tests read threads on either stand-in."""
        old, new = self.end.line.pair if self.end else (None, None)
        return {
            "position_type": "text" if self.end else "file",
            "base_sha": self.base,
            "head_sha": self.commit,
            "old_path": self.file.old_path,
            "new_path": self.file.new_path,
            "old_line": old,
            "new_line": new,
            "start_line": self.start.number if self.start else None,
        }

    @property
    def offset(self) -> int:
        """GitHub's `position`: how many lines of the patch it is below the first hunk header."""
        return self.file.lines.index(self.end.line) + self.end.line.hunk if self.end else 1

    @property
    def diff_hunk(self) -> str:
        """The hunk, from its header down to the line."""
        if self.end is None:
            return ""
        lines = [text for text in self.file.hunks.decode(errors="replace").split("\n") if text[:1] != "\\"]
        header = max(index for index in range(self.offset) if lines[index].startswith("@@"))
        return "\n".join(lines[header : self.offset + 1])


def place(repository: Repository, base: str, commit: str, sent: Json) -> Anchor:
    files = repository.diff(base, commit)[:MAX_FILES]
    file = next((file for file in files if file.new_path == sent.get("path")), None)
    if file is None:
        raise BadAnchor("Path could not be resolved")
    if sent.get("subject_type") == "file":
        if sent.get("line") is not None:
            raise BadAnchor("A comment on a file cannot have a line")
        return Anchor(base, commit, file)
    if file.too_large:
        raise BadAnchor(f"Diff entry {file.new_path} diff is too large")
    end = _find(file, sent.get("line"), sent.get("side") or "RIGHT")
    if sent.get("start_line") is None:
        return Anchor(base, commit, file, end)
    start = _find(file, sent["start_line"], sent.get("start_side") or "RIGHT")
    if start.line.hunk != end.line.hunk:
        raise BadAnchor("Pull request review thread start line must be part of the same hunk as the line.")
    if file.lines.index(start.line) >= file.lines.index(end.line):
        raise BadAnchor("Pull request review thread start line must precede the end line.")
    return Anchor(base, commit, file, end, start)


def _find(file: FileDiff, number: object, side: object) -> End:
    if side not in ("LEFT", "RIGHT"):
        raise BadAnchor("Side must be LEFT or RIGHT")
    for line in file.lines:
        if type(number) is int and line.pair[side == "RIGHT"] == number:
            return End(line, str(side))
    raise BadAnchor("Line could not be resolved")


def trace(repository: Repository, anchor: Anchor, base: str, commit: str) -> Anchor | None:
    """The same place in a newer version of the diff, or None if the thread is outdated."""
    path = anchor.file.new_path
    steps = {
        "LEFT": _step(repository, anchor.base, base, anchor.file.old_path),
        "RIGHT": _step(repository, anchor.commit, commit, path),
    }
    sent: Json = {"path": path, "subject_type": "line" if anchor.end else "file"}
    if anchor.end:
        first, last = (anchor.file.lines.index(end.line) for end in (anchor.start or anchor.end, anchor.end))
        step = steps[anchor.end.side]
        numbers = [line.pair[anchor.end.side == "RIGHT"] for line in anchor.file.lines[first : last + 1]]
        if step and any(number and step.new_number(number) is None for number in numbers):
            return None
    for prefix, end in (("", anchor.end), ("start_", anchor.start)):
        if end:
            step = steps[end.side]
            sent |= {
                f"{prefix}line": step.new_number(end.number) if step else end.number,
                f"{prefix}side": end.side,
            }
    try:
        return place(repository, base, commit, sent)
    except BadAnchor:
        return None


def _step(repository: Repository, old: str, new: str, path: str) -> FileDiff | None:
    return next((file for file in repository.diff(old, new) if file.old_path == path), None)
