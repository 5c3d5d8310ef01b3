"""A writer's approval of a head stands in for reading its unread files."""

import pytest

from reviewbot.core import limits
from reviewbot.sandbox.gitlab import DEVELOPER, MAINTAINER, REPORTER
from tests.support.story import Story, code

PROGRAM = {"tool.so": b"\x7fELF\0one"}
OLD_GITLAB = pytest.mark.only_on("gitlab", reason="Only older releases of GitLab leave approvals undated.")


@pytest.fixture
def story(world, tmp_path):
    world.set(REVIEWBOT_APPROVE="true")
    story = Story(world, tmp_path)
    story.mr.push(PROGRAM)
    return story


def cleared(story):
    result = story.review().json
    assert result["needs_person"] != ("reviewbot" in story.mr.approvals)
    return not result["needs_person"]


def test_it_holds_for_one_head_and_until_it_is_taken_back(story):
    mr, dev = story.mr, story.member("dev", DEVELOPER)
    mr.approve(dev)
    assert cleared(story)
    assert f"`dev` approved `{mr.head[:8]}`" in story.summary

    mr.push({"app.py": code("total = 0")})
    assert not cleared(story)

    mr.unapprove(dev)
    mr.approve(dev)
    assert story.review(options=["--dry-run"]).json["needs_person"] is False
    assert cleared(story)

    mr.unapprove(dev)
    assert not cleared(story)
    assert "`dev`" not in story.summary


@OLD_GITLAB
def test_so_it_does_where_approvals_have_no_date(world, story):
    world.gitlab.site.mode = "old"
    test_it_holds_for_one_head_and_until_it_is_taken_back(story)


def test_it_does_not_hold_for_another_target(story):
    story.mr.approve(story.member("dev", DEVELOPER))
    story.mr.project.set_branch("release", story.mr.target_tip)
    story.mr.retarget("release")
    assert not cleared(story)


def test_the_author_a_bot_and_a_reporter_clear_nothing(world, story):
    mr, linter = story.mr, world.forge.add_user("linter", bot=True)
    # GitHub itself refuses an author's approval.
    for user in (mr.author, linter) if world.forge.kind == "gitlab" else (linter,):
        mr.project.add_member(user, MAINTAINER)
        mr.approve(user)
    mr.approve(story.member("rita", REPORTER))
    assert not cleared(story)


@OLD_GITLAB
def test_an_approval_of_unknown_age_clears_nothing(world, story):
    world.gitlab.site.mode = "old"
    story.mr.approve(story.member("dev", DEVELOPER))
    # The same words in a comment prove nothing.
    story.mr.all_notes[-1].system = False
    assert not cleared(story)


def test_it_ends_a_no_verdict_that_came_from_unread_code(story):
    assert story.review(push={"wide.py": "x = 1; " * limits.LINE_CHARS}).json["verdict"] == "no_verdict"
    story.mr.approve(story.member("dev", DEVELOPER))
    ran = story.review()
    assert (ran.status, ran.json["verdict"]) == (0, "approved")


def test_it_holds_while_the_target_only_moves_ahead(story):
    story.mr.approve(story.member("dev", DEVELOPER))
    for number in range(25):
        story.mr.project.commit("main", {"theirs.py": f"theirs = {number}\n"})
    assert cleared(story)


def test_it_does_not_hold_for_another_merge_base(story):
    mr = story.mr
    shared = mr.head
    mr.push({"tool.so": b"\x7fELF\0two"})
    mr.approve(dev := story.member("dev", DEVELOPER))
    assert cleared(story)
    mr.project.set_branch(mr.target_branch, shared)
    mr.refresh()
    assert not cleared(story)
    mr.unapprove(dev)
    mr.approve(dev)
    assert cleared(story)
