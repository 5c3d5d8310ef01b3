"""Reads the patches between two commits, and sorts them into reviewable and not."""

from collections.abc import Collection, Sequence

from reviewbot.core import limits
from reviewbot.core.diff import FilePatch
from reviewbot.core.errors import SetupError
from reviewbot.core.selection import OPENING_BYTES, Filters, Privacy, Selection, past_limit, select
from reviewbot.git.repository import Repository

_SUBMODULE = "160000"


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
        if file.new_blob and file.new_mode != _SUBMODULE and (file.hunks or file.binary or file.too_large)
    ]
    secrets = {file.new_blob for file in written if private(file.path)}
    written = [file for file in written if not private(file.path)]
    if written and (secrets := secrets | repository.blobs_at(old, private)):
        blobs = {file.new_blob for file in written}
        blobs |= {file.old_blob for file in written if file.old_blob and file.old_mode != _SUBMODULE}
        alike = repository.copies(secrets, blobs)
        # A file that was alike before is no copy. Otherwise a new "secret" twin could hide any file's edits.
        hidden.update(file.path for file in written if file.new_blob in alike and file.old_blob not in alike)
    return hidden


def unfiltered(selection: Selection, files: Sequence[FilePatch], paths: Collection[str]) -> Selection:
    """Lets filtered text files with these paths be read after all."""
    filtered = {item.path for item in selection.skipped if item.kind == "filtered"}
    back = {
        file.path: file for file in files if file.path in paths and file.path in filtered and not file.binary
    }
    return Selection(
        files=[*selection.files, *(file for file in back.values() if not past_limit(file))],
        skipped=[
            *(item for item in selection.skipped if item.path not in back),
            *filter(None, map(past_limit, back.values())),
        ],
    )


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
    unwanted = {item.path for item in selection.skipped if item.kind != "unread"}
    if unwanted and any(file.too_large and file.path not in unwanted for file in files):
        # Files that nobody will read may have used up the memory that one diff is allowed.
        files = repository.diff(old, new, skip=lambda _, path: path in unwanted)
        selection = select(files, filters, private, openings)
    if selection.disguised:
        names = {name for file in selection.disguised for name in (file.old_path, file.path)}
        for file in repository.diff(old, new, paths=names, text=True):
            if file.path not in names:  # It is in a folder that took a file's name.
                continue
            if unread := past_limit(file):
                selection.skipped.append(unread)
            else:
                selection.files.append(file)
    return selection
