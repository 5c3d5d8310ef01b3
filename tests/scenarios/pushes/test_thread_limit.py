"""At most eight warnings have an open thread. The others wait in the summary, and count."""

import re

import pytest
from markdown_it import MarkdownIt

from reviewbot.core import limits
from tests.support.story import CLEAN, Story
from tests.support.world import finding, numbered_lines

NEW = numbered_lines(40, "new")
ELSEWHERE = {"other.py": "other = 1\n"}


def at(line, severity="warning", **more):
    return finding("new.py", line, f"new_{line} = {line}", severity, f"Bug {line}", **more)


def warnings(count):
    return [at(line) for line in range(1, count + 1)]


@pytest.fixture
def story(world, tmp_path):
    story = Story(world, tmp_path)
    story.mr.push({"new.py": NEW})
    return story


def keys(ran):
    return {int(item["title"].split()[1]): item["key"] for item in ran.json["findings"]}


def open_threads(story):
    unresolved = (thread for thread in story.mr.threads if not thread.resolved)
    return sorted(int(re.search(r"Bug (\d+)", thread.body)[1]) for thread in unresolved)


def test_the_best_eight_get_threads_and_the_rest_are_whole_in_the_summary(story):
    long = at(2, explanation="It goes wrong. " * 30, suggestion="new_2 = -2")
    ran = story.review(*map(at, range(12, 2, -1)), long, at(20, "critical"))

    assert open_threads(story) == [*range(5, 13), 20]
    assert list(keys(ran)) == [20, *range(12, 1, -1)]
    assert "Bug 4, explained." in story.summary
    assert "Waiting for a thread: 3 warnings." in story.summary
    html = MarkdownIt().render(story.summary)
    assert re.search(
        r"(?s)Bug 2 .*<details>.*goes wrong.*new_2 = -2\n</code></pre>\s*</details>\s*</li>", html
    )


def test_freed_room_goes_to_the_best_waiting_warnings_where_their_code_is_now(story):
    key = keys(story.review(*warnings(12)))
    story.mr.resolve("author", story.mr.threads[0])
    story.review(push={"new.py": "import os\n" + NEW}, fixed=[key[2], key[9]])

    assert open_threads(story) == [3, 4, 5, 6, 7, 8, 10, 11]
    assert [thread.position["new_line"] for thread in story.mr.threads[8:]] == [11, 12]
    assert "Bug 10, explained." in story.mr.threads[8].body
    assert "0 new, 2 fixed, 9 still open" in story.summary
    assert "Waiting for a thread: 1 warning." in story.summary


def test_waiting_warnings_withhold_approval_until_each_is_dismissed(story):
    story.world.set(REVIEWBOT_APPROVE="true")
    story.review(*warnings(10))
    for verdict, left in (("minor_issues", [9, 10]), ("approved", [])):
        assert not story.mr.approvals
        for thread in story.mr.unresolved:
            story.mr.resolve("author", thread)
        assert (story.review().json["verdict"], open_threads(story)) == (verdict, left)
    assert story.mr.approvals
    assert "Waiting" not in story.summary


def test_a_waiting_warning_on_removed_code_gets_its_thread_there(story):
    removed = finding("app.py", 10, "value_10 = 10", title="Bug 99")
    key = keys(story.review(*warnings(8), removed, push=CLEAN.replace("value_10 = 10\n", "")))
    story.review(push=ELSEWHERE, fixed=[key[1]])

    position = story.mr.threads[-1].position
    assert (position["old_path"], position["old_line"], position.get("new_line")) == ("app.py", 10, None)


def test_a_waiting_warning_that_becomes_critical_needs_no_room(story):
    story.review(*warnings(9))
    story.review(at(9, "critical"), push=ELSEWHERE)
    assert open_threads(story) == list(range(1, 10))


def test_a_warning_that_is_back_waits_for_room_to_reopen_its_thread(story):
    key = keys(story.review(*warnings(9)))
    story.review(push=ELSEWHERE, fixed=[key[1]])
    ran = story.review(at(1), push={"other.py": "other = 2\n"})
    assert (open_threads(story), len(keys(ran))) == (list(range(2, 10)), 9)
    assert "Bug 1, explained." in story.summary

    story.review(push={"other.py": "other = 3\n"}, fixed=[key[2]])
    assert (open_threads(story), len(story.mr.threads)) == ([1, *range(3, 10)], 9)


@pytest.mark.parametrize("route", ["publish batch", "post lone thread"])
def test_an_error_after_a_write_passes_no_limit_and_doubles_nothing(story, route):
    if route == "post lone thread":
        story.world.fail("begin batch", 404, times=None)
    story.world.fail(route, 500, times=2, after=True)
    story.review(*warnings(12))
    assert open_threads(story) == list(range(1, 9))


def test_the_threads_of_a_job_that_died_take_up_room(story):
    story.world.fail(("begin batch", "post summary"), 403, times=None)
    assert story.review(*warnings(10)).status > 1
    story.world.forge.clear_faults()

    ran = story.review(*reversed(warnings(10)))
    assert (open_threads(story), len(keys(ran))) == (list(range(1, 9)), 10)


def test_a_thread_that_could_not_be_resolved_keeps_its_room(story):
    key = keys(story.review(*warnings(9)))
    story.world.fail("resolve", 500, times=None)
    story.review(push=ELSEWHERE, fixed=[key[1]])
    assert open_threads(story) == list(range(1, 9))

    story.world.forge.clear_faults()
    story.review()
    assert open_threads(story) == list(range(2, 10))


def test_a_thread_that_is_refused_leaves_its_room_to_the_next(story):
    story.world.fail("begin batch", 404, times=None)
    story.world.fail("post lone thread", 400)
    story.review(*warnings(10))
    assert open_threads(story) == list(range(2, 10))


def test_warnings_that_fit_nowhere_withhold_approval(story, monkeypatch):
    monkeypatch.setattr(limits, "NOTE_CHARS", 4_000)
    story.world.set(REVIEWBOT_APPROVE="true")
    key = keys(story.review(*warnings(40)))
    assert "had no room in this note" in story.summary

    assert story.review(push=ELSEWHERE, fixed=key.values()).json["verdict"] == "no_verdict"
    assert not story.mr.approvals
