"""Our part of a description never costs the author any text, and does nothing on a forge."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.core.descriptions.own_part import stands_apart, with_own_part
from reviewbot.core.descriptions.walkthrough import Description, FileChange, description_text
from reviewbot.core.review_state import Skipped
from reviewbot.forge.github.flavored_markdown import MARKUP
from tests.core.notes.test_github_markdown import PROSE, assert_inert, hostile

OLD = with_own_part("", "Old.")
START, _, END = OLD.split("\n\n")


@given(st.lists(st.sampled_from([OLD, START, END, START[:-3], "Mine", "\r\n", " "]), max_size=8).map("".join))
def test_whatever_became_of_the_marks_only_a_whole_part_is_replaced(description):
    before, found, after = description.rpartition(OLD)
    new = with_own_part("", "New.")

    written = with_own_part(description, "New.")

    assert written == (before + new + after if found else "\n\n".join(filter(None, [description, new])))
    assert with_own_part(written, "New.") == written


def test_a_part_that_was_edited_is_the_authors_but_line_ends_are_no_edit():
    edited = OLD.replace("Old.", "Old. And mine.")
    assert with_own_part(edited, "New.").startswith(edited)
    assert "Old." not in with_own_part(OLD.replace("\n", "\r\n"), "New.")


@pytest.mark.parametrize("text", ["```", "<pre>", "<!-- a", "~~~\n```"])
def test_an_open_block_is_noticed(text):
    assert not stands_apart(text)
    assert stands_apart(f"- a\n\n> {text[:5]}")


@given(hostile, hostile)
def test_the_text_is_inert(text, name):
    said = Description(summary=f"`Closes #1`, {text}", files=[FileChange(path=name, change=text)])

    written = description_text(said, [name], [Skipped(path=name, reason=text)], "b" * 40, MARKUP)

    assert_inert(written, PROSE | {"h2", "h3", "em"})
    assert not re.search(r"(?i)(closes|fixes) `?#\d", written)


def test_the_longest_text_leaves_most_of_a_description_to_its_author():
    names = [f"{'語' * 50}{number}" for number in range(400)]
    said = Description(
        summary="語" * 9_000, files=[FileChange(path=name, change="語" * 400) for name in names]
    )
    unread = [Skipped(path=name, reason="large") for name in names]

    written = description_text(said, names, unread, "b" * 40, MARKUP)

    assert len(written.encode()) < MARKUP.note_bytes // 2
    assert written.count("other files") == 2
