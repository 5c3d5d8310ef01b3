"""What a person says in a comment, as against what they quote. Nothing here changes a verdict."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from reviewbot.core import limits

Verb = Literal[
    "review",
    "full review",
    "thorough review",
    "pause",
    "resume",
    "cancel",
    "help",
    "remember",
    "fix",
    "describe",
]

_FENCED_QUOTE = re.compile(r"(?ms)^>>>[ \t\r]*$.*?(?:^>>>[ \t\r]*$|\Z)")
_QUOTING_TAG = re.compile(r"(?i)<(/?)(?:code|pre|q|blockquote)\b")
_CODE_SPAN = re.compile("\x01[^\x01\x02]*+\x02")
_VERB = re.compile(
    r"(?im)\n*+(?:please,? )?(full review|thorough review|review|pause|resume|cancel|help|fix|describe)"
    r"(?: this| again)?(?:,? please)?[.!\u3002\uff01 ]*+$"
)
_REMEMBER = re.compile(r"(?ai)\n*+(?:please,? )?remember\b[:,\uff1a\uff0c]?\s*+(?:that\s++)?")
_LIKE_BREAK_GLASS = re.compile(r"(?ai)\s*+(?:please,? )?break(?:ing)?[ -]?(?:the )?glass\b")
_LIKE_DISMISS = re.compile(r"(?ai)\s*+(?:please,? )?dismiss\b")
_LIKE_PLAIN_DISMISSAL = re.compile(
    r"(?im)(?:^|[.,;:!] )(?:i |we )?(?:acknowledged|(?:won['\u2019]?t|will not) ?fix)\b"
)


@dataclass(frozen=True)
class Command:
    verb: Verb
    argument: str = ""


def own_text(body: str) -> str:
    """The comment's own text, with single spaces. Code spans are set off by two control characters."""
    # The parser is slow to import, and most merge requests have no comment to read.
    from markdown_it import MarkdownIt

    lines = []
    quoted = 0
    tagged = 0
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


def unparsed_text(body: str) -> str:
    """Stands in for `own_text` where the writer's role does not allow commands, and so earns no parsing."""
    lines = (" ".join(line.split()) for line in body[: limits.COMMENT_CHARS].splitlines())
    return "\n".join(line for line in lines if not line.startswith(">"))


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
    """A username is ASCII, so a letter of another script ends it as a space does."""
    return re.compile(rf"(?ai)(?<![\w/])@{re.escape(username)}(?![\w/-]|\.\w)[:,\uff1a\uff0c\u3001]? ?")


def mentions(text: str, username: str) -> bool:
    """`text`, here and below, comes from `own_text` or `unparsed_text`."""
    return bool(_mention(username).search(_without_code(text)))


def command_in(text: str, username: str) -> Command | None:
    for mention in _mention(username).finditer(_without_code(text)):
        if verb := _VERB.match(text, mention.end()):
            return Command(cast(Verb, verb[1].lower()))
        # "Remember when this broke?" is a question, not a rule.
        if (rule := _REMEMBER.match(text, mention.end())) and not text.endswith(("?", "\uff1f")):
            return Command("remember", _with_code(text[rule.end() :]))
    return None


def resembles_break_glass(text: str, username: str) -> bool:
    text = _without_code(text)
    mention = _mention(username).match(text)
    return bool(_LIKE_BREAK_GLASS.match(text, mention.end() if mention else 0))


def resembles_dismissal(text: str, username: str, *, of_finding: bool) -> bool:
    """Outside a finding's thread, only words that are addressed to the bot do."""
    text = _without_code(text)
    if any(_LIKE_DISMISS.match(after) for after in _mention(username).split(text)[0 if of_finding else 1 :]):
        return True
    return of_finding and bool(_LIKE_PLAIN_DISMISSAL.search(text))
