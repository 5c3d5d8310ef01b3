"""The digests of one file, in the order in which they are tried."""

from dataclasses import replace

from reviewbot.core.digests.assets.data import DATA
from reviewbot.core.digests.assets.notebooks import NOTEBOOK
from reviewbot.core.digests.assets.snapshots import SNAPSHOT
from reviewbot.core.digests.assets.svg import SVG
from reviewbot.core.digests.assets.translations import TRANSLATIONS
from reviewbot.core.digests.locks.lock_files import LOCK_FILE
from reviewbot.core.digests.white_space import WHITE_SPACE
from reviewbot.core.files.diff import FilePatch

DIGESTERS = (LOCK_FILE, NOTEBOOK, SVG, TRANSLATIONS, SNAPSHOT, WHITE_SPACE, DATA)
UNSAMPLED = tuple(kind for kind in DIGESTERS if kind not in (TRANSLATIONS, SNAPSHOT, DATA))


def loses_digest(file: FilePatch) -> bool:
    """Whether a new name or mode rules out the file's digest, so that a sample of it no longer serves."""
    if not (file.old_blob and file.new_blob) or (file.old_path, file.old_mode) == (file.path, file.new_mode):
        return False
    # As a large edit under each name alone.
    edit = replace(file, status="modified", old_blob="old", new_blob="new", hunks=(), too_large=True)
    before = replace(edit, path=file.old_path, new_mode=file.old_mode)
    after = replace(edit, old_path=file.path, old_mode=file.new_mode)
    same_mode = file.old_mode == file.new_mode
    kinds = (kind for kind in DIGESTERS if kind is not WHITE_SPACE)
    return any(kind.applies(before) and not (same_mode and kind.applies(after)) for kind in kinds)
