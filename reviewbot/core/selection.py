"""Which changed files reviewers get to read."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from reviewbot.core import limits, paths
from reviewbot.core.config import ReviewConfig
from reviewbot.core.diff import FilePatch
from reviewbot.core.findings import BY_CODE, Finding, key_for
from reviewbot.core.state import Skipped

OPENING_BYTES = 8_000
_MARKED = re.compile(
    rb"(?im)^\s*(?://|#|/?\*|<!--|--|;).{0,80}?"
    rb"(?:@generated\b|\b(?:auto-?)?generated\b.{0,200}\bdo not (?:edit|modify))"
)
_MINIFIABLE = (".js", ".mjs", ".css", ".svg")
_MINIFIED_LINE = 2_000


class Privacy:
    """Says whether a path may never be shown to a model."""

    def __init__(self, never_send: Sequence[str], hidden: Collection[str] = ()) -> None:
        self.never_send = list(never_send)
        self._never_send = paths.Globs(never_send)
        self._hidden = frozenset(hidden)

    def __call__(self, path: str) -> bool:
        return path in self._hidden or paths.is_secret_file(path) or self._never_send(path)


class Filters:
    """The rules that go by a file's name."""

    def __init__(
        self, config: ReviewConfig, attributes: Callable[[str], str | None], required: Callable[[str], bool]
    ) -> None:
        """`required` names the paths that the repository's own `exclude` and attributes cannot leave out."""
        self._required = required
        self._excluded = paths.Globs(config.exclude)
        self._sensitive = paths.Globs(config.sensitive)
        self._attributes = attributes

    def sensitive(self, file: FilePatch) -> bool:
        return any(paths.is_sensitive(path) or self._sensitive(path) for path in {file.path, file.old_path})

    def exempt(self, file: FilePatch) -> bool:
        return self.sensitive(file) or paths.is_migration(file.path)

    def reason(self, file: FilePatch) -> str | None:
        # Both names must qualify, or moving a file into vendor/ would hide the edits made on the way.
        reason = self._by_name(file.old_path) and self._by_name(file.path)
        return reason if reason and not self.exempt(file) else None

    def _by_name(self, path: str) -> str | None:
        rules = (
            (paths.is_lock_file, "lock file"),
            (paths.is_vendored, "vendored"),
            (paths.is_minified, "minified"),
            (paths.is_generated, "generated"),
        )
        return next((reason for applies, reason in rules if applies(path)), None) or self._by_choice(path)

    def _by_choice(self, path: str) -> str | None:
        reason = "excluded by configuration" if self._excluded(path) else self._attributes(path)
        return reason if reason and not self._required(path) else None


@dataclass
class Selection:
    files: list[FilePatch] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # Files that git calls binary, but that must be read all the same.
    disguised: list[FilePatch] = field(default_factory=list)


def select(
    files: Sequence[FilePatch], filters: Filters, private: Privacy, openings: Mapping[str, bytes]
) -> Selection:
    """`openings` holds the first bytes of blobs, by id."""
    selection = Selection()
    for file in files:
        versions = [openings.get(blob, b"") for blob in (file.old_blob, file.new_blob) if blob]
        if private(file.path) or private(file.old_path):
            reason = "secret file" if _is_secret(file) else "never sent to a model"
            selection.skipped.append(Skipped(path=file.path, reason=reason, kind="withheld"))
        elif filtered := filters.reason(file) or _by_content(file, versions, filters):
            selection.skipped.append(Skipped(path=file.path, reason=filtered))
        elif file.binary and not _should_be_text(file, versions):
            kind = "withheld" if filters.exempt(file) and not paths.is_test(file.path) else "filtered"
            selection.skipped.append(Skipped(path=file.path, reason="binary", kind=kind))
        elif unread := past_limit(file):
            selection.skipped.append(unread)
        else:
            (selection.disguised if file.binary else selection.files).append(file)
    return selection


def past_limit(file: FilePatch) -> Skipped | None:
    if file.too_large:
        return Skipped(path=file.path, reason="too large to read", kind="unread")
    if any(len(line.text) > limits.LINE_CHARS for hunk in file.hunks for line in hunk.lines):
        reason = f"has a line of over {limits.LINE_CHARS:,} characters"
        return Skipped(path=file.path, reason=reason, kind="unread")
    return None


def _by_content(file: FilePatch, versions: list[bytes], filters: Filters) -> str | None:
    """A trait counts only if the file had it before the change too."""
    if all(_MARKED.search(b"\n".join(text.split(b"\n", 20)[:20])[:2_000]) for text in versions):
        reason = "generated"
    elif file.path.endswith(_MINIFIABLE) and all(_is_minified(text) for text in versions):
        reason = "minified"
    else:
        return None
    return None if filters.exempt(file) else reason


def _is_minified(opening: bytes) -> bool:
    return max(map(len, opening.split(b"\n"))) > _MINIFIED_LINE and opening.count(b"\n") < 10


def _should_be_text(file: FilePatch, versions: list[bytes]) -> bool:
    """One NUL byte makes git call a file binary, which must not hide source code."""
    was_text = bool(file.old_blob and versions[0]) and b"\0" not in versions[0]
    return paths.is_code(file.path) or was_text or (file.new_mode == "100755" and versions[-1][:2] == b"#!")


def _is_secret(file: FilePatch) -> bool:
    return paths.is_secret_file(file.path) or paths.is_secret_file(file.old_path)


def secret_file_warnings(files: Sequence[FilePatch]) -> list[Finding]:
    return [
        Finding(
            key=key_for(file.path, "secret file"),
            reviewer=BY_CODE,
            severity="warning",
            title="A file that usually holds secrets is added",
            explanation="By its name this file holds credentials, so no model was shown it. If they are "
            "real, take the file out of the branch's history and rotate them.",
            path=file.path,
            line=1,
            side="none",
        )
        for file in files
        if paths.is_secret_file(file.path)
        and (file.status == "added" or not paths.is_secret_file(file.old_path))
    ]
