"""The canvas runs any kind of job, and carries on with what release 0.1 stored."""

import threading

import pytest
from celery.app.task import Task

from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_requests import BaseRequest, ReplyRequest, ReviewRequest, ShadowRequest
from reviewbot.core.plan import Assignment, Prefix, RunSpec, StoredRunSpec
from reviewbot.jobs.kinds import KINDS
from reviewbot.jobs.services import Services
from reviewbot.llm.tools import definitions
from reviewbot.settings import load_settings
from reviewbot.store import jobs
from reviewbot.worker.celery.embedded import embedded_worker, run_job
from tests.support.plans import plan_with_no_files
from tests.support.world import finding, ref_of, role_of, submit


class RelayRequest(BaseRequest):
    # A real kind adds a member. This one borrows the only member that has no entry in `KINDS`.
    kind = Kind.BREAK_GLASS


def spec(name, part, text):
    assignment = Assignment(reviewer=name, model="claude-sonnet-5-5", effort="low", part=part, brief=name)
    rules = "Pass it on. " * 500  # a shorter prefix is not warmed
    prefix = Prefix(tools=definitions("submit_findings"), rules=rules, guidance="None.", change=text)
    return RunSpec(assignment, prefix, shares_prefix=True)


def said(finished):
    return " ".join(result.submissions[0]["summary"] for _, result in finished)


class Relay:
    """One run, then two that read its answer, then one that reads all three."""

    def __init__(self, services, job):
        self.services = services
        self.job = job

    def plan(self):
        plan = plan_with_no_files(self.services, self.job)
        jobs.save_plan(self.services.db, self.job, plan, [spec("first", 0, "Start.")])

    def next_runs(self, finished):
        names = {1: ["left", "right"], 3: ["last"], 4: []}[len(finished)]
        return [spec(name, len(finished), said(finished)) for name in names]

    def woken_by(self, finished):
        return []

    def finish(self, finished):
        jobs.end(self.services.db, self.job.id, "done", said(finished))


class RelayThatCrashesOnce(Relay):
    def next_runs(self, finished):
        if len(finished) == 3 and self.job.epoch < 5:
            raise RuntimeError("between two rounds")
        return super().next_runs(finished)


@pytest.fixture
def sent(monkeypatch):
    """The names of the tasks that are sent to the broker."""
    send = Task.apply_async
    names = []

    def record(task, *arguments, **options):
        names.append(task.name.removeprefix("reviewbot."))
        return send(task, *arguments, **options)

    monkeypatch.setattr(Task, "apply_async", record)
    return names


@pytest.mark.parametrize(("kind", "starts"), [(Relay, 1), (RelayThatCrashesOnce, 2)])
def test_a_new_kind_runs_its_rounds_once_each(world, monkeypatch, sent, kind, starts):
    monkeypatch.setitem(KINDS, RelayRequest.kind, kind)
    world.script.answers["other"] = lambda request: submit(summary=f"<{request.brief}>")
    mr = world.merge_request({"app.py": "x = 1\n"})
    services = Services(load_settings())

    with embedded_worker(services) as worker:
        job = jobs.start(services.db, ref_of(mr), "cli", RelayRequest(post=False), 60)
        job = run_job(worker.canvas, job, threading.Event())

    assert (job.state, job.detail) == ("done", "<first> <left> <right> <last>")
    requests = [call.request for call in world.api.calls]
    assert [request.is_warm_up for request in requests] == [False, True, False, False, False]
    assert "<first> <left> <right>" in requests[-1].text
    assert (sent.count("prepare"), sent.count("review")) == (starts, 2)
    assert job.cost_usd == pytest.approx(world.api.bill)


def test_a_lone_reviewer_and_the_coordinator_need_no_chord(world, sent, lead_alone):
    world.script.findings = [finding("app.py", 1, "x = 1")]

    ran = world.review(world.merge_request({"app.py": "x = 1\n"}))

    assert ran.json["verdict"] == "approved_with_comments"
    assert [role_of(call.request) for call in world.api.calls] == ["generalist", "coordinator"]
    assert sent == ["prepare", "conclude"]


@pytest.mark.parametrize(
    ("reviewer", "expected"),
    [
        ("security", (0.9, True, "review")),
        ("coordinator", (1, False, "coordinator")),
        ("responder", (1, False, "review")),
    ],
)
def test_a_run_of_the_first_release_keeps_the_terms_of_its_role(reviewer, expected):
    stored = Assignment(reviewer=reviewer, model="m", effort="low").model_dump_json()
    opened = StoredRunSpec.model_validate_json(stored)
    assert (opened.budget_share, opened.shares_prefix, opened.stage) == expected


def test_requests_of_the_first_release_open_as_their_kinds():
    stored = {"post": False, "full": True, "head": "abc", "local": None, "question": None, "shadow": None}
    question = {"discussion": "d", "note": 7, "mentioned": True}
    assert ReviewRequest.model_validate(stored) == ReviewRequest(post=False, full=True, head="abc")
    assert ReplyRequest.model_validate(stored | {"question": question}).question.note == 7
    assert ShadowRequest.model_validate(stored | {"shadow": {"experiment": 3}}).shadow.experiment == 3
