"""What the summary says of files that were not read in full."""

import pytest

from reviewbot.core.change.waivers import patterns_for
from reviewbot.core.files.globs import Globs, literal_pattern
from reviewbot.core.notes.markers import read_marker
from reviewbot.core.notes.rendering import summary_text
from reviewbot.core.notes.summary_layout import lay_out
from reviewbot.core.review_state import ReviewState, Skipped
from reviewbot.forge.gitlab.flavored_markdown import MARKUP

LOGO = Skipped(path="logo.png", reason="picture, font or sound", waived=True)


def unread(*names):
    return [Skipped(path=name, reason="binary", waiver=literal_pattern(name)) for name in names]


def test_unread_and_digested_files_are_in_the_open_and_waived_ones_are_folded():
    state = ReviewState(
        not_reviewed=[*unread("tool.so"), LOGO], digested={"uv.lock": "lock file"}, reviewable_files=1
    )
    shown, _, folded = summary_text(state, {}, MARKUP).partition("<details>")
    assert "- Binary: `tool.so`" in shown
    assert 'add `"/tool.so"` to `exclude`' in shown
    assert "`uv.lock` (lock file)" in shown
    assert "logo.png" not in shown
    assert "logo.png" in folded


def test_a_change_that_is_all_waived_needed_no_reading():
    text = summary_text(ReviewState(not_reviewed=[LOGO], cast="approval"), {}, MARKUP)
    assert text.startswith("## ✅ Approved\n\nNothing needed reading")


def test_the_counts_outlast_the_markers_room():
    state = ReviewState(not_reviewed=[*unread(*(f"{number}.so" for number in range(230))), *[LOGO] * 250])
    text = summary_text(read_marker(lay_out(state, {}, MARKUP).first({}), ReviewState), {}, MARKUP)
    assert "the 230 files that were not read" in text
    assert "250 files waived" in text


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("vendor/zip/{}/a.go", "/vendor/zip/"), ("data/[a]/{}.bin", "/data/\\[a\\]/*.bin"), ("src/{}.py", None)],
)
def test_many_files_get_one_pattern_unless_it_would_waive_a_teams_own_code(name, pattern):
    items = unread(*map(name.format, range(5)))
    patterns = patterns_for([*items, Skipped(path=".gitlab-ci.yml", reason="too large to read")])
    assert patterns == ([pattern] if pattern else [item.waiver for item in items])
    assert all(Globs(patterns)(item.path) for item in items)
