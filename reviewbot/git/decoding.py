"""Patches and searches of files that are not UTF-8, which git knows only as bytes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from posixpath import splitext

from reviewbot.core.files import text
from reviewbot.core.files.content import OPENING_BYTES
from reviewbot.core.files.diff import FilePatch, Hunk
from reviewbot.core.limits import FILE_BYTES, KEPT_BYTES, SEARCH_DECODED_FILES
from reviewbot.git.search import Matches
from reviewbot.git.subprocesses import Git

Read = Callable[[Sequence[str], int], list[bytes | None]]
Compare = Callable[[str, str], list[FilePatch]]


def decoded_patches(git: Git, patches: list[FilePatch], read: Read, compare: Compare) -> list[FilePatch]:
    """git's lines are kept where it can count them. UTF-16 is compared again, as text."""
    binary = [
        blob for patch in patches if patch.binary and not patch.too_large for blob in _blobs(patch) if blob
    ]
    openings = zip(binary, read(binary, OPENING_BYTES), strict=True)
    wide = {blob for blob, opening in openings if text.is_utf_16(opening or b"")}
    result = list(patches)
    old_texts: dict[str, str] = {}
    new_texts: dict[str, str] = {}
    room = KEPT_BYTES
    for index, patch in enumerate(patches):
        if wide.isdisjoint(_blobs(patch)) and not _has_invalid_bytes(patch):
            continue
        old, new = text.decode_versions([content or b"" for content in read(_blobs(patch), FILE_BYTES)])
        encodings = ((old if patch.old_blob else new).encoding, (new if patch.new_blob else old).encoding)
        if not patch.binary:
            hunks = tuple(_decoded_hunk(hunk, *encodings) for hunk in patch.hunks)
            result[index] = replace(patch, hunks=hunks, encodings=encodings)
        elif "\0" not in old.text + new.text:
            room -= len(old.text) + len(new.text)
            result[index] = replace(patch, binary=False, too_large=room < 0, encodings=encodings)
            if room >= 0:
                # The ending chooses git's pattern for the headings of hunks.
                ending = splitext(patch.path)[1]
                name = f"{index}{ending if ending[1:].isalnum() else ''}"
                old_texts[name] = old.text
                new_texts[name] = new.text
    if new_texts:
        for again in compare(tree_of(git, old_texts), tree_of(git, new_texts)):
            index = int(splitext(again.path)[0])
            result[index] = replace(
                result[index], hunks=again.hunks, too_large=again.too_large or again.binary
            )
    return result


def with_decoded_hits(
    git: Git,
    rev: str,
    found: Matches,
    candidates: Sequence[str],
    read: Read,
    search: Callable[[str], Matches],
) -> Matches:
    """Searches a decoded copy of each candidate that is text in another encoding than UTF-8."""
    garbled = [hit.path for hit in found.hits if text.INVALID_BYTE.search(hit.text)]
    paths = list(dict.fromkeys([*garbled, *candidates]))
    openings = read([f"{rev}:{path}" for path in paths], OPENING_BYTES)
    paths = [
        path
        for path, opening in zip(paths, openings, strict=True)
        if opening and (b"\0" not in opening or text.is_utf_16(opening))
    ]
    contents = read([f"{rev}:{path}" for path in paths[:SEARCH_DECODED_FILES]], FILE_BYTES)
    files = {path: text.decode(content or b"") for path, content in zip(paths, contents, strict=False)}
    names = [path for path, file in files.items() if file.encoding not in text.UTF_8]
    if not names:
        return found
    again = search(tree_of(git, {str(index): files[path].text for index, path in enumerate(names)}))
    hits = [hit for hit in found.hits if hit.path not in names]
    hits += [hit._replace(path=names[int(hit.path)]) for hit in again.hits]
    cut = (
        "Some files that are not UTF-8 were not searched. Narrow the path."
        if paths[SEARCH_DECODED_FILES:]
        else ""
    )
    return Matches(hits, found.more or again.more, again.problem or cut)


def tree_of(git: Git, texts: Mapping[str, str]) -> str:
    listing = ""
    for name, content in texts.items():
        blob = git.run("hash-object", "-w", "--stdin", stdin=text.original_bytes(content)).decode().strip()
        listing += f"100644 blob {blob}\t{name}\n"
    return git.run("mktree", stdin=listing.encode()).decode().strip()


def _blobs(patch: FilePatch) -> tuple[str, str]:
    return patch.old_blob, patch.new_blob


def _has_invalid_bytes(patch: FilePatch) -> bool:
    texts = (line.text for hunk in patch.hunks for line in hunk.lines)
    return any(not line.isascii() and text.INVALID_BYTE.search(line) for line in texts)


def _decoded_hunk(hunk: Hunk, old: str, new: str) -> Hunk:
    def decoded(line: str, encoding: str) -> str:
        # Only a heading, which git may cut inside a character, can fail to decode.
        return line if encoding in text.UTF_8 else text.original_bytes(line).decode(encoding, "ignore")

    lines = (line._replace(text=decoded(line.text, old if line.kind == "-" else new)) for line in hunk.lines)
    return Hunk(decoded(hunk.heading, old), tuple(lines))
