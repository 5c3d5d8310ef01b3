"""No model is called for a token that cannot post."""

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.jobs.review.prepare import plan_request
from reviewbot.jobs.services import Services
from reviewbot.sandbox.gitlab import DEVELOPER, REPORTER
from reviewbot.settings import load_settings
from tests.support.world import ref_of

CAUSES = {
    "scope": (
        lambda world: setattr(world.gitlab.bot, "scopes", ["read_api", "read_repository"]),
        "`api` scope",
    ),
    "role": (lambda world: world.project.add_member(world.gitlab.bot, REPORTER), "Developer role"),
    "invited as Reporter": (lambda world: invite(world, own=0, most=REPORTER), "Developer role"),
    "archived": (lambda world: setattr(world.project, "archived", True), "archived"),
}


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": "value = 1\n"})


def invite(world, own, most):
    world.gitlab.add_project("platform/tools")
    group = world.gitlab.group("platform")
    group.members[world.gitlab.bot] = DEVELOPER
    world.project.add_member(world.gitlab.bot, own)
    world.project.invite(group, most)


@pytest.mark.parametrize(("cause", "mend"), CAUSES.values(), ids=CAUSES)
def test_nothing_is_spent_on_a_review_that_cannot_be_posted(world, mr, cause, mend):
    cause(world)
    ran = world.review(mr)
    assert (ran.status, mend in ran.err, len(world.api.calls)) == (2, True, 0)
    assert world.review(mr, "--no-post").status == 0


@pytest.mark.parametrize(("cause", "mend"), CAUSES.values(), ids=CAUSES)
def test_no_reply_is_planned_that_cannot_be_posted(world, mr, cause, mend):
    note = mr.comment("author", "@reviewbot why?")
    request = ReviewRequest(
        post=True, question={"discussion": note.discussion.id, "note": note.id, "mentioned": True}
    )
    cause(world)
    with pytest.raises(SetupError, match=mend):
        plan_request(Services(load_settings()), ref_of(mr), request)


@pytest.mark.parametrize("own", [0, REPORTER])
def test_a_developer_through_an_invited_group_may_review(world, mr, own):
    invite(world, own, most=DEVELOPER)
    assert (world.review(mr).status, len(mr.bot_notes)) == (0, 1)


@pytest.mark.parametrize("status", [400, 404])
def test_nothing_is_spent_with_a_token_that_gitlab_does_not_describe(world, mr, status):
    world.gitlab.inject("GET", "/personal_access_tokens/self", status, times=None)
    assert (world.review(mr).status, len(world.api.calls)) == (2, 0)


def test_a_process_asks_about_its_token_once(world, mr):
    services = Services(load_settings())
    for _ in range(2):
        plan_request(services, ref_of(mr), ReviewRequest(post=True))
    paths = [request.path for request in world.gitlab.requests]
    assert paths.count("/api/v4/personal_access_tokens/self") == 1
    assert not any(path.endswith(f"/members/all/{world.gitlab.bot.id}") for path in paths)
