"""Only an explicit act changes a verdict. These run without the service, as in CI."""

import pytest

from reviewbot.core.notes.markers import marked, read_marker
from reviewbot.core.review_state import BreakGlass, ReviewState
from reviewbot.sandbox.gitlab import DEVELOPER, MAINTAINER
from tests.support.notes import unsigned
from tests.support.story import Story
from tests.support.talk import GUEST
from tests.support.talk import parsed as parsed

DISMISS = "@reviewbot dismiss the count is never zero"
PROSE = (
    "Break glass is NOT justified here. Fix the critical first.",
    "Acknowledged. This is real, do not merge until it is fixed.",
    "Real bug. If we ship, we won't fix it in time. Blocker.",
)


@pytest.fixture
def story(world, tmp_path):
    world.set(REVIEWBOT_APPROVE="true")
    story = Story(world, tmp_path)
    story.member("dana", DEVELOPER)
    return story


def rewrite_marker(story, change):
    (note,) = (note for note in story.mr.bot_notes if not note.position)
    state = read_marker(note.body, ReviewState)
    change(state)
    note.body = marked(story.summary, state)
    for each in story.mr.bot_notes:
        each.body = unsigned(each.body)


@pytest.mark.parametrize("text", [*PROSE, "won't fix", "Acknowledged"])
def test_nothing_but_a_command_clears_a_critical(story, text):
    story.begin("critical")
    story.mr.comment("dana", text, story.thread)
    assert (story.review().status, story.mr.approvals) == (1, [])


def test_prose_does_not_dismiss_a_warning(story):
    story.begin()
    for text in PROSE:
        story.mr.comment("dana", text, story.thread)
    assert len(story.review().json["findings"]) == 1
    assert "dana" not in story.summary


def test_the_command_dismisses_and_its_reason_is_shown(story):
    story.begin("critical")
    story.mr.comment("dana", DISMISS, story.thread)
    assert (story.review().status, story.mr.approvals) == (0, ["reviewbot"])
    assert "`dana`: the count is never zero" in story.summary


@pytest.mark.parametrize(
    ("severity", "text"), [("critical", "break glass"), ("critical", DISMISS), ("warning", "won't fix")]
)
def test_an_edited_comment_never_counts(story, severity, text):
    story.begin(severity)
    story.mr.edit(story.mr.comment("dana", "Looking.", story.thread), text)
    assert len(story.review().json["findings"]) == 1
    assert "overrode" not in story.summary


def test_a_bot_can_neither_dismiss_nor_break_glass(story):
    story.begin()
    story.mr.project.add_member(story.world.forge.add_user("linter", bot=True), MAINTAINER)
    story.mr.comment("linter", "Acknowledged", story.thread)
    story.mr.comment("linter", "break glass")
    result = story.review().json
    assert (len(result["findings"]), result["verdict"]) == (1, "approved_with_comments")


def test_a_review_parses_no_comment(story, parsed):
    story.begin("critical")
    story.member("gus", GUEST)
    for text in [", " * 10_000] * 3 + ["break glass, " * 1_000]:
        story.mr.comment("gus", text, story.thread)
    assert story.review().status == 1
    assert not [text for text in parsed if ", , " in text or "glass, " in text]


def test_a_recorded_dismissal_that_rests_on_prose_is_reopened_and_the_summary_says_so(story):
    def dismiss(state):
        state.findings = [state.findings[0].changed(status="dismissed", dismissed_by="dana")]

    story.begin("critical")
    story.mr.comment("dana", PROSE[1], story.thread)
    rewrite_marker(story, dismiss)
    for _ in range(2):
        assert story.review().status == 1
        assert "`dana` set it aside, but" in story.summary


@pytest.mark.parametrize(("text", "stands"), [("Break glass: hotfix", True), (PROSE[0], False)])
def test_an_override_that_names_no_comment_is_checked_again_and_never_ends_in_silence(story, text, stands):
    def break_glass(state):
        state.break_glass = BreakGlass(by="dana", reason="", head=story.mr.head, target_branch="main")

    story.begin("critical")
    story.mr.comment("dana", text)
    rewrite_marker(story, break_glass)
    for _ in range(2):
        assert story.review().status == (0 if stands else 1)
    assert sum("no longer counts" in note.body for note in story.mr.bot_notes) == (0 if stands else 1)


def test_deleting_the_comment_does_not_undo_break_glass(story):
    story.begin("critical")
    note = story.mr.comment("dana", "break glass")
    assert story.review().status == 0
    story.mr.discussions.remove(note.discussion)
    assert story.review().status == 0
