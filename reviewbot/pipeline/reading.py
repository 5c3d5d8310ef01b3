"""Reads the patches between two commits, and sorts them into reviewable and not."""

from collections.abc import Sequence

from reviewbot.core import limits
from reviewbot.core.diff import FilePatch
from reviewbot.core.errors import SetupError
from reviewbot.core.selection import OPENING_BYTES, Filters, Privacy, Selection, past_limit, select
from reviewbot.git.repository import Repository


def changed_files(repository: Repository, old: str, new: str) -> list[FilePatch]:
    files = repository.diff(old, new)
    if len(files) > limits.CHANGED_FILES:
        raise SetupError(
            f"The change has {len(files):,} files, and the limit is {limits.CHANGED_FILES:,}. "
            "Split it, or check its target branch."
        )
    return files


def secret_copies(repository: Repository, old: str, files: Sequence[FilePatch], private: Privacy) -> set[str]:
    """The new names of files that may never be sent."""
    hidden = {file.path for file in files if private(file.old_path)}
    added = {
        file.new_blob: file.path for file in files if file.status == "added" and (file.hunks or file.binary)
    }
    if added:
        known = repository.paths_of(old, added)
        hidden.update(file.path for file in files if any(map(private, known.get(file.new_blob, ()))))
    return hidden


def reviewable(
    repository: Repository, old: str, new: str, files: Sequence[FilePatch], filters: Filters, private: Privacy
) -> Selection:
    blobs = list(
        {
            blob
            for file in files
            if not filters.reason(file)
            for blob in (file.old_blob, file.new_blob)
            if blob
        }
    )
    openings = {
        blob: text or b"" for blob, text in zip(blobs, repository.read(blobs, OPENING_BYTES), strict=True)
    }
    selection = select(files, filters, private, openings)
    if selection.disguised:
        names = [name for file in selection.disguised for name in (file.old_path, file.path)]
        for file in repository.diff(old, new, paths=names, text=True):
            if unread := past_limit(file):
                selection.skipped.append(unread)
            else:
                selection.files.append(file)
    return selection
