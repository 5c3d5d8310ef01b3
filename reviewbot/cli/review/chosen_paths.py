"""Turns each `--path` into patterns from the repository's root."""

import os
from collections.abc import Sequence
from pathlib import Path

from reviewbot.core.change.path_filter import within
from reviewbot.core.errors import SetupError
from reviewbot.core.files.globs import literal_pattern
from reviewbot.git.local import LocalChange
from reviewbot.git.pathspecs import decode_path
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.earlier_versions import names_between


def chosen_patterns(paths: Sequence[str], local: LocalChange, cwd: Path) -> list[str]:
    """Each path must match a changed file, or a mistyped one would pass for reviewed."""
    if not paths:
        return []
    changed = names_between(Repository(local.git_dir), local.base, local.head)
    chosen = set()
    for path in paths:
        patterns = _patterns(path, local.top or cwd, cwd)
        try:
            matched = within(patterns, changed)
        except ValueError:
            raise SetupError(f"--path {path!r} is not a valid glob.") from None
        if not matched:
            raise SetupError(
                f"--path {path!r} matches no file of this change, so nothing was reviewed. "
                "Paths are relative to the current folder."
            )
        chosen.update(patterns)
    return sorted(chosen)


def _patterns(path: str, top: Path, cwd: Path) -> list[str]:
    place = Path(os.path.normpath(cwd / path))
    if not place.is_relative_to(top):
        place = place.resolve()
    if not (path and place.is_relative_to(top)):
        raise SetupError(f"--path {path!r} is not in this repository.")
    if place == top:
        return ["**"]
    name = _from_root(place, top)
    # A name such as `[id].ts` is no glob, if there is such a file.
    if os.path.lexists(place) or not any(sign in path for sign in "*?["):
        return [literal_pattern(name)]
    # The current folder's own name is never a glob.
    shared = Path(os.path.commonpath([cwd, place]))
    folder = "" if shared == top else literal_pattern(_from_root(shared, top))
    any_depth = "" if "/" in path else "**/"
    return [literal_pattern(name), f"{folder}/{any_depth}{_from_root(place, shared)}"]


def _from_root(place: Path, top: Path) -> str:
    return decode_path(bytes(place.relative_to(top)))
