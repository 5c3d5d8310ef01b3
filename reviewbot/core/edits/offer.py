"""Checked edits as the end of a reply: one click where that is exact, and otherwise a patch."""

from collections.abc import Sequence

from reviewbot.core.change_request import NotePosition
from reviewbot.core.edits import patches
from reviewbot.core.edits.checking import EditedFile
from reviewbot.core.files.paths import is_notebook
from reviewbot.core.notes import markdown
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.quoting import sections

# The most lines from a thread to its fix.
_NEAR = 10
# Bytes. Under half of the smallest note, so that the answer fits as well.
_ROOM = 30_000
_SHA1_DIGITS = 40
# Git ignores it, and it keeps the patch whole when copying drops the last line breaks.
_PATCH_END = "--\n"
_ENCODED = (
    "A comment cannot hold these lines exactly (CRLF, a credential or the like), so the patch is encoded. "
    "This is what it changes:"
)
_TOO_LARGE = "The fix cannot be written exactly in a comment, so it is left out."


def offer(files: Sequence[EditedFile], thread: NotePosition | None, head: str, markup: Markup) -> str:
    """`files` are those of `head`. `thread` is None if it has no place there."""
    suggestion = _one_click(files[0], thread, head, markup) if thread and len(files) == 1 else None
    forms = (suggestion, _patch(files, head, markup))
    return next((form for form in forms if form and len(form.encode()) <= _ROOM), _TOO_LARGE)


def _one_click(file: EditedFile, thread: NotePosition, head: str, markup: Markup) -> str | None:
    if not thread.new_lines or thread.path != file.path or thread.head not in (None, head):
        return None
    if len(file.changes) > 1 or is_notebook(file.path):
        return None
    [change] = file.changes
    first, last = thread.new_lines
    start, end = min(change.start, first - 1), max(change.end, last)
    if markup.suggests_on_range:
        in_reach = (start, end) == (first - 1, last)
    else:
        in_reach = max(change.start - last, first - change.end) <= _NEAR
    if not (
        in_reach
        and end <= len(file.stored)
        and file.is_as_seen(start, change.start)
        and file.is_as_seen(change.end, end)
        # A forge writes LF between the lines, and no byte order mark.
        and not any("\r" in line or "\ufeff" in line for line in file.stored[max(start - 1, 0) : end])
    ):
        return None
    lines = [*file.seen[start : change.start], *change.lines, *file.seen[change.end : end]]
    return markup.suggestion("".join(f"{line}\n" for line in lines), last - 1 - start, end - last)


def _patch(files: Sequence[EditedFile], head: str, markup: Markup) -> str | None:
    how = f"Save this patch for {markdown.code(head[:8])} to a file, and run `git apply FILE` at the repository's root:"
    texts = [patches.text_patch(file) for file in files]
    if all(texts) and (block := markup.exact_block("".join(filter(None, texts)) + _PATCH_END, "diff")):
        return sections(how, block)
    hash_name = "sha1" if len(head) == _SHA1_DIGITS else "sha256"
    encoded = "".join(patches.binary_patch(file, hash_name) for file in files)
    block = markup.exact_block(encoded + _PATCH_END, "text")
    to_read = markup.block("".join(map(patches.diff_to_read, files)), "diff")
    return block and sections(_ENCODED, to_read, how, block)
