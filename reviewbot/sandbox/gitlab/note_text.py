"""What GitLab does with the text of a note: quick actions, mentions and suggestions."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reviewbot.sandbox.forge.rendered import Rendered
from reviewbot.sandbox.forge.suggestions import replace_lines

# Any name counts, not only the commands of one version: GitLab keeps adding them.
COMMAND = re.compile(r"/([a-z_]+)(?:[ \t]+(.*))?", re.IGNORECASE)
INLINE_CODE = re.compile(r"\\.|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
MENTION = re.compile(r"(?<!\w)@(\w(?:[\w./-]*[\w-])?)", re.ASCII)
SUGGESTION = re.compile(r"suggestion(?::-(\d+)\+(\d+))?")
MAX_SUGGESTION_REACH = 100


def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").disable("text_join")

    # A backslash escape gets an element of its own, which breaks a reference; an entity does not.
    def special(_renderer: object, tokens: list[Token], index: int, *_rest: object) -> str:
        text = escape(tokens[index].content)
        return f"<span>{text}</span>" if tokens[index].markup == "\\@" else text

    parser.add_render_rule("text_special", special)
    return parser


MARKDOWN = _markdown()


def extract_commands(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The body as it is stored, and the name and argument of each command that was taken out of it."""
    text = text.replace("\r", "")
    if not re.search(r"^/", text, re.MULTILINE):
        return text.rstrip(), []
    lines = text.split("\n")
    commands = {}
    for token in MARKDOWN.parse(text):
        if token.type != "paragraph_open" or token.level or not token.map:
            continue
        first, end = token.map
        prose = INLINE_CODE.sub(lambda code: re.sub(r".", "`", code[0]), "\n".join(lines[first:end]))
        for number, line in enumerate(prose.split("\n"), first):
            if line.startswith("/") and (command := COMMAND.fullmatch(lines[number])):
                commands[number] = (command[1].lower(), (command[2] or "").strip())
    kept = (line for number, line in enumerate(lines) if number not in commands)
    return "\n".join(kept).rstrip(), list(commands.values())


def find_mentions(body: str) -> list[str]:
    """Every name that would be notified if it were a user's or a group's."""
    if "@" not in body and "&" not in body:
        return []
    prose = Rendered(MARKDOWN.render(body)).prose
    return list(dict.fromkeys(name for text in prose for name in MENTION.findall(text)))


def apply_suggestion(body: str, text: str, line: int) -> str:
    """The file's text after the first suggestion of a note that is anchored at `line`."""
    for token in MARKDOWN.parse(body):
        if token.type == "fence" and (reach := SUGGESTION.fullmatch(token.info.strip())):
            above, below = (min(int(count or 0), MAX_SUGGESTION_REACH) for count in reach.groups())
            return replace_lines(text, line - above, line + below, token.content)
    raise ValueError("The note has no suggestion.")
