"""Path patterns in gitignore syntax.

pathspec turns each into a regular expression. Repositories write the patterns, so RE2 runs them: it takes
linear time, where `re` can take years.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import re2
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_OPTIONS = re2.Options()
_OPTIONS.dot_nl = True  # A name may hold a line break.
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 1 << 20
# A pattern such as `*.snap` or `gen/*.pb.go`.
_ENDING = re.compile(r"(?!!)(?:.*/)?[^/*]*+\*++[^/.]*+\.[^/]++")
# The plainly named folders at the start of a pattern such as `/billing/api/**/*.py`.
_FOLDERS = re.compile(r"!?/((?:\w[\w.-]*+/)*+)")


class _Pattern(GitIgnoreSpecPattern):
    """Each folder's settings add patterns, so one spares RE2 the paths outside its folder."""

    def __init__(self, pattern: str, *, folders: bool) -> None:
        super().__init__(_compile(pattern, folders), not pattern.startswith("!"))
        self._start = found[1] if (found := _FOLDERS.match(pattern)) else ""

    def match_file(self, file: Any) -> Any:
        return super().match_file(file) if file.startswith(self._start) else None


class Globs:
    """Says whether a path, or a folder above it, matches. Raises ValueError for a bad pattern."""

    def __init__(self, patterns: Iterable[str], *, endings_match_folders: bool = True) -> None:
        compiled = [
            _Pattern(pattern, folders=endings_match_folders or not _ENDING.fullmatch(pattern))
            for pattern in patterns
            if pattern.strip() and not pattern.startswith("#")
        ]
        # pathspec's own RE2 backend takes no options, so it misses paths with a line break.
        self._spec = GitIgnoreSpec(compiled, backend="simple")

    def __call__(self, path: str) -> bool:
        return bool(self._spec.patterns) and self._spec.match_file(_encodable(path))

    def negates(self, path: str) -> bool:
        """Whether the pattern that decides for the path is a `!` pattern."""
        return bool(self._spec.patterns) and self._spec.check_file(_encodable(path)).include is False


def file_matcher(pattern: str) -> Callable[[str], bool]:
    """For a pattern whose match of a folder does not reach the files in it."""
    regex = _compile(pattern)
    # pathspec's only group is the slash after a matched folder, and no file's path ends in one.
    match = regex.fullmatch if regex.groups else regex.search
    return lambda path: match(_encodable(path).encode()) is not None


def _compile(pattern: str, folders: bool = True) -> Any:
    problem = f"{pattern!r} is not a valid pattern: use gitignore syntax, such as 'docs/**/*.md'"
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
        if regex is None:
            raise ValueError(problem)
        if not folders:
            regex = regex.replace("(?P<ps_d>/)|", "")
        # pathspec knows no classes such as [:digit:], so RE2 must not read one either.
        return re2.compile(regex.replace("[:", r"[\:"), _OPTIONS)
    except (ValueError, re2.error) as error:
        raise ValueError(problem) from error


def _encodable(path: str) -> str:
    """RE2 reads UTF-8, which cannot hold half of a surrogate pair."""
    return path.encode(errors="backslashreplace").decode()


def literal_pattern(path: str) -> str:
    return "/" + re.sub(r"[][*?\\]", r"\\\g<0>", path)


def patterns_in(folder: str, patterns: Iterable[str]) -> list[str]:
    """Patterns that were written in a folder, as patterns from the root."""
    moved = []
    for pattern in patterns:
        if pattern.strip() and not pattern.startswith("#"):
            body = pattern.removeprefix("!")
            any_depth = "" if "/" in body.rstrip().removesuffix("/") or body == "**" else "**/"
            sign = "!" if pattern.startswith("!") else ""
            moved.append(f"{sign}{literal_pattern(folder)}{any_depth}{body.removeprefix('/')}")
    # A list of paths may not be empty, and a comment matches nothing.
    return moved or list(patterns)
