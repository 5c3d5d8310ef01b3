"""`reviewbot review` as a GitLab CI job, and the template that runs it."""

import json
import os
import signal
import subprocess
import threading

import pytest
import yaml

from reviewbot.store import jobs
from tests.support.world import EXECUTABLE, ROOT, finding, numbered_lines, submit

SPEC, PIPELINE = yaml.safe_load_all((ROOT / "docker/gitlab-ci.yml").read_text())
TEMPLATE = PIPELINE["reviewbot"]
SOURCE = "git+https://gitlab.example.com/tools/reviewbot.git@v1"
TEAM = ("code_quality", "security", "performance")
REPORT = TEMPLATE["artifacts"]["reports"]["codequality"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The job's working folder, with no checkout in it."""
    (path := tmp_path / "build").mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def mr(world, folder):
    return world.merge_request({"app.py": numbered_lines(120)})


def enter(world, mr, merged_result=False):
    job = mr.ci_job()
    world.set(GITLAB_URL=None, REVIEWBOT_POLL_SECONDS=0.05, **job.variables(merged_result))
    return job


def bug(severity="warning", line=3):
    return finding("app.py", line, f"value_{line} = {line}", severity, f"A {severity}")


@pytest.mark.parametrize("merged_result", [False, True], ids=["detached", "merged result"])
def test_it_finds_the_merge_request_with_no_checkout(world, mr, merged_result):
    world.project.commit("main", {"upstream.py": "from_the_target = 1\n"})
    enter(world, mr, merged_result)
    world.script.findings = [bug()]

    ran = world.cli("review", "--format", "json")

    assert (ran.status, ran.json["verdict"], len(mr.threads)) == (0, "approved_with_comments", 1)
    assert not any("from_the_target" in call.request.text for call in world.api.calls)


def test_a_shallow_checkout_is_not_read(world, mr, folder):
    mr.push({"later.py": "second_commit = 1\n"})
    origin = f"file://{world.project.git_dir}"
    subprocess.run(["git", "clone", "-q", "--depth=1", "--branch=feature", origin, folder], check=True)
    (folder / "app.py").write_text("only_on_disk = 1\n")
    (folder / "celeryconfig.py").write_text("raise SystemExit(9)\n")
    enter(world, mr)

    assert world.cli("review").status == 0

    sent = "".join(call.request.text for call in world.api.calls)
    assert "value_120" in sent and "second_commit" in sent and "only_on_disk" not in sent


def test_the_report_keeps_open_findings_when_nothing_is_new(world, mr, tmp_path):
    world.script.findings = [bug("critical", 3), bug("warning", 50), bug("suggestion", 100)]
    enter(world, mr)
    first = world.cli("review", "--format", "codequality")
    calls = len(world.api.calls)
    world.project.commit("main", {"upstream.py": "other = 1\n"})
    mr.rebase()
    enter(world, mr)
    world.set(REVIEWBOT_DATA_DIR=tmp_path / "empty")

    second = world.cli("review", "--format", "codequality")

    assert [(item["severity"], item["location"]) for item in first.json] == [
        (severity, {"path": "app.py", "lines": {"begin": line}})
        for severity, line in (("critical", 3), ("major", 50), ("minor", 100))
    ]
    assert all(item["description"] and item["check_name"] for item in first.json)
    assert len({item["fingerprint"] for item in first.json}) == 3
    assert (second.status, second.json, len(world.api.calls)) == (1, first.json, calls)


def test_incomplete_variables_say_what_to_do(world, mr):
    enter(world, mr)
    world.set(CI_MERGE_REQUEST_PROJECT_PATH=None, CI_MERGE_REQUEST_PROJECT_ID=None)
    ran = world.cli("review")
    assert (ran.status, "Give the merge request's address" in ran.err) == (2, True)


STOPS = {
    "canceling": (lambda mr, job: setattr(job, "status", "canceling"), "its CI job was cancelled"),
    "canceled": (lambda mr, job: setattr(job, "status", "canceled"), "its CI job was cancelled"),
    "closed": (lambda mr, job: mr.close(), "the merge request was closed"),
    "newer head": (lambda mr, job: mr.push({"more.py": "more = 1\n"}), "a newer head was pushed"),
}


class Thinkers:
    """Reviewers that never answer. `then` runs once all of them have been called."""

    def __init__(self, world, then):
        self._all_called, self._dropped = threading.Barrier(len(TEAM), then, 30), threading.Semaphore(0)
        world.turn_off("risk_router")
        world.script.answers = dict.fromkeys(TEAM, self._think)

    def _think(self, request):
        self._all_called.wait()
        try:
            request.wait(30)
        except ConnectionError:
            self._dropped.release()
            raise
        return submit()

    def were_dropped(self):
        return all(self._dropped.acquire(timeout=10) for _ in TEAM)


def assert_stopped(world, mr, thinkers, reason):
    job = jobs.get(world.db, 1)
    assert (job.state, job.detail) == ("cancelled", reason)
    assert thinkers.were_dropped()
    assert (len(world.api.calls), mr.bot_notes) == (1 + len(TEAM), [])


@pytest.mark.parametrize(("stop", "reason"), STOPS.values(), ids=STOPS)
def test_an_unwanted_job_stops_every_run(world, mr, stop, reason):
    job = enter(world, mr)
    thinkers = Thinkers(world, lambda: stop(mr, job))
    assert world.cli("review").status == 3
    assert_stopped(world, mr, thinkers, reason)


def test_a_job_that_names_its_merge_request_notices_a_cancel_too(world, mr):
    job, (cancel, reason) = enter(world, mr), STOPS["canceled"]
    thinkers = Thinkers(world, lambda: cancel(mr, job))
    assert world.cli("review", mr.url).status == 3
    assert_stopped(world, mr, thinkers, reason)


def test_the_job_token_of_another_gitlab_is_not_tried(world, mr):
    enter(world, mr)
    world.set(GITLAB_URL=world.gitlab.url, CI_SERVER_URL=world.api.url, CI_JOB_TOKEN="of-another-server")
    assert (world.cli("review", mr.url).status, len(mr.bot_notes)) == (0, 1)


def test_sigterm_stops_every_run(world, mr):
    enter(world, mr)
    thinkers = Thinkers(world, lambda: process.send_signal(signal.SIGTERM))
    process = world.spawn("review")
    try:
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, "Traceback" in errors) == (3, False)
    assert_stopped(world, mr, thinkers, "it was interrupted")


