import json
import signal
import threading

import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from reviewbot.core.job_states import ENDED
from reviewbot.sandbox.messages import Reply
from reviewbot.store.database import Database
from reviewbot.store.scheduling.workers import alive as living_workers
from reviewbot.store.schema import Base, Call, Job, Run
from tests.support.compose import SECRETS, deliver
from tests.support.service import wait_until
from tests.support.world import calls_by, finding, numbered_lines, submit

# One pytest process runs them all, so each server starts once.
pytestmark = pytest.mark.xdist_group("fleet")

BUG = finding("app.py", 3, "value_3 = 3", "critical", "Three is wrong")


def rows(db, table):
    with db.read() as session:
        return session.scalars(select(table).order_by(table.id)).all()


def assert_reviewed_once(world, *merge_requests):
    db = world.db
    wait_until(lambda: sum(job.state in ENDED for job in rows(db, Job)) >= len(merge_requests), 60)
    ends = [(job.state, job.verdict, job.detail) for job in rows(db, Job)]
    assert ends == [("done", "significant_concerns", "")] * len(merge_requests)
    for mr in merge_requests:
        assert (len(mr.threads), len(mr.bot_notes)) == (1, 2)
    assert len(rows(db, Call)) == len(world.api.calls)


def test_the_compose_file_takes_webhooks_to_posted_reviews(world, fleet, redis):
    assert not any(fleet.create(name).healthy() for name in ("web", "worker", "flower"))
    flower, web, *workers = fleet.up("flower", "web", "worker", "worker")
    login = ("admin", SECRETS["FLOWER_PASSWORD"])

    def ask(path, auth=login):
        return requests.get(flower.url + path, auth=auth, timeout=10)

    wait_until(lambda: len(ask("/api/workers?status=1").json()) == 2)
    world.script.findings = [BUG]
    world.script.wakes("security", "performance")
    merge_requests = [world.merge_request({"app.py": numbered_lines(150)}) for _ in range(3)]
    for mr in merge_requests:
        deliver(web, mr)
        deliver(web, mr)

    assert_reviewed_once(world, *merge_requests)
    assert sum(job.cost_usd for job in rows(world.db, Job)) == pytest.approx(world.api.bill)

    names = {f"reviewbot.{name}" for name in ("prepare", "warm", "review", "conclude")}
    wait_until(lambda: {task["name"] for task in ask("/api/tasks").json().values()} == names)
    tasks = ask("/api/tasks").json()
    assert len({task["worker"] for task in tasks.values()}) == 2
    shown = json.dumps([tasks, ask("/api/workers?refresh=1").json()])
    logs = "".join(container.log for container in (flower, web, *workers))
    for private in ("value_3", BUG["title"], world.api.key, world.gitlab.token, *SECRETS.values()):
        assert private not in shown
        assert private not in logs
    for path in ("/", "/tasks", "/api/tasks"):
        assert [ask(path, auth).status_code for auth in (None, ("admin", "wrong"), login)] == [401, 401, 200]

    for container in (web, *workers):
        container.process.send_signal(signal.SIGTERM)
    assert [container.process.wait(30) for container in (web, *workers)] == [0, 0, 0]


def test_a_review_runs_through_rabbitmq(world, fleet, rabbitmq):
    web, *_ = fleet.up("web", "worker", "worker", REVIEWBOT_BROKER_URL=rabbitmq.url)
    wait_until(lambda: len(living_workers(world.db)) == 2)
    world.script.findings = [BUG]
    world.script.wakes("security", "performance")
    mr = world.merge_request({"app.py": numbered_lines(150)})

    deliver(web, mr)

    assert_reviewed_once(world, mr)
    assert [job.attempts for job in rows(world.db, Job)] == [1]


def test_a_killed_workers_run_goes_on_from_its_last_stored_call(world, fleet, redis, lead_alone):
    asked = []

    def generalist(request):
        asked.append(request)
        if request.turn == 0:
            return Reply(tool_calls=[("read_files", {"files": [{"path": "app.py"}]})])
        if len(asked) == 2:
            request.wait(120)
        return submit(BUG)

    world.script.answers["generalist"] = generalist
    web, doomed = fleet.up("web", "worker", REVIEWBOT_LEASE_SECONDS="4")
    mr = world.merge_request({"app.py": numbered_lines(5)})
    deliver(web, mr)
    wait_until(lambda: len(asked) == 2)
    fleet.up("worker", REVIEWBOT_LEASE_SECONDS="4")
    wait_until(lambda: len(living_workers(world.db)) == 2)

    doomed.kill()

    assert_reviewed_once(world, mr)
    assert [request.turn for request in asked] == [0, 1, 1]
    assert asked[2].messages == asked[1].messages
    assert [call.outcome for call in rows(world.db, Call) if call.estimated] == ["interrupted"]


def test_a_worker_killed_between_the_routers_end_and_its_specialists_start(world, fleet, redis):
    db, let_go = world.db, threading.Event()

    def generalist(request):
        let_go.wait(60)
        return submit(BUG)

    # The specialists wait for the lead's first reply, which holds that moment open.
    world.script.answers["generalist"] = generalist
    world.script.wakes("security", "performance")
    web, doomed = fleet.up("web", "worker", REVIEWBOT_LEASE_SECONDS="4")
    mr = world.merge_request({"app.py": numbered_lines(5)})
    deliver(web, mr)
    wait_until(lambda: calls_by(world.api, "generalist") and "done" in {run.state for run in rows(db, Run)})

    doomed.kill()
    early = calls_by(world.api, "security", "performance")
    let_go.set()
    fleet.up("worker", REVIEWBOT_LEASE_SECONDS="4")

    assert_reviewed_once(world, mr)
    assert early == []
    assert [len(calls_by(world.api, role)) for role in ("router", "security", "performance")] == [1, 1, 1]


def test_the_migration_makes_the_tables_that_the_models_declare(fleet):
    with Database(fleet.database).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
