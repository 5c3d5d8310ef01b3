import pytest

from reviewbot.sandbox.gitlab.site import DEVELOPER, MAINTAINER, REPORTER
from tests.support.story import Story, bug, code

MORE = code() + "more = 1\n"


@pytest.fixture
def story(world, tmp_path):
    return Story(world, tmp_path)


@pytest.mark.parametrize("reply", [None, "Acknowledged"], ids=["resolved", "answered"])
def test_a_dismissed_warning_is_raised_again_only_when_it_gets_worse(story, reply):
    story.coordinator_joins(story.begin())
    maintainer = story.member("mia", MAINTAINER)
    if reply:
        story.mr.comment(maintainer, reply, story.thread)
    else:
        story.mr.resolve(maintainer, story.thread)
    assert story.review(bug(title="Other words"), push=MORE).json["verdict"] == "approved"
    assert not story.replies
    assert story.review(bug("critical"), push=MORE + "last = 1\n").status == 1
    assert "**Worse:**" in story.summary
    assert story.review().status == 1
    assert not story.thread.resolved
    assert ["is now critical" in text for text in story.replies] == [True]


@pytest.mark.parametrize(
    ("is_author", "level", "allowed"),
    [(True, DEVELOPER, False), (True, MAINTAINER, True), (False, DEVELOPER, True), (False, REPORTER, False)],
)
def test_who_may_dismiss_a_critical_finding(story, is_author, level, allowed):
    story.world.set(REVIEWBOT_APPROVE="true")
    story.begin("critical")
    user = story.mr.author if is_author else story.member("dana", level)
    story.mr.project.add_member(user, level)
    story.mr.comment(user, "@reviewbot dismiss it is safe", story.thread)
    assert story.review().status == (0 if allowed else 1)
    assert bool(story.mr.changes_requested) != allowed
    assert f"`{user.username}`" in story.summary
    assert ("### Dismissed" in story.summary) == allowed


def test_a_bystander_cannot_dismiss_a_warning(story):
    story.begin()
    story.mr.comment(story.member("rita", REPORTER), "Won't fix.", story.thread)
    assert story.review().json["findings"]
    assert "rita" not in story.summary


def test_reopening_a_thread_reopens_its_finding_and_withdraws_the_approval(story):
    story.world.set(REVIEWBOT_APPROVE="true")
    story.begin("critical")
    developer = story.member("dana", DEVELOPER)
    story.mr.resolve(developer, story.thread)
    story.review()
    assert story.mr.approvals
    story.mr.resolve(developer, story.thread, False)
    assert story.review().status == 1
    assert not story.mr.approvals


@pytest.mark.only_on("gitlab", reason="On GitHub no push resolves a thread.")
def test_a_thread_that_a_push_resolved_is_not_dismissed_but_a_person_can_still_do_so(story):
    story.mr.project.resolve_outdated_diff_discussions = True
    story.mr.project.add_member(story.mr.author, MAINTAINER)
    story.begin("critical")
    assert story.review(push=code("total = cost / count")).status == 1
    assert story.thread.resolved
    developer = story.member("dana", DEVELOPER)
    story.mr.resolve(developer, story.thread, False)
    story.mr.resolve(developer, story.thread)
    assert story.review().status == 0


def test_a_developer_who_pushes_to_anothers_change_overrules_nothing_there(story):
    story.world.set(REVIEWBOT_APPROVE="true")
    dana = story.member("dana", DEVELOPER)
    story.mr.project.pusher = "dana"
    story.review(bug("critical"), push={"tool.exe": b"MZ\0\0"})
    story.mr.comment(dana, "@reviewbot dismiss it is safe", story.thread)
    story.mr.comment(dana, "break glass")
    story.mr.approve(dana)
    ran = story.review()
    assert (ran.status, ran.json["needs_person"], story.mr.approvals) == (1, True, ["dana"])
