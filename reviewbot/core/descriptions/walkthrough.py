"""What the describer hands in, and its Markdown."""

import re
from collections.abc import Collection, Sequence

from pydantic import BaseModel

from reviewbot.core import limits
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes import markdown, wording
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.prompting import window
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import Skipped

_SUMMARY_CHARS = 2_000
_FILE_CHARS = 300
_WALKTHROUGH_BYTES = 15_000
_UNREAD_BYTES = 4_000
# Such a word closes an issue even from a code span, since forges match it in raw text and in a squashed commit.
_CLOSING_WORD = re.compile(
    r"(?i)(?:clos|fix|resolv|implement)(?=\w{0,3}\W{1,9}(?:issues?\W{1,9})?\S{0,300}\d)"
)


class FileChange(BaseModel):
    path: str
    change: str


class Description(BaseModel):
    summary: str
    files: list[FileChange]


def description_text(
    description: Description, read: Collection[str], unread: Sequence[Skipped], head: str, markup: Markup
) -> str:
    """A file that the model did not see gets no sentence, whatever it says of it."""

    def words(text: str, most: int) -> str:
        return markup.inline(limits.clip(mask(text), most))

    changes = {file.path: file.change for file in description.files if file.path in read}
    walkthrough = [f"- {markdown.code(path)}: {words(text, _FILE_CHARS)}" for path, text in changes.items()]
    walkthrough += [f"- {markdown.code(path)}" for path in read if path not in changes]
    gaps = [f"- {markdown.code(item.path)}: {markup.inline(item.reason)}" for item in unread]
    text = sections(
        "## Summary",
        words(description.summary, _SUMMARY_CHARS),
        _listing("Walkthrough", walkthrough, _WALKTHROUGH_BYTES),
        _listing("Not read", gaps, _UNREAD_BYTES),
        f"_Written by reviewbot for {markdown.code(head[:8])}. It is not a review._",
    )
    return _CLOSING_WORD.sub("\\g<0>\u200b", text)


def _listing(heading: str, items: Sequence[str], room: int) -> str:
    shown = window.those_that_fit(items, room, str)
    if more := len(items) - len(shown):
        shown.append(f"- and {wording.count(more, 'other file')}")
    return sections(f"### {heading}", "\n".join(shown)) if shown else ""
