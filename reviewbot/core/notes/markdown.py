"""Makes untrusted text inert in a note.

The results are Markdown, so inside an HTML element they need a blank line before them. Mentions and
references go into code spans, because older servers resolve them even after a backslash.
"""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from reviewbot.core.files.paths import LANGUAGES
from reviewbot.core.files.visible import MARK_START
from reviewbot.core.masking.secrets import MASK
from reviewbot.core.notes import tables
from reviewbot.core.notes.terms import Terms

_MAX_LIST_DEPTH = 4
_MAX_QUOTE_DEPTH = 2
_SPAN = "\0"  # Stands for a code span while the text around it is escaped.

# Only tags that highlight: forges give others (suggestion, math, mermaid, glql) a meaning.
_FENCE_TAGS = {*LANGUAGES.values(), *LANGUAGES, "bash", "console", "diff", "text"}

_NEWLINE = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Unsafe even in code: a comment could forge a marker in the raw note, parsers cap the length of a fence,
# and older servers rewrite ">>>" lines before they parse.
_UNSAFE_IN_CODE = re.compile(r"<(?=!--)|`{16}(?=`)|>(?=>> *+$)", re.MULTILINE)
_BACKTICKS = re.compile(r"(`+)")
# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no spaces between words, nor Korean before an ending.
_UNSPACED = (
    r"\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
)
_WORD = re.compile(rf"\0|[^ \0{_UNSPACED}]+")
_SYNTAX = re.compile(
    r"(?P<harmless>(?<=[^\W_])(?:_++(?=[^\W_])|\[\w*+\](?![(\[:])))"
    r"|[*_\[\]|~<]|\\(?![^\W_])|&(?=#|\w++;)"
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[/!.#>+=:-]))")
_ESCAPED_BOLD = re.compile(
    rf"(?:(?<![^ ])|(?<=[{_UNSPACED}])(?=.{{4}}\w))\\\*\\\*((?:[^\W_]|\0)[^*\\]*+)(?<! )\\\*\\\*"
    rf"(?:(?=[.,:;]?(?: |$))|(?<=\w.{{4}})(?=[{_UNSPACED}]))"
)
_ESCAPED_ITALICS = re.compile(r"(?<![^ (])\\([*_])((?:[^\W_]|\0)[^*\\]*+)(?<! )\\\1(?=[.,:;!?)]*+(?: |$))")
_QUOTE = re.compile(r" {0,3}> ?")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+)[ \t]*+(\S*)")
_OWN_FENCE = re.compile(r"( *+`{3,}+)[^`]*+")
_CUT_BYTES = 100  # For a closing fence and an ellipsis.
_ITEM = re.compile(r"( *+)([-*+]|[0-9]{1,9}[.)]) ++(?=\S)")


@dataclass(frozen=True)
class Markup:
    """A forge's Markdown."""

    # The most that one note may hold.
    note_bytes: int
    # Found in a word that would notify someone, or link to something.
    reference: re.Pattern[str]
    # Found in a text with a line that the forge would obey.
    command: re.Pattern[str]
    # The fence's tag for the arguments of `suggestion`, or None if the forge would misapply it.
    suggestion_tag: Callable[[str, int, int], str | None]
    # Whether a fix replaces the lines that its comment is on. If not, the fence's tag says which.
    suggests_on_range: bool
    # Whether a comment can go on a line that the diff does not show.
    comments_outside_hunks: bool
    # From a note's id, its address within the same change request.
    note_link: Callable[[int], str]
    # From a change request's number, a reference to it within the same project.
    change_label: Callable[[int], str]
    terms: Terms

    def inline(self, text: str) -> str:
        """Text on one line, with its code spans kept."""
        return _line(text, self.reference, keep_bold=False)

    def prose(self, text: str) -> str:
        """Paragraphs, with their code spans, bold phrases, lists and fenced code kept."""
        return self._blocks(text, lambda lines: _paragraph(lines, self.reference))

    def reply(self, text: str, depth: int = 0) -> str:
        """As `prose`, and with tables, block quotes and italics kept too."""
        return self._blocks(text, lambda lines: "\n\n".join(filter(None, self._reply_parts(lines, depth))))

    def _reply_parts(self, lines: list[str], depth: int) -> Iterator[str]:
        plain = at = 0
        while at < len(lines):
            if depth < _MAX_QUOTE_DEPTH and _QUOTE.match(lines[at]):
                taken = list(takewhile(_QUOTE.match, lines[at:]))
                inner = self.reply("\n".join(_QUOTE.sub("", line, count=1) for line in taken), depth + 1)
                part = textwrap.indent(inner, "> ", lambda _: True)
            elif at + 1 < len(lines) and tables.starts_table(lines[at], lines[at + 1]):
                taken = list(takewhile(lambda line: "|" in line, lines[at:]))
                part = tables.table(
                    taken, lambda cell: _line(cell, self.reference, keep_bold=True, keep_italics=True)
                )
            else:
                at += 1
                continue
            yield _paragraph(lines[plain:at], self.reference, keep_italics=True)
            yield part
            plain = at = at + len(taken)
        yield _paragraph(lines[plain:], self.reference, keep_italics=True)

    def _blocks(self, text: str, render: Callable[[list[str]], str]) -> str:
        """`render` is given each run of lines between blank ones and fenced code."""
        lines = iter(_printable(text).split("\n"))
        parts: list[str] = []
        paragraph: list[str] = []
        for line in lines:
            fence = _FENCE.match(line)
            if line.strip() and not fence:
                paragraph.append(line)
                continue
            parts.append(render(paragraph))
            paragraph = []
            if fence:
                parts.append(self.block(_fenced(lines, fence[1], indented=fence.start(1) > 0), fence[2]))
        parts.append(render(paragraph))
        return "\n\n".join(filter(None, parts))

    def block(self, text: str, language: str = "") -> str:
        """A fenced block for display. An unknown language is left out."""
        text = _printable(text)
        tag = language.lower()
        fenced = _fence(text, tag if tag in _FENCE_TAGS else "")
        # A forge may run a command at column 0 even in a fence. Markdown strips this indent again.
        return " " + fenced.replace("\n", "\n ") if self.command.search(text) else fenced

    def exact_block(self, text: str, language: str) -> str | None:
        """A fenced block to copy from, or None where that cannot be both exact and safe."""
        return self.block(text, language) if self._can_hold(text) else None

    def _can_hold(self, text: str) -> bool:
        return text == _printable(text) and not self.command.search(text)

    def clipped(self, rendered: str, reserved: int = 0) -> str:
        """Rendered Markdown, cut to leave `reserved` bytes of a note. It must hold no one-click fix."""
        room = self.note_bytes - reserved
        if len(rendered.encode()) <= room:
            return rendered
        # Whole lines only: half a code span would be live text.
        lines = rendered.encode()[: max(room - _CUT_BYTES, 0)].rpartition(b"\n")[0].decode().split("\n")
        opener = ""
        for line in lines:
            if fence := _OWN_FENCE.fullmatch(line):
                if not opener:
                    opener = fence[1]
                elif line.strip() == opener.strip():
                    opener = ""
        return "\n".join([*lines, opener, "", "…"])

    def suggestion(self, text: str, above: int, below: int) -> str | None:
        """A one-click fix holding exactly `text`, or None where that cannot be both exact and safe.

        It replaces the comment's line, and that many above and below. Empty text deletes them. A final
        newline ends the last line and does not add one.
        """
        tag = self.suggestion_tag(text, above, below)
        if (
            tag is None
            or not self._can_hold(text)
            or MASK in text  # Applying it would overwrite the real value.
            or MARK_START in text  # Our mark would be written in place of what it stands for.
        ):
            return None
        return _fence(text, tag)


def code(text: str) -> str:
    """One code span, for any path or name."""
    text = _printable(text).replace("\n", " ") or " "
    ticks = "`" * (_longest_backticks(text) + 1)
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _printable(text: str) -> str:
    text = _UNPRINTABLE.sub("\ufffd", _NEWLINE.sub("\n", text))
    return _UNSAFE_IN_CODE.sub("\\g<0>\u200b", text)


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _fence(text: str, tag: str) -> str:
    ticks = "`" * max(3, _longest_backticks(text) + 1)
    body = text.removesuffix("\n") + "\n" if text else ""
    return f"{ticks}{tag}\n{body}{ticks}"


def _fenced(lines: Iterator[str], opener: str, *, indented: bool) -> str:
    """Consume the lines of a fenced block, up to its closing fence or the end."""
    body = ""
    for line in lines:
        if line.lstrip().startswith(opener) and not line.strip().strip(opener[0]):
            break
        body += line + "\n"
    return textwrap.dedent(body) if indented else body


def _paragraph(lines: list[str], reference: re.Pattern[str], *, keep_italics: bool = False) -> str:
    """Lines with no blank one between them: running text, list items, or text and then items."""
    result: list[str] = []
    items: list[tuple[int, str]] = []  # For each open item: its indent as written, and its content's.
    for line in lines:
        item = _ITEM.match(line)
        marker = ""
        if item:
            if result and not items:
                result.append("")
            while items and (items[-1][0] >= len(item[1]) or len(items) == _MAX_LIST_DEPTH):
                items.pop()
            marker = f"{item[2]} "
        lead = (items[-1][1] if items else "") + marker
        if item:
            items.append((len(item[1]), " " * len(lead)))
        content = line[item.end() if item else 0 :]
        result.append(lead + _line(content, reference, keep_bold=True, keep_italics=keep_italics))
    return "\n".join(result)


# Laying out a long summary renders each finding many times.
@lru_cache(maxsize=2048)
def _line(text: str, reference: re.Pattern[str], *, keep_bold: bool, keep_italics: bool = False) -> str:
    outline, written = _lift_spans(re.sub(r"\s", " ", _printable(text)))
    spans: list[str] = []

    def defuse(match: re.Match[str]) -> str:
        word = match[0]
        if word == _SPAN:
            spans.append(next(written))
            return _SPAN
        if match.string.startswith(("< ", "<= "), match.start()):
            return word
        # A label's or a milestone's name may be in such a script, and follow its sign.
        following = match.string[match.end() : match.end() + 1].strip(" \0")
        if not reference.search(word + following):
            return _escape(word)
        before, core, after = _peel(word)
        spans.append(core)
        return _escape(before) + _SPAN + _escape(after)

    outline = _WORD.sub(defuse, " ".join(outline.split()))
    outline = re.sub(r"\0(?=\0)", "\0 ", outline)  # Touching spans would merge their backticks.
    outline = _BLOCK_START.sub(r"\g<0>\\", outline, count=1)
    if keep_bold:
        outline = _ESCAPED_BOLD.sub(r"**\1**", outline)
    if keep_italics:
        # Without its underscores, a word can become a reference.
        outline = _ESCAPED_ITALICS.sub(
            lambda found: found[0] if reference.search(found[2]) else f"*{found[2]}*", outline
        )
    rendered = map(code, spans)
    return re.sub(_SPAN, lambda _: next(rendered), outline)


def _lift_spans(text: str) -> tuple[str, Iterator[str]]:
    """The text with a placeholder for each code span, and the spans' contents."""
    pieces = _BACKTICKS.split(text)
    last = {piece: index for index, piece in enumerate(pieces)}
    outline: list[str] = []
    spans: list[str] = []
    index = 0
    while index < len(pieces):
        piece = pieces[index]
        if index % 2 and last[piece] > index:
            end = pieces.index(piece, index + 1)
            content = "".join(pieces[index + 1 : end])
            padded = content[0] == content[-1] == " " and content.strip()
            spans.append(content[1:-1] if padded else content)
            piece = _SPAN
            index = end
        outline.append(piece)
        index += 1
    return "".join(outline), iter(spans)


def _peel(word: str) -> tuple[str, str, str]:
    """Split the sentence's punctuation off both ends of a word."""
    rest = word.lstrip("(\"'*")
    core = rest.rstrip(".,;:!?\"'*" if "(" in rest else ".,;:!?\"'*)")
    return word[: len(word) - len(rest)], core, rest[len(core) :]


def _escape(word: str) -> str:
    return _SYNTAX.sub(lambda match: match["harmless"] or "\\" + match[0], word)
