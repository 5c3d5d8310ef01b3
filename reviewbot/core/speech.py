"""What a person says in a comment, as against what they quote."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from reviewbot.core import limits

Verb = Literal["review", "full review", "pause", "resume", "cancel", "help", "remember"]

_FENCED_QUOTE = re.compile(r"(?ms)^>>>[ \t\r]*$.*?(?:^>>>[ \t\r]*$|\Z)")
_QUOTING_TAG = re.compile(r"(?i)<(/?)(?:code|pre|q|blockquote)\b")
_CODE_SPAN = re.compile("\x01[^\x02]*\x02")
_VERB = re.compile(
    r"(?i)(?:please,? )?(full review|review|pause|resume|cancel|help)(?: this| again)?(?:,? please)?[.! ]*$"
)
_REMEMBER = re.compile(r"(?is)(?:please,? )?remember\b[:,]?\s*(?:that\s+)?(.*)")
_BREAK_GLASS = re.compile(r"(?is)\s*break glass\b(?! ?\?|-\w)[\s:,.!\u2013\u2014-]*(.*)")
_OPENS_WITH_GLASS = re.compile(r"(?i)[\s*_#]*(?:@\S+\s[\s*_]*)?break\s+glass")
_DISMISSAL = re.compile(
    r"(?im)(?:^|[.,;:!] )\W*(?:(?:i|we) )?"
    r"(?:acknowledged\b(?!\?)|(?:won['\u2019]?t|will not) ?fix(?= *(?:$|[^\w\s?])"
    r"| (?:this|that|it|here|for|because|as|since|in)\b))"
)


@dataclass(frozen=True)
class Command:
    verb: Verb
    argument: str = ""


def _paragraphs(body: str) -> str:
    """The comment's own text, with single spaces. Code spans are set off by two control characters."""
    # The parser is slow to import, and most merge requests have no comment to read.
    from markdown_it import MarkdownIt

    lines, quoted, tagged = [], 0, 0
    for token in MarkdownIt().parse(_FENCED_QUOTE.sub("", body[: limits.COMMENT_CHARS])):
        quoted += token.nesting if token.type.startswith("blockquote") else 0
        if token.type == "html_block":
            tagged = _depth_after(token.content, tagged)
        elif token.type == "inline" and not quoted:
            text = ""
            for part in token.children or ():
                if part.type == "html_inline":
                    tagged = _depth_after(part.content, tagged)
                elif part.type == "code_inline":
                    text += f"\x01{part.content}\x02"
                elif not tagged:
                    text += "\n" if part.type.endswith("break") else part.content
            lines += [" ".join(line.split()) for line in text.split("\n")]
    return "\n".join(lines)


def _depth_after(html: str, depth: int) -> int:
    for closing in _QUOTING_TAG.findall(html):
        depth = max(depth + (-1 if closing else 1), 0)
    return depth


def _without_code(text: str) -> str:
    """The same length, so that a match in it is a place in the text."""
    return _CODE_SPAN.sub(lambda span: "\ufffc" * len(span[0]), text)


def _with_code(text: str) -> str:
    return " ".join(text.replace("\x01", "`").replace("\x02", "`").split())


def _mention(username: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![\w/])@{re.escape(username)}(?![\w/-]|\.\w)[:,]? ?")


def dismisses(body: str) -> bool:
    return bool(_DISMISSAL.search(_without_code(_paragraphs(body))))


def mentions(body: str, username: str) -> bool:
    return bool(_mention(username).search(_without_code(_paragraphs(body))))


def command_in(body: str, username: str) -> Command | None:
    text = _paragraphs(body)
    for mention in _mention(username).finditer(_without_code(text)):
        rest = text[mention.end() :].lstrip("\n")
        if verb := _VERB.match(rest.partition("\n")[0]):
            return Command(cast(Verb, verb[1].lower()))
        # "Remember when this broke?" is a question, not a rule.
        if (rule := _REMEMBER.match(rest)) and not rest.endswith("?"):
            return Command("remember", _with_code(rule[1]))
    return None


def glass_reason(body: str, username: str) -> str | None:
    """What follows "break glass", if the comment starts with that."""
    # What comes after an opening quote or code block is not the start.
    if not _OPENS_WITH_GLASS.match(body):
        return None
    text = _paragraphs(body)
    start = _mention(username).match(text)
    found = _BREAK_GLASS.match(text, start.end() if start else 0)
    return _with_code(found[1]) if found else None
