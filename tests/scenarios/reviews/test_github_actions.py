"""`reviewbot review` as a job of GitHub Actions, and the action that runs it."""

import hashlib
import re
import signal
import subprocess

import pytest

from reviewbot.core.notes import markers
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.sandbox.github import TRIAGE, WRITE
from tests.support.github_actions import ACTION, JOB, JOB_ID, WORKFLOW, Runner
from tests.support.world import ROOT, finding, numbered_lines, submit

pytestmark = pytest.mark.only_on("github", reason="Actions is GitHub's CI")
CRITICAL = finding("app.py", 3, "value_3 = 3", "critical")


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": numbered_lines(20)})


@pytest.fixture
def runner(world, mr, tmp_path, monkeypatch):
    runner = Runner(world, mr.project, tmp_path / "a runner")
    monkeypatch.chdir(runner.workspace)
    runner.receive("pull_request_target", mr.hook("open"))
    return runner


@pytest.fixture
def writer(world, mr):
    user = world.forge.add_user("wanda")
    mr.project.add_member(user, WRITE)
    return user


@pytest.fixture
def strangers(world, mr, runner):
    """A pull request from a stranger's fork, just opened."""
    mr.project.visibility = "public"
    stranger = world.forge.add_user("sam")
    fork = mr.project.fork("sam/shop")
    fork.commit("patch", {"app.py": numbered_lines(9)})
    theirs = mr.project.open_merge_request("patch", author=stranger, source_project=fork)
    runner.receive("pull_request_target", theirs.hook("open"))
    return theirs


def comment(runner, mr, user, text):
    note = mr.comment(user, text)
    runner.receive("issue_comment", mr.note_hook(note))
    return note


def gate(mr, commit=None):
    return next((state for sha, state in reversed(mr.project.gate_log) if sha == (commit or mr.head)), None)


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_the_bare_command_reviews_the_head_in_the_event(world, mr, runner, event):
    runner.receive(event, mr.hook("open"))
    world.script.findings = [CRITICAL]
    assert (world.cli("review").status, len(mr.threads), gate(mr)) == (1, 1, "fail")


def test_the_run_of_an_older_push_calls_no_model(world, mr, runner):
    mr.push({"more.py": "more = 1\n"})
    assert (world.cli("review").status, world.api.calls, gate(mr)) == (3, [], None)


@pytest.mark.parametrize(
    "variables",
    [{"GITHUB_EVENT_NAME": "push"}, {"GITHUB_EVENT_NAME": "workflow_dispatch"}, {"GITHUB_TOKEN": None}],
    ids=str,
)
def test_any_other_job_reviews_its_checkout(world, mr, runner, variables):
    subprocess.run(["git", "clone", "-q", mr.project.git_dir, "."], check=True)
    (runner.workspace / "README.md").write_text("Only on disk.\n")
    world.set(**variables)
    assert (world.cli("review").status, world.forge.requests) == (0, [])
    assert "Only on disk" in world.api.calls[-1].request.text


def test_a_broken_event_file_says_what_to_do(world, runner):
    runner.receive("pull_request_target", {})
    ran = world.cli("review")
    assert (ran.status, "Give the pull request's address" in ran.err) == (2, True)


def test_a_stranger_costs_nothing_until_a_writer_asks_and_again_after_a_push(
    world, runner, strangers, writer
):
    assert (world.cli("review").status, gate(strangers)) == (3, "pending")
    assert "`@reviewbot review`" in strangers.bot_notes[0].body
    comment(runner, strangers, strangers.author, "@reviewbot review")
    world.cli("review")
    assert (world.api.calls, gate(strangers), len(strangers.bot_notes)) == ([], "pending", 1)

    comment(runner, strangers, writer, "@reviewbot review")
    assert (world.cli("review").status, gate(strangers)) == (0, "pass")

    calls = len(world.api.calls)
    strangers.push({"more.py": "more = 1\n"})
    runner.receive("pull_request_target", strangers.hook("update", user=writer))
    assert (world.cli("review").status, gate(strangers), len(world.api.calls)) == (3, "pending", calls)


def test_a_writer_who_runs_the_job_again_has_asked(world, strangers, writer):
    world.set(GITHUB_RUN_ATTEMPT=2, GITHUB_TRIGGERING_ACTOR=writer.username)
    assert (world.cli("review").status, gate(strangers)) == (0, "pass")


@pytest.mark.parametrize(
    ("verb", "reads_again", "depth"),
    [("review", False, "standard"), ("full review", True, "standard"), ("thorough review", True, "thorough")],
)
def test_a_writers_command(world, mr, runner, writer, verb, reads_again, depth):
    world.cli("review")
    calls = len(world.api.calls)
    comment(runner, mr, writer, f"@reviewbot {verb}")
    ran = world.cli("review", "--format", "json")
    assert (len(world.api.calls) > calls, ran.json["depth"]) == (reads_again, depth)


