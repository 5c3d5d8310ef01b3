"""Each fix is cut from the rendered note, and really applied."""

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from reviewbot.core.change_request import NotePosition
from reviewbot.core.edits.checking import check
from reviewbot.core.edits.offer import offer
from reviewbot.core.findings.submissions import Replacement
from reviewbot.core.masking.secrets import MASK
from reviewbot.core.quoting import text_lines
from reviewbot.forge.github.flavored_markdown import MARKUP as GITHUB
from reviewbot.forge.gitlab.flavored_markdown import MARKUP as GITLAB
from reviewbot.sandbox.gitlab.note_text import apply_suggestion
from tests.core.notes.test_github_markdown import Page, assert_inert
from tests.support.patches import applied

HEAD = "a" * 40
SECRET = "ghp_" + "x7Kq2Lm9Zp4Rt8Vw3Yb6Nc1Df5Gh0Js2Ae4U"
LINES = [
    "",
    " ",
    "\tx",
    "```",
    "````diff",
    "/merge",
    "@all hi",
    "-- a",
    "++ b",
    "<!-- x -->",
    ">>>",
    "é語",
    "\\",
]
lines = st.lists(st.sampled_from(LINES), max_size=4)


def offered(files, edits, thread=None, markup=GITLAB):
    contents = {path: text.encode() for path, text in files.items()}
    edits = [Replacement(path=path, old=old, new=new) for path, old, new in edits]
    return offer(check(edits, contents), thread, HEAD, markup)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(lines, lines), min_size=1, max_size=3),
    lines,
    st.sampled_from(["a.py", "a b/c d.md", 'é"`.txt']),
    st.sampled_from(["\n", "\n", "\r\n"]),
    st.booleans(),
    st.sampled_from(["", "", "\ufeff"]),
)
@example([([], [])], [], "a.py", "\n", True, "")
@example([([], [])], [], "a.py", "\r\n", True, "")
@example([(["x" * 300], ["y" * 300])], [], "a.py", "\r\n", False, "")
def test_git_applies_the_patch(places, tail, path, end, ends_in_newline, bom):
    before, after, edits = [], [], [("other", "1", "2")]
    for number, (kept, new) in enumerate(places):
        before += [*kept, f"old {number}"]
        after += [*kept, *new]
        edits.append((path, f"old {number}", "".join(f"{line}\n" for line in new)))
    # What becomes of the mark, or of the line end before them, is open when the outermost lines are deleted.
    assume(places[-1][1] or tail or ends_in_newline)
    assume(places[0][0] or places[0][1] or not bom)

    def text(rows):
        return bom + end.join(rows + tail) + (end if ends_in_newline and rows + tail else "")

    files = {path: text(before), "other": "1\n"}
    note = offered(files, edits)
    assert_inert(note)
    assert applied(note, files) == {path: text(after), "other": "2\n"}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from(["", "a\n", "a\n\n\tb\n"]))
def test_one_click_changes_only_the_edited_line(line, thread, new):
    before = "".join(f"line {number}\n" for number in range(1, 31))
    place = NotePosition(path="a", new_lines=(thread, thread), head=HEAD)
    note = offered({"a": before}, [("a", f"line {line}", new)], place)
    if abs(line - thread) <= 10:
        assert apply_suggestion(note, before, thread) == before.replace(f"line {line}\n", new)
    elif abs(line - thread) > 11:
        assert "git apply" in note


def test_on_github_one_click_covers_the_threads_range_and_no_more():
    place = NotePosition(path="a", new_lines=(2, 3))
    files = {"a": "1\n2\n3\n4\n"}
    assert Page(offered(files, [("a", "2", "two")], place, GITHUB)).fences == [["suggestion", "two\n3\n"]]
    assert "git apply" in offered(files, [("a", "4", "four")], place, GITHUB)
    assert "git apply" in offered({"a": "1\r\n2\r\n3\r\n"}, [("a", "2", "two")], place, GITHUB)


def test_a_credential_is_neither_shown_nor_overwritten():
    before = f'token = "{SECRET}"\nx = 1\n'
    masked = text_lines(before)[0]
    place = NotePosition(path="a", new_lines=(1, 1))
    note = offered({"a": before}, [("a", f"{masked}\nx = 1", f"{masked}\nx = 2")], place)
    assert SECRET not in note and MASK in note
    assert applied(note, {"a": before}) == {"a": before.replace("x = 1", "x = 2")}
    note = offered({"a": before}, [("a", masked, "token = read()")], place)
    assert apply_suggestion(note, before, 1) == "token = read()\nx = 1\n"


@pytest.mark.parametrize(
    ("edits", "complaint"),
    [
        ([("a", "x", "y")], "in 2 places"),
        ([("a", "on", "y")], "not in the head"),
        ([("a", "", "y")], "not in the head"),
        ([("a", "one", "one")], "changes nothing"),
        ([("a", "one", "1"), ("a", "one\nx", "2")], "overlap"),
        ([("a", "one", MASK)], "masked value"),
        ([("a", "one", SECRET)], "credential"),
        ([("a", "one", "⟦U+00A0⟧")], "mark"),
        ([("a", "one", "a\u202eb")], "invisible"),
        ([("a", "one", "y " * 7000)], "smaller"),
    ],
)
def test_a_bad_edit_is_refused_with_the_reason(edits, complaint):
    with pytest.raises(ValueError, match=complaint):
        offered({"a": "one\nx\nx\n"}, edits)