@pytest.mark.parametrize(("stop", "reason"), STOPS.values(), ids=STOPS)
def test_a_stop_between_two_polls_still_posts_nothing(world, mr, stop, reason):
    job = enter(world, mr)
    world.set(REVIEWBOT_POLL_SECONDS=600)
    world.script.answers["code_quality"] = lambda request: (stop(mr, job), submit(bug()))[1]
    ran = world.cli("review")
    assert (ran.status, reason in ran.out, mr.bot_notes) == (3, True, [])


@pytest.mark.parametrize(("stop", "reason"), STOPS.values(), ids=STOPS)
def test_a_job_that_is_unwanted_from_the_start_calls_no_model(world, mr, stop, reason):
    stop(mr, enter(world, mr))
    world.set(REVIEWBOT_POLL_SECONDS=600)
    ran = world.cli("review")
    assert (ran.status, reason in ran.out, world.api.calls, mr.bot_notes) == (3, True, [], [])


def test_a_failing_poll_does_not_cancel_the_job(world, mr):
    enter(world, mr)
    world.gitlab.inject("GET", "/job$", 502, times=1000)
    assert (world.cli("review").status, len(mr.bot_notes)) == (0, 1)


@pytest.fixture
def run_template(world, mr, tmp_path):
    """Runs the script as a runner does. Only the install is replaced: it records its arguments."""
    (tools := tmp_path / "bin").mkdir()
    (tools / "reviewbot").symlink_to(EXECUTABLE)
    (tools / "python").write_text('#!/bin/sh\nprintf "pip got <%s>\\n" "$@"\nexit "$PIP_STATUS"\n')
    (tools / "python").chmod(0o755)
    enter(world, mr)

    def run(source=SOURCE, pip_status=0, extra=""):
        own = {
            name: value.replace("$[[ inputs.source ]]", source).replace("$[[ inputs.extra ]]", extra)
            for name, value in TEMPLATE["variables"].items()
        }
        own |= {"PATH": f"{tools}:{os.environ['PATH']}", "PIP_STATUS": str(pip_status), "TMPDIR": str(tools)}
        command = ["sh", "-ec", "\n".join(TEMPLATE["script"])]
        return subprocess.run(command, env=os.environ | own, capture_output=True, text=True, timeout=60)

    return run


def fails_the_gate(ran):
    return ran.returncode not in (0, *TEMPLATE["allow_failure"]["exit_codes"])


@pytest.mark.parametrize(("severity", "fails"), [("warning", False), ("critical", True)])
def test_the_template_reviews_and_leaves_a_report(world, mr, folder, run_template, severity, fails):
    world.script.findings = [bug(severity)]
    ran = run_template()
    assert (fails_the_gate(ran), len(mr.threads)) == (fails, 1)
    assert f"pip got <reviewbot @ {SOURCE}>" in ran.stdout
    assert [item["location"]["path"] for item in json.loads((folder / REPORT).read_text())] == ["app.py"]


def test_the_template_installs_the_library_of_a_cloud(run_template):
    assert f"pip got <reviewbot[bedrock] @ {SOURCE}>" in run_template(pip_status=1, extra="bedrock").stdout


def test_a_provider_outage_passes_the_gate(world, run_template):
    world.set(REVIEWBOT_RETRIES=0)
    world.api.inject(529, times=None)
    ran = run_template()
    assert (ran.returncode, fails_the_gate(ran), bool(world.api.calls)) == (3, False, True)


def test_a_failed_install_is_no_verdict(world, run_template):
    assert (run_template(pip_status=1).returncode, world.api.calls) == (3, [])


def test_a_missing_token_fails_the_gate_and_leaves_no_report(world, folder, run_template):
    (folder / REPORT).write_text("[]")
    world.set(GITLAB_TOKEN=None)
    ran = run_template()
    assert (fails_the_gate(ran), "Set GITLAB_TOKEN" in ran.stderr) == (True, True)
    assert not (folder / REPORT).exists()


@pytest.mark.parametrize("source", ["", "reviewbot", "reviewbot==0.1.0"])
def test_the_template_never_installs_by_name(run_template, source):
    ran = run_template(source)
    assert (ran.returncode, "pip got" in ran.stdout) == (2, False)


def test_the_template_is_isolated_and_advisory():
    inputs = SPEC["spec"]["inputs"]
    assert "default" not in inputs["source"] and inputs["gating"]["default"] is False
    assert (TEMPLATE["variables"]["GIT_STRATEGY"], TEMPLATE["needs"]) == ("none", [])
    assert TEMPLATE["inherit"] == {"default": ["tags"], "variables": False}
    assert TEMPLATE["interruptible"]
