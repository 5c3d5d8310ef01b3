"""Replaces patches with digests, where a digest serves better."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from reviewbot.core import limits
from reviewbot.core.change.filters import Filters
from reviewbot.core.change.selection import Privacy, past_limit
from reviewbot.core.digests.deletions import digest_deletions
from reviewbot.core.digests.digester import Digester, FileVersions
from reviewbot.core.digests.digesters import DIGESTERS, UNSAMPLED
from reviewbot.core.digests.moves import digest_moves
from reviewbot.core.digests.renames import digest_renames
from reviewbot.core.digests.white_space import WHITE_SPACE
from reviewbot.core.files import paths
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.text import decode, decode_versions
from reviewbot.core.masking.secret_excerpts import masked_patches
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.mentions import find_mentions

_LEAST_BYTES = 200
_FILES_AT_ONCE = 20
_OPENING_BYTES = 64_000


def digested(
    repository: Repository, head: str, files: Sequence[FilePatch], filters: Filters, private: Privacy
) -> list[FilePatch]:
    """Rules, CI and paths in `sensitive` get no sample, and share no list of names with other files."""
    views = {file.path: file for file in files}
    guarded = {file.path for file in files if filters.guards(file)}
    deleted = [file for file in files if file.status == "deleted"]
    for is_guarded in (True, False):
        if sharing := [file for file in deleted if (file.path in guarded) == is_guarded]:
            views |= {view.path: view for view in _deletions(repository, head, sharing, private)}
    kept = [file for file in files if file.status != "deleted"]
    # Lock files share a room of their own, since one that has no digest may need a person.
    for locks in (True, False):
        sharing = [file for file in kept if paths.is_lock_file(file.path) == locks]
        views |= {view.path: view for view in _by_kind(repository, sharing, guarded)}
    views |= {view.path: view for view in digest_moves(list(filter(_is_read_whole, views.values())))}
    plain = [view for view in views.values() if _is_read_whole(view) and view.path not in guarded]
    views |= {view.path: view for view in digest_renames(plain)}
    return [views[file.path] for file in files]


def _is_read_whole(file: FilePatch) -> bool:
    """A note about a move must not make a file count as digested that would have stayed unread."""
    return not (file.digest or past_limit(file) or paths.is_lock_file(file.path))


def _deletions(
    repository: Repository, head: str, files: Sequence[FilePatch], private: Privacy
) -> list[FilePatch]:
    large = [file for file in files if file.too_large and not file.binary][:_FILES_AT_ONCE]
    contents = repository.read([file.old_blob for file in large], _OPENING_BYTES)
    openings = {file.path: decode(content or b"").text for file, content in zip(large, contents, strict=True)}
    return digest_deletions(files, openings, partial(find_mentions, repository, head, private))


def _by_kind(repository: Repository, files: Sequence[FilePatch], guarded: Collection[str]) -> list[FilePatch]:
    wanted = [file for file in files if any(digester.applies(file) for digester in DIGESTERS)]
    # A digest of white space takes no room, and ordinary edits would shrink everyone's share.
    sharing = sum(any(kind.applies(file) for kind in DIGESTERS if kind is not WHITE_SPACE) for file in wanted)
    room = min(limits.DIGEST_BYTES, max(limits.DIGESTS_BYTES // max(sharing, 1), _LEAST_BYTES))
    views = []
    for start in range(0, len(wanted), _FILES_AT_ONCE):
        views += [
            _view(change, room, UNSAMPLED if change.file.path in guarded else DIGESTERS)
            for change in _changes(repository, wanted[start : start + _FILES_AT_ONCE])
        ]
    # A digest's lines come from the blobs, and may lack the line that shows them to be a credential.
    return masked_patches([view for view in views if view.digest], repository.read)


def _changes(repository: Repository, files: Sequence[FilePatch]) -> list[FileVersions]:
    """A file that is too large to load whole has no faithful digest, and is left out."""
    blobs = [blob for file in files for blob in (file.old_blob, file.new_blob)]
    contents = [content or b"" for content in repository.read(blobs, limits.FILE_BYTES + 1)]
    return [
        _change(file, old, new)
        for file, old, new in zip(files, contents[::2], contents[1::2], strict=True)
        if max(len(old), len(new)) <= limits.FILE_BYTES
    ]


def _change(file: FilePatch, *contents: bytes) -> FileVersions:
    old, new = decode_versions(contents)
    # A patch knows only the encodings of the lines that it holds.
    encodings = (old.encoding if file.old_blob else new.encoding, new.encoding)
    return FileVersions(replace(file, encodings=encodings), old.text, new.text)


def _view(change: FileVersions, room: int, digesters: Sequence[Digester]) -> FilePatch:
    for digester in digesters:
        if digester.applies(change.file) and (digest := digester.write(change, room)):
            return change.file.digested(digest)
    return change.file
