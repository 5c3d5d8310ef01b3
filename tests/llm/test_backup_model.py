"""A run whose model an installation does not serve goes on with its backup."""

import threading

import pytest

from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_requests import BaseRequest
from reviewbot.core.plan import Assignment, Prefix, RunSpec
from reviewbot.jobs.kinds import KINDS
from reviewbot.jobs.services import Services
from reviewbot.llm.tools import definitions
from reviewbot.sandbox.messages import Status
from reviewbot.settings import load_settings
from reviewbot.store import jobs
from reviewbot.worker.celery.embedded import embedded_worker, run_job
from tests.support.plans import plan_with_no_files
from tests.support.world import ref_of, submit

SMALL = ["claude-haiku-5-5", "claude-haiku-4-5"]
BACKUP = ["claude-sonnet-5-5", "claude-sonnet-5"]


class CheapRequest(BaseRequest):
    kind = Kind.BREAK_GLASS


class Cheap:
    """Two runs of the small model, so that their prefix is warmed."""

    def __init__(self, services, job):
        self.services = services
        self.job = job

    def plan(self):
        plan = plan_with_no_files(self.services, self.job)
        prefix = Prefix(tools=definitions("submit_findings"), rules="Look. " * 900, guidance="-", change="-")
        team = [
            Assignment(reviewer=name, model=SMALL[0], backup_model=BACKUP[0], effort="low", brief=name)
            for name in ("left", "right")
        ]
        specs = [RunSpec(each, prefix, shares_prefix=True) for each in team]
        jobs.save_plan(self.services.db, self.job, plan, specs)

    def next_runs(self, finished):
        return []

    def woken_by(self, finished):
        return []

    def finish(self, finished):
        jobs.end(self.services.db, self.job.id, "done", " ".join(result.state for _, result in finished))


@pytest.fixture
def run(world, monkeypatch):
    monkeypatch.setitem(KINDS, CheapRequest.kind, Cheap)
    world.script.answers["other"] = submit()
    mr = world.merge_request({"app.py": "x = 1\n"})

    def run():
        services = Services(load_settings())
        with embedded_worker(services) as worker:
            job = jobs.start(services.db, ref_of(mr), "cli", CheapRequest(post=False), 60)
            return run_job(worker.canvas, job, threading.Event())

    return run


def models_called(world):
    return [call.request.model for call in world.api.calls if call.request.brief == "left"]


@pytest.mark.parametrize("status", [403, 404])
@pytest.mark.parametrize("missing", [SMALL, [*SMALL, BACKUP[0]]])
def test_each_model_that_is_not_served_is_tried_once(world, run, status, missing):
    world.api.inject(Status(status), None, lambda request: request.model in SMALL)
    world.api.inject(Status(404), None, lambda request: request.model in missing[2:])

    job = run()

    assert (job.state, job.detail) == ("done", "done done")
    assert world.api.calls[0].request.is_warm_up
    assert models_called(world) == [*SMALL, *BACKUP][: len(missing) + 1]


def test_a_model_that_is_turned_off_leaves_the_run_to_the_backup(world, run):
    for model in SMALL:
        assert world.cli("config", "set", f"models.{model}.enabled", "false").status == 0

    assert run().detail == "done done"
    assert models_called(world) == BACKUP[:1]


def test_a_key_that_the_backup_refuses_too_fails_the_job(world, run):
    world.api.inject(Status(403), None)

    job = run()

    assert job.state == "failed"
    assert "refused the key (403)" in job.detail
