"""Masks lines of patches as their whole files mask them.

A hunk may show a value without the line that makes it a credential.
"""

from collections.abc import Callable, Iterable, Sequence

from reviewbot.core.files.diff import FilePatch, Line
from reviewbot.core.files.text import decode
from reviewbot.core.files.visible import number_masked_values
from reviewbot.core.masking.secret_blocks import mask_blocks, may_depend_on_other_lines, may_have_blocks

Read = Callable[[Sequence[str]], list[bytes | None]]
# By a line's number and text, what is shown in its place.
_Masks = dict[tuple[int, str], str]

_FILES_IN_MEMORY = 200


def masked_patches(patches: list[FilePatch], read: Read) -> list[FilePatch]:
    blobs = (
        blob
        for patch in patches
        if any(may_depend_on_other_lines(line.text) for hunk in patch.hunks for line in hunk.lines)
        for blob in (patch.old_blob, patch.new_blob)
        if blob
    )
    masks = _masks(blobs, read)
    return [_masked(patch, masks.get(patch.old_blob, {}), masks.get(patch.new_blob, {})) for patch in patches]


def _masked(patch: FilePatch, old: _Masks, new: _Masks) -> FilePatch:
    def masked(line: Line) -> str:
        in_new = new.get((line.new, line.text.rstrip())) if line.kind != "-" else None
        in_old = old.get((line.old, line.text.rstrip())) if line.kind != "+" else None
        return in_new or in_old or line.text

    if not (old or new):
        return patch
    lines = [line for hunk in patch.hunks for line in hunk.lines]
    return patch.with_lines(number_masked_values(lines, list(map(masked, lines))))


def _masks(files: Iterable[str], read: Read) -> dict[str, _Masks]:
    names = list(dict.fromkeys(files))
    masks = {}
    for start in range(0, len(names), _FILES_IN_MEMORY):
        batch = names[start : start + _FILES_IN_MEMORY]
        for name, content in zip(batch, read(batch), strict=True):
            text = decode(content or b"").text
            if may_have_blocks(text) and (masked := mask_blocks(text)) != text:
                pairs = enumerate(zip(text.split("\n"), masked.split("\n"), strict=True), 1)
                masks[name] = {
                    (number, raw.rstrip()): shown for number, (raw, shown) in pairs if raw != shown
                }
    return masks
