"""Narrows a local review to the paths that its user chose."""

from collections.abc import Collection, Sequence

from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.globs import Globs


def within(
    patterns: Sequence[str], files: Sequence[FilePatch], also: Collection[str] = ()
) -> list[FilePatch]:
    """The files that match under either name, or are among `also`. With no pattern, all of them."""
    if not patterns:
        return list(files)
    matches = Globs(patterns)
    return [file for file in files if file.path in also or matches(file.path) or matches(file.old_path)]