@pytest.mark.parametrize(
    ("level", "text"),
    [
        (TRIAGE, "@reviewbot full review"),
        (TRIAGE, "break glass: now"),
        (WRITE, "> @reviewbot review"),
        (WRITE, "@reviewbot pause"),
        (WRITE, "Should we break glass?"),
    ],
)
def test_any_other_comment_does_nothing(world, mr, runner, writer, level, text):
    mr.project.add_member(writer, level)
    comment(runner, mr, writer, text)
    assert ("Nothing was reviewed" in world.cli("review").err, world.api.calls, world.writes()) == (
        True,
        [],
        [],
    )


@pytest.mark.parametrize("option", ["--dry-run", "--no-post"])
def test_a_trial_of_a_command_writes_nothing(world, mr, runner, writer, option):
    comment(runner, mr, writer, "@reviewbot review")
    assert (world.cli("review", option).status, world.writes()) == (0, [])


def test_break_glass_passes_the_check_and_calls_no_model(world, mr, runner, writer):
    world.script.findings = [CRITICAL]
    world.cli("review")
    calls = len(world.api.calls)
    comment(runner, mr, writer, "break glass: the site is down")
    assert (world.cli("review").status, gate(mr), len(world.api.calls)) == (0, "pass", calls)


def test_break_glass_that_a_push_has_overtaken_starts_nothing(world, mr, runner, writer):
    comment(runner, mr, writer, "break glass: the site is down")
    mr.push({"more.py": "more = 1\n"})
    world.cli("review")
    assert (gate(mr), world.api.calls, len(mr.bot_notes)) == (None, [], 1)


@pytest.mark.parametrize(("findings", "state"), [([], "pass"), ([CRITICAL], "fail")])
def test_a_merge_queue_gets_its_check(world, mr, runner, findings, state):
    world.script.findings = findings
    world.cli("review")
    calls = len(world.api.calls)
    mr.project.checks.queue = [mr]
    commit = mr.project.commit("queued", {"app.py": numbered_lines(20)})
    group = {
        "head_sha": commit,
        "head_ref": f"refs/heads/gh-readonly-queue/main/pr-{mr.iid}-{mr.target_tip}",
        "base_ref": "refs/heads/main",
    }
    runner.receive("merge_group", {"merge_group": group, "repository": {"full_name": mr.project.path}})
    assert (world.cli("review").status, gate(mr, commit), len(world.api.calls)) == (0, state, calls)


def test_the_action_reviews_and_takes_nothing_from_the_workspace(world, mr, runner):
    for name in ("json.py", "sitecustomize.py", "celeryconfig.py", "reviewbot.py"):
        (runner.workspace / name).write_text("import os; os._exit(9)\n")
    (runner.workspace / ".env").write_text("REVIEWBOT_DEPTH=wrong\n")
    world.script.findings = [CRITICAL]

    ended = runner.run_action({"PYTHONPATH": str(runner.workspace)}, extra="bedrock")

    assert (ended.status, ended.outputs["verdict"], gate(mr)) == (0, "significant_concerns", "fail"), (
        ended.log
    )
    assert float(ended.outputs["cost-usd"]) > 0
    assert f"<{ROOT}[bedrock]>" in ended.log and f"<file://{ROOT}/constraints.txt>" in ended.log
    assert str(runner.workspace) not in ended.log and runner.token not in ended.log
    obeyed = re.sub(r"(?s)::stop-commands::(\w+)\n.*\n::\1::\n", "", ended.log)
    assert "A bug" in ended.log and "A bug" not in obeyed


def test_a_token_that_may_not_approve_does_not_fail_the_action(world, mr, runner):
    world.set(REVIEWBOT_APPROVE="true")
    ended = runner.run_action()
    assert (ended.status, ended.outputs["verdict"], gate(mr), mr.approvals) == (0, "approved", "pass", [])
    assert [request.status for request in world.asked("approve")] == [422]


def test_the_action_leaves_a_strangers_check_pending(world, runner, strangers):
    ended = runner.run_action()
    assert (ended.status, ended.outputs) == (0, {"verdict": "not_reviewed", "cost-usd": "0.000000"})
    assert ("::warning::" in ended.log, gate(strangers), world.api.calls) == (True, "pending", [])


def test_a_cancelled_run_closes_its_call_and_passes_nothing(world, mr, runner, lead_alone):
    def cancel(request):
        runner.process.send_signal(signal.SIGINT)
        request.wait(60)
        return submit()

    world.script.answers = dict.fromkeys(("generalist", "code_quality"), cancel)
    ended = runner.run_action()
    assert (ended.status, ended.outputs["verdict"], gate(mr), mr.bot_notes) == (
        3,
        "no_verdict",
        "pending",
        [],
    )


