"""What a person says in a comment, as against what they quote."""

import re

from markdown_it import MarkdownIt

_LONGEST = 20_000
_FENCED_QUOTE = re.compile(r"(?ms)^>>>[ \t\r]*$.*?(?:^>>>[ \t\r]*$|\Z)")
_DISMISSAL = re.compile(
    r"(?im)(?:^|[.,;:!] )\W*(?:(?:i|we) )?"
    r"(?:acknowledged\b(?!\?)|(?:won['\u2019]?t|will not) ?fix(?= *(?:$|[^\w\s?])"
    r"| (?:this|that|it|here|for|because|as|since|in)\b))"
)


def spoken(body: str) -> str:
    """The comment's own paragraphs, without quotes and code, and with single spaces."""
    lines, quoted = [], 0
    for token in MarkdownIt().parse(_FENCED_QUOTE.sub("", body[:_LONGEST])):
        quoted += token.nesting if token.type.startswith("blockquote") else 0
        if token.type == "inline" and not quoted:
            pieces = {"softbreak": "\n", "hardbreak": "\n", "code_inline": "\ufffc"}
            text = "".join(
                part.content if part.type == "text" else pieces.get(part.type, "")
                for part in token.children or ()
            )
            lines += [" ".join(line.split()) for line in text.split("\n")]
    return "\n".join(lines)


def dismisses(body: str) -> bool:
    return bool(_DISMISSAL.search(spoken(body)))
