"""Replies keep tables, quotes and emphasis, as two parsers render them."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewbot.forge.github.flavored_markdown import MARKUP as GITHUB
from reviewbot.forge.gitlab.flavored_markdown import MARKUP as GITLAB
from tests.core.notes.test_github_markdown import ON_GITHUB, PROSE, Page, assert_inert
from tests.core.notes.test_markdown import PARSER, PIECES, REFERENCE

TAGS = PROSE | {"table", "thead", "tbody", "tr", "th", "td", "blockquote", "em"}
MORE = [
    "\n> ",
    "\n|",
    " | ",
    "\\|",
    "\\\\|",
    "`|`",
    "`a|@b`",
    " *a",
    "a* ",
    " _",
    "_ ",
    "\n|a|b|\n|:-|-:|\n|",
]
pieces = st.one_of(st.sampled_from(MORE), st.sampled_from([*PIECES, *ON_GITHUB]))
hostile = st.lists(pieces, max_size=16).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["{}", "> {}", "a|b\n-|-\n{}|c", "{}|b\n-|-", "> a|b\n> -|-\n> c|`{}`", "*{}*"]), hostile
)
@example("_{}_", "JIRA-6")
@example("a|b\n-|-\n`{}`|c", "\\\\|@all <img src=x>")
def test_hostile_text_is_inert(frame, text):
    assert_inert(GITHUB.reply(frame.format(text)), TAGS)
    note = GITLAB.reply(frame.format(text))
    assert not re.search(r"(?m)^/\w|\r|<!--|^ *>>> *$", note)
    assert Page(note).tags <= TAGS
    for token in PARSER.parse(note):
        assert token.tag in TAGS or token.type == "inline"
        assert not re.match("suggestion|math", token.info)
        for child in token.children or []:
            assert child.type in {"text", "softbreak"} or child.tag in {"code", "strong", "em"}
            assert child.type != "text" or not REFERENCE.search(child.content)


@pytest.mark.parametrize("markup", [GITHUB, GITLAB])
def test_safe_markdown_is_kept(markup):
    text = "It is *not* **safe**:\n\n| Input | Result |\n| :--- | ---: |\n| `a \\| b` | *none* |\n\n> - One\n> - two"
    assert markup.reply(text) == text
    assert {"table", "blockquote", "em", "strong"} <= Page(text).tags
    assert markup.reply("So:\na|b\n-|-\n`x|y`|@mia|_c_") == (
        "So:\n\n| a | b |\n| --- | --- |\n| `x\\|y` | `@mia` \\| *c* |"
    )
