"""What a team's rules, and then our guesses, say of a path."""

from collections.abc import Callable
from typing import Literal

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.files import content, paths
from reviewbot.core.files.attributes import Attributes
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.globs import Globs, literal_pattern
from reviewbot.core.review_state import Skipped


class Filters:
    def __init__(
        self, config: ReviewConfig, attributes: Callable[[str], Attributes], required: Callable[[str], bool]
    ) -> None:
        """`required` names more paths that the repository's own `exclude` and attributes cannot waive."""
        self._required = required
        self._excluded = Globs(config.exclude)
        self._excluded_code = Globs(config.exclude, endings_match_folders=False)
        self._sensitive = Globs(config.sensitive)
        self._attributes = attributes

    def sensitive(self, file: FilePatch) -> bool:
        return any(paths.is_sensitive(path) or self._sensitive(path) for path in {file.path, file.old_path})

    def can_waive(self, path: str) -> bool:
        return not (self._guards(path) or self._required(path))

    def excludes(self, path: str) -> bool:
        """`*.snap` also matches a folder of that name, which an author could fill with code."""
        is_code = paths.is_code(path) or paths.is_tooling(path)
        return self._excluded(path) and (not is_code or self._excluded_code(path)) and self.can_waive(path)

    def guards(self, file: FilePatch) -> bool:
        return self._guards(file.path) or self._guards(file.old_path)

    def _guards(self, path: str) -> bool:
        return paths.is_review_rule(path) or paths.is_ci(path) or self._sensitive(path)

    def excludes_all_of(self, file: FilePatch) -> bool:
        return self.excludes(file.path) and self.excludes(file.old_path)

    def waiving_attribute(self, path: str) -> str:
        """Empty if there is none."""
        attributes = self._attributes(path)
        if not attributes.waive or self._excluded.negates(path) or not self.can_waive(path):
            return ""
        return (
            "marked generated in .gitattributes" if attributes.generated else "marked -diff in .gitattributes"
        )

    def guess(self, path: str, opening: bytes, longest_line: int) -> str | None:
        """Why a file may not be worth reading. A team's setting that it is their own code takes precedence."""
        attributes = self._attributes(path)
        ours = self._excluded.negates(path) or self._sensitive(path) or paths.is_ci(path)
        if ours or paths.is_migration(path):
            return None
        if paths.is_vendored(path) if attributes.vendored is None else attributes.vendored:
            return "vendored"
        if attributes.generated is False:
            return None
        if paths.is_minified(path) or content.looks_minified(path, opening, longest_line):
            return "minified"
        return "generated" if paths.is_generated(path) or content.says_generated(opening) else None

    def unread(
        self, file: FilePatch, reason: str, kind: Literal["filtered", "withheld", "unread"] = "filtered"
    ) -> Skipped:
        # One pattern cannot waive both names of a file that moved.
        waivable = self.can_waive(file.path) and (file.old_path == file.path or self.excludes(file.old_path))
        return Skipped(
            path=file.path,
            reason=reason,
            kind=kind,
            waiver=literal_pattern(file.path) if waivable else "",
        )

    def over_limit(self, file: FilePatch, reason: str) -> Skipped:
        """Only code that we meant to read leaves a review with no verdict."""
        path = file.path
        sample = paths.is_test_data(path) or path.endswith((".html", ".htm"))
        is_code = (paths.is_code(path) and not sample) or paths.is_tooling(path) or not self.can_waive(path)
        return self.unread(file, reason, "unread" if is_code else "filtered")
