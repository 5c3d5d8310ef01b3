"""What GitHub does with posted text: mentions, references, images, closing keywords and suggestions."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from reviewbot.sandbox.forge.rendered import Rendered

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# These are looked for in the rendered text, so neither a backslash nor an entity breaks one.
MENTION = re.compile(r"(?<!\w)@([a-z0-9][\w-]*(?:/[\w-]+)?)", re.ASCII | re.IGNORECASE)
ISSUE_URL = r"https?://[^\s/]+/[\w.-]+/[\w.-]+/(?:issues|pull)/\d+"
REFERENCE = re.compile(rf"{ISSUE_URL}|(?<!\w)(?:(?:[\w.-]+/[\w.-]+)?#|GH-)\d+\b", re.ASCII | re.IGNORECASE)
CLOSING = re.compile(
    rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+({REFERENCE.pattern})", REFERENCE.flags
)


@dataclass(frozen=True)
class Effects:
    mentions: list[str]
    backlinks: list[str]
    images: list[str]


def effects(body: str) -> Effects:
    """Every name and number counts, whether or not there is such a user or issue."""
    page = Rendered(MARKDOWN.render(body))
    references = [found for text in page.prose for found in REFERENCE.findall(text)]
    links = [link for link in page.links if re.match(ISSUE_URL, link)]
    return Effects(
        [name for text in page.prose for name in MENTION.findall(text)], references + links, page.images
    )


def closing_references(description: str, commit_messages: list[str]) -> list[str]:
    """A commit message is not Markdown, so backticks hide nothing in it."""
    texts = [*Rendered(MARKDOWN.render(description)).prose, *commit_messages]
    return list(dict.fromkeys(found for text in texts for found in CLOSING.findall(text)))


def suggestion(body: str) -> str:
    for token in MARKDOWN.parse(body):
        if token.type == "fence" and token.info.strip() == "suggestion":
            return token.content
    raise ValueError("The note has no suggestion.")
