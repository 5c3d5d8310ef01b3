"""What only GitHub has of the gate: check runs and merge queues."""

import pytest

from reviewbot.core.inbox_events import MergeGroupEvent
from reviewbot.core.verdict.gate import Gate, GateState
from reviewbot.intake.gates import answer_merge_group
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from tests.support.gates import gate, shown
from tests.support.world import finding, ref_of

pytestmark = pytest.mark.only_on("github", reason="GitLab has neither check runs nor merge groups.")
PERMISSIONS = {"contents": "write", "pull_requests": "write", "checks": "write"}


@pytest.fixture
def mr(world):
    mr = world.merge_request({"app.py": "total = 1\n"})
    world.set(GITHUB_TOKEN=world.forge.actions_token(mr.project, PERMISSIONS))
    return mr


def answer(mr):
    """The gate of a group that ends with `mr`."""
    commit = mr.project.commit(f"gh-readonly-queue/main/pr-{mr.iid}", {"merged.py": f"merged = {mr.iid}\n"})
    answer_merge_group(Services(load_settings()), ref_of(mr), MergeGroupEvent(head=commit, branch="main"))
    return shown(mr, commit)


def test_a_pending_run_is_completed_and_an_ended_one_is_replaced(world, mr):
    world.review(mr)
    world.review(mr, "--full")

    runs = mr.project.checks.written
    assert [(run.is_run, run.state, run.fields["external_id"]) for run in runs] == [
        (True, "success", "1")
    ] * 2
    assert [state for _, state in mr.project.gate_log] == ["pending", "pass"] * 2


def test_a_workflows_job_of_the_same_name_is_not_taken_for_it(mr):
    checks = Services(load_settings()).change(ref_of(mr)).checks
    failed = Gate(GateState.FAIL, "Why.")
    assert (checks.report(mr.head, failed), checks.report(mr.head, failed)) == (True, False)

    mr.project.checks.written[0].fields["external_id"] = "5d1c7a52-job"
    assert checks.report(mr.head, failed)


def test_a_token_without_the_permission_still_posts_the_review(world, mr):
    world.set(GITHUB_TOKEN=world.forge.actions_token(mr.project, PERMISSIONS | {"checks": "read"}))
    ran = world.review(mr)
    assert (ran.status, len(mr.bot_notes), gate(mr), "The gate was not set." in ran.err) == (0, 1, None, True)


def test_a_merge_group_passes_only_if_all_up_to_it_pass(world, mr):
    project = mr.project
    project.commit("second", {"bug.py": "total = 1 / 0\n"})
    project.commit("third", {"fine.py": "fine = 1\n"})
    second, third = map(project.open_merge_request, ("second", "third"))
    world.review(mr)
    world.review(third)
    world.script.findings = [finding("bug.py", 1, "total = 1 / 0", "critical")]
    world.review(second)
    project.checks.queue = [mr, second, third]

    assert answer(mr)[0] == "pass"
    assert answer(third) == (
        "fail",
        "#2 has not passed. A critical finding is open. Fix it, or have it dismissed.",
    )


@pytest.mark.parametrize("fault", ["unreviewed", "not queued", "unreadable"])
def test_a_merge_group_fails_rather_than_waits(world, mr, fault):
    if fault != "unreviewed":
        world.review(mr)
    if fault == "unreadable":
        world.forge.inject(
            "POST", "/graphql$", 403, when=lambda request: "mergeQueue" in request.params["query"]
        )
    mr.project.checks.queue = [] if fault == "not queued" else [mr]

    assert answer(mr)[0] == "fail"
