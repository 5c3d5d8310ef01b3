"""Reads the patches between two commits, and sorts them into reviewable and not."""

from collections.abc import Sequence

from reviewbot.core import limits
from reviewbot.core.change.filters import Filters
from reviewbot.core.change.selection import (
    SUBMODULE_MODE,
    Privacy,
    Selection,
    is_new_by_its_name,
    select,
    without_large_guesses,
)
from reviewbot.core.errors import SetupError
from reviewbot.core.files.content import OPENING_BYTES
from reviewbot.core.files.diff import FilePatch
from reviewbot.git.repository import Repository
from reviewbot.jobs.change import earlier_versions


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
    written = [
        file
        for file in files
        if file.new_blob and file.new_mode != SUBMODULE_MODE and (file.hunks or file.binary or file.too_large)
    ]
    secrets = {file.new_blob for file in written if private(file.path)}
    written = [file for file in written if not private(file.path)]
    if written and (secrets := secrets | repository.blobs_at(old, private)):
        blobs = {file.new_blob for file in written}
        blobs |= {file.old_blob for file in written if file.old_blob and file.old_mode != SUBMODULE_MODE}
        alike = repository.copies(secrets, blobs)
        # A file that was alike before is no copy. Otherwise a new "secret" copy could hide any file's edits.
        hidden.update(file.path for file in written if file.new_blob in alike and file.old_blob not in alike)
    return hidden


def openings_of(repository: Repository, files: Sequence[FilePatch]) -> dict[str, bytes]:
    blobs = list({blob for file in files for blob in (file.old_blob, file.new_blob) if blob})
    return {
        blob: text or b"" for blob, text in zip(blobs, repository.read(blobs, OPENING_BYTES), strict=True)
    }


def read_as_new(
    repository: Repository, old: str, new: str, files: Sequence[FilePatch], filters: Filters, private: Privacy
) -> list[FilePatch]:
    """A rename whose content has to be read becomes a deletion and an addition."""
    openings = openings_of(repository, [file for file in files if file.status == "renamed"])

    def split(file: FilePatch) -> bool:
        # The deletion would show what is now in a withheld file.
        return not private(file.path) and is_new_by_its_name(file, filters, openings)

    return earlier_versions.unpaired(repository, old, new, files, split)


def reviewable(
    repository: Repository, old: str, new: str, files: Sequence[FilePatch], filters: Filters, private: Privacy
) -> Selection:
    files = read_as_new(repository, old, new, files, filters, private)
    openings = openings_of(repository, [file for file in files if not filters.excludes_all_of(file)])
    selection = select(files, filters, private, openings)
    selection.files += _read_again(repository, old, new, selection.read_as_text)
    selection = without_large_guesses(selection, filters, openings)
    # Files that nobody will read may have used up the memory that one diff is allowed.
    not_loaded = [file for file in selection.files if file.too_large and selection.skipped]
    again = {file.path: file for file in _read_again(repository, old, new, not_loaded)}
    selection.files = [again.get(file.path, file) for file in selection.files]
    return selection


def _read_again(repository: Repository, old: str, new: str, files: Sequence[FilePatch]) -> list[FilePatch]:
    """Their patches alone. A file that git now pairs in another way stays as it was."""
    names = {name for file in files for name in (file.old_path, file.path)}
    found = {(file.old_path, file.path): file for file in repository.diff(old, new, paths=names, text=True)}
    return [found.get((file.old_path, file.path), file) for file in files]
