"""The marked part of a change's description, which is the only part that reviewbot writes.

Its closing mark holds a digest of its text. So a part that someone edited, or whose marks are damaged, is no longer
ours, and stays. Anyone can work out a digest, so reviewers get the whole description, this part included.
"""

import hashlib
import re

_START = "<!-- reviewbot:description -->"
_END = re.compile(r"<!-- reviewbot:description end ([0-9a-f]{16}) -->")


def with_own_part(description: str, text: str) -> str:
    before, after = _around(description)
    return f"{before}{_START}\n\n{text}\n\n<!-- reviewbot:description end {_digest(text)} -->{after}"


def without_own_part(description: str) -> str:
    return "".join(_around(description)).strip()


def stands_apart(description: str) -> bool:
    """False if the text before our part leaves a fence or an HTML block open, where escaping would not hold."""
    from markdown_it import MarkdownIt

    before, _ = _around(description)
    last = MarkdownIt().disable("inline").parse(before + _START)[-1]
    return (last.type, last.content) == ("html_block", _START)


def _around(description: str) -> tuple[str, str]:
    """What comes before and after our last whole part, or else a new one at the end."""
    around = (f"{description}\n\n" if description else "", "")
    searched = 0
    for end in _END.finditer(description):
        start = description.rfind(_START, searched, end.start())
        searched = end.end()
        if start >= 0 and _digest(description[start + len(_START) : end.start()]) == end[1]:
            around = (description[:start], description[end.end() :])
    return around


def _digest(text: str) -> str:
    # A browser's editor changes the line ends of all the text.
    return hashlib.sha256(text.replace("\r", "").strip().encode(errors="replace")).hexdigest()[:16]
