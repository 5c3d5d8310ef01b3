"""An approval and an override hold for a merge base, which can change under the same head."""

import time

import pytest
from sqlalchemy import update

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.inbox_events import WHOLE_PROJECT, PushEvent
from reviewbot.intake.sweep import sweep
from reviewbot.sandbox.github.webhooks import of_push
from reviewbot.sandbox.gitlab import MAINTAINER
from reviewbot.store import connections, events, feedback
from reviewbot.store.schema import Job
from tests.support.talk import summary_of, talking  # noqa: F401
from tests.support.world import finding, numbered_lines, ref_of

UNREAD = "run(request.args['command'])"


@pytest.fixture
def mr(world):
    """Its branch starts from a commit that the target will lose."""
    world.set(REVIEWBOT_APPROVE="true")
    project = world.forge.add_project("acme/shop", {"README.md": "A shop.\n"})
    project.set_branch("before", "main")
    project.commit("main", {"shell.py": f"{UNREAD}\n"})
    project.commit("feature", {"app.py": numbered_lines(3)})
    project.add_member(world.forge.add_user("max"), MAINTAINER)
    return project.open_merge_request("feature")


def rewind(world, mr):
    """The forge makes a new diff, but sends no hook about the change and may leave `updated_at`."""
    updated_at = mr.updated_at
    mr.project.set_branch("main", "before")
    mr.updated_at = updated_at
    world.script.findings = [finding("shell.py", 1, UNREAD, "critical")]


def approved_by(service, mr):
    service.tell(mr)
    service.settle()
    assert mr.approvals == ["reviewbot"]
    return service


def assert_reviewed_again(world, mr):
    assert any(UNREAD in call.request.text for call in world.api.calls)
    assert (mr.approvals, mr.changes_requested) == ([], ["reviewbot"])


def pushed(service, mr, branch="main"):
    events.add(
        service.db, ChangeRef(ref_of(mr).forge, mr.project.path, WHOLE_PROJECT), PushEvent(branch=branch)
    )


def swept(service, mr):
    connections.connect(service.db, ref_of(mr).forge, mr.project.path)
    sweep(service.services, time.time() + 3_600)


@pytest.mark.parametrize("news", [pushed, swept, lambda service, mr: service.tell(mr)])
def test_the_service_reviews_what_a_rewound_target_brings_in(world, start, mr, news):
    service = approved_by(start(), mr)
    rewind(world, mr)

    news(service, mr)
    service.settle()

    assert_reviewed_again(world, mr)


def test_the_push_hook_is_enough(world, talking, mr):  # noqa: F811
    talk = talking()
    world.script.findings = []
    approved_by(talk.service, mr)
    rewind(world, mr)

    if world.forge.kind == "github":
        talk.post(of_push(mr.project, mr.project.pushes[-1]))
    else:
        project = {"path_with_namespace": mr.project.path}
        talk.post({"object_kind": "push", "ref": "refs/heads/main", "project": project})

    assert_reviewed_again(world, mr)


def test_a_push_hook_that_comes_before_the_new_diff_is_looked_into_again(world, start, mr):
    service = approved_by(start(), mr)
    rewind(world, mr)
    mr.lag(1)

    pushed(service, mr)
    service.settle()

    assert_reviewed_again(world, mr)


def test_an_approval_by_a_release_that_stored_no_base_goes_too(world, start, mr):
    service = approved_by(start(), mr)
    with service.db.write() as session:
        session.execute(update(Job).values(base=None))
    rewind(world, mr)

    swept(service, mr)
    service.settle()

    assert_reviewed_again(world, mr)


def test_a_target_that_moves_ahead_changes_nothing(world, start, mr):
    service = approved_by(start(), mr)
    mr.project.commit("main", {"other.py": "value = 1\n"})

    pushed(service, mr)
    swept(service, mr)
    service.settle()

    assert (len(service.jobs), mr.approval_log) == (1, [("approve", mr.head)])


def test_a_push_to_a_branch_that_no_review_targets_costs_no_request(world, start, mr):
    service = approved_by(start(), mr)
    before = len(world.forge.requests)

    pushed(service, mr, "feature")
    service.settle()

    assert len(world.forge.requests) == before


def test_with_no_review_to_follow_the_approval_goes_and_the_summary_stops_claiming_it(world, start, mr):
    service = approved_by(start(), mr)
    feedback.set_paused(service.db, ref_of(mr), "max")
    rewind(world, mr)

    pushed(service, mr)
    service.settle()

    assert (mr.approvals, len(service.jobs)) == ([], 1)
    assert "Approved" not in summary_of(mr)


def test_a_command_withdraws_the_approval_before_it_calls_a_model(world, mr):
    world.review(mr)
    rewind(world, mr)
    seen = []
    world.script.answers["coordinator"] = lambda request: seen.append(list(mr.approvals)) or keep(request)
    keep = type(world.script)()

    assert world.review(mr).status == 1
    assert seen == [[]]
    assert_reviewed_again(world, mr)


@pytest.mark.either_forge
def test_no_approval_stands_if_the_target_is_rewound_as_it_is_cast(world, mr):
    world.before("approve", lambda: rewind(world, mr))
    assert (world.review(mr).status, mr.approvals) == (3, [])


def test_break_glass_does_not_cover_what_a_rewound_target_brings_in(world, mr):
    mr.comment("max", "break glass: hotfix")
    world.review(mr)
    assert mr.approvals == ["reviewbot"]
    rewind(world, mr)

    assert world.review(mr).status == 1
    assert_reviewed_again(world, mr)
