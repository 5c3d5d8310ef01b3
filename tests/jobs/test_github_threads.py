"""GitHub takes comments only on lines that its diff shows, and a fix replaces the lines of its comment."""

import pytest

from tests.support.world import finding, numbered_lines

pytestmark = pytest.mark.only_on("github", reason="GitLab takes a comment on any line.")
BEFORE = numbered_lines(60)
AFTER = BEFORE.replace("value_20 = 20", "value_20 = 0")


def reviewed(world, line, first, last):
    """The one thread, for a finding that quotes these lines and offers one line for them."""
    mr = world.merge_request({"app.py": AFTER}, {"app.py": BEFORE})
    quote = "\n".join(AFTER.splitlines()[first - 1 : last])
    world.script.findings = [finding("app.py", line, quote, suggestion="mended = 1")]
    world.review(mr)
    (thread,) = mr.threads
    assert any(f"({world.link_to(thread)})" in note.body for note in mr.bot_notes)
    return mr, thread


@pytest.mark.parametrize(("first", "last"), [(20, 20), (19, 22), (17, 23)])
def test_a_fix_inside_a_hunk_replaces_exactly_its_lines(world, first, last):
    mr, thread = reviewed(world, 20, first, last)
    lines = AFTER.splitlines()
    lines[first - 1 : last] = ["mended = 1"]
    assert mr.apply_suggestion(thread).splitlines() == lines


def test_a_fix_that_leaves_the_hunk_is_plain_code(world):
    _, thread = reviewed(world, 20, 20, 24)
    assert thread.position["new_line"] == 20
    assert "```python\nmended = 1\n```" in thread.body


def test_a_finding_outside_the_diff_gets_a_thread_on_the_file(world):
    _, thread = reviewed(world, 50, 50, 50)
    assert "At `app.py:50`." in thread.body
    assert "```python\nmended = 1\n```" in thread.body
