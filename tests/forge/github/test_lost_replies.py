"""On GitHub any writer, and so the author, can edit or delete the bot's replies."""

import pytest

from reviewbot.sandbox.gitlab.site import DEVELOPER
from tests.support.story import Story, bug, code

pytestmark = pytest.mark.only_on("github", reason="GitLab lets nobody edit another's note")
MORE = code() + "more = 1\n"


@pytest.fixture
def story(world, tmp_path):
    world.set(REVIEWBOT_APPROVE="true")
    story = Story(world, tmp_path)
    story.mr.project.add_member(story.mr.author, DEVELOPER)
    return story


@pytest.fixture(params=["deleted", "edited"])
def lose_last_reply(request, story):
    def lose():
        reply = story.thread.notes[-1]
        if request.param == "deleted":
            story.mr.delete(reply)
        else:
            story.mr.edit(reply, "Never mind.", story.mr.author)

    return lose


def assert_still_blocks(story):
    assert story.review().status == 1
    assert not story.mr.approvals
    assert story.mr.project.gate_log[-1] == (story.mr.head, "fail")


def test_a_warnings_dismissal_does_not_pass_to_the_critical_finding(story, lose_last_reply):
    story.coordinator_joins(story.begin())
    dana = story.member("dana", DEVELOPER)
    story.mr.comment(dana, "@reviewbot dismiss it is minor", story.thread)
    assert story.review(bug("critical"), push=MORE).status == 1
    lose_last_reply()
    assert_still_blocks(story)
    assert "is now critical" in story.replies[-1]
    story.mr.comment(dana, "@reviewbot dismiss count is never zero", story.thread)
    assert story.review().status == 0


def test_an_earlier_fix_does_not_close_a_finding_that_is_back(story, lose_last_reply):
    key = story.begin("warning")
    changed = "total = price / (count)"
    story.review(push=code(changed), fixed=[key])
    assert story.thread.resolved
    story.coordinator_joins(key)
    story.review(bug("critical", quote=changed), options=["--full"])
    assert "is back" in story.replies[-1]
    lose_last_reply()
    assert_still_blocks(story)
    assert "is back" in story.replies[-1]