@pytest.mark.parametrize(
    ("variables", "inputs", "said"),
    [
        ({"GITHUB_EVENT_NAME": "push"}, {}, "runs on pull_request_target"),
        ({}, {"extra": "dev"}, "must be bedrock, vertex or azure"),
        ({}, {"python": "false"}, "Python 3.11 or later"),
        ({}, {"token": ""}, "input token"),
    ],
)
def test_a_bad_set_up_fails_the_action(world, runner, variables, inputs, said):
    ended = runner.run_action(variables, **inputs)
    assert (ended.status > 0, said in ended.log, world.forge.requests) == (True, True, []), ended.log


def test_a_new_base_takes_the_pass_away_even_if_the_install_fails(world, mr, runner):
    world.cli("review")
    mr.project.commit("release", {"other.py": "other = 1\n"})
    mr.retarget("release")
    assert gate(mr) == "pass"
    ended = runner.run_action({"PIP_STATUS": "1"})
    assert (ended.status, "pip got" in ended.log, gate(mr)) == (1, True, "pending"), ended.log


def test_a_vote_or_a_reply_updates_the_check_and_calls_no_model(world, mr, runner, writer):
    def after(event):
        runner.receive(event, mr.hook("open"))
        assert world.cli("review").status == 0
        return gate(mr)

    world.script.findings = [CRITICAL]
    world.cli("review")
    calls = len(world.api.calls)
    reply = mr.comment(writer, "@reviewbot dismiss it is never zero", mr.threads[0])
    assert after("pull_request_review_comment") == "pass"
    mr.delete(reply)
    assert after("pull_request_review_comment") == "fail"
    mr.push({"more.py": "more = 1\n"})
    assert (after("pull_request_review"), len(world.api.calls)) == ("pending", calls)


@pytest.mark.parametrize("source", ["made up", "another pull request's", "altered"])
def test_a_summary_that_another_workflow_repeats_passes_nothing(world, mr, runner, source):
    """The twin has the same commits, so its summary would be right for this one too."""
    mr.project.set_branch("twin", mr.head)
    twin = mr.project.open_merge_request("twin")
    runner.receive("pull_request_target", twin.hook("open"))
    world.cli("review")
    (summary,) = twin.bot_notes
    text = summary.body
    if source != "another pull request's":
        text = markers.marked("", markers.read_marker(text, ReviewState))
    if source == "altered":
        change = hashlib.sha256(f"{mr.project.id} {mr.iid}".encode()).digest()
        text = markers.with_signature(text, change[: len(markers.BLANK)])
    mr.comment(summary.author, f"Test output:\n{text}")

    runner.receive("pull_request_review", mr.hook("open"))
    world.cli("review")
    assert gate(mr) == "pending"
    world.script.findings = [CRITICAL]
    runner.receive("pull_request_target", mr.hook("open"))
    assert (world.cli("review").status, gate(mr)) == (1, "fail")


def test_a_reply_that_another_workflow_repeats_closes_no_finding(world, mr, runner):
    world.script.findings = [CRITICAL]
    world.cli("review")
    (thread,) = mr.threads
    gone = markers.read_marker(thread.body, markers.Raised).finding.changed(status="withdrawn")
    forged = markers.marked("Lint output:", markers.Update(event="withdrawn", head=mr.head, finding=gone))
    mr.comment(thread.notes[0].author, forged, thread)
    runner.receive("pull_request_review_comment", mr.hook("open"))
    assert (world.cli("review").status, gate(mr)) == (0, "fail")


def test_a_new_key_loses_no_finding(world, mr, runner, writer):
    world.script.findings = [CRITICAL]
    world.cli("review")
    world.script.findings = []
    world.set(REVIEWBOT_SIGNING_KEY="k" * 32)
    runner.receive("pull_request_target", mr.hook("open"))
    assert (world.cli("review").status, gate(mr)) == (1, "fail")
    _, renewed = mr.threads
    mr.resolve(writer, renewed)
    runner.receive("pull_request_review", mr.hook("open"))
    world.cli("review")
    assert gate(mr) == "pass"


def test_with_nothing_to_sign_with_no_model_is_called(world, mr, runner):
    world.set(ANTHROPIC_API_KEY="none")
    ran = world.cli("review")
    assert (ran.status, "REVIEWBOT_SIGNING_KEY" in ran.err, world.api.calls) == (2, True, [])


def test_no_script_holds_an_expression_and_nothing_is_checked_out():
    assert all("${{" not in step["run"] for step in ACTION["runs"]["steps"])
    assert [step["uses"] for step in JOB["steps"]] == ["OWNER/reviewbot@COMMIT"]


def test_the_job_cannot_stand_in_for_the_check_or_write_code():
    assert GATE_NAME not in (JOB_ID, JOB.get("name"))
    assert (WORKFLOW["permissions"], JOB["permissions"]["contents"]) == ({}, "read")
    # There, a run whose job is skipped would still cancel a review.
    assert "concurrency" not in WORKFLOW
