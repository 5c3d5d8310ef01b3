"""`reviewbot db copy`."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import update

from reviewbot.store import copying, pruning
from reviewbot.store.database import open_database
from reviewbot.store.schema import FindingRow, Job
from tests.releases import dumps
from tests.support.servers import free_port
from tests.support.service import wait_until
from tests.support.world import finding

pytestmark = pytest.mark.xdist_group("fleet")


@pytest.fixture
def source(world, tmp_path):
    url = f"sqlite:///{tmp_path / 'old.db'}"
    dumps.restore(dumps.RELEASES[0], url, world.gitlab.url)
    dumps.make_recent(url)
    world.set(REVIEWBOT_DATABASE_URL=url)
    return url


@pytest.fixture
def target(postgres):
    return postgres.new_database()


def review(world):
    world.script.findings = [finding("app.py", 1, "x = 1 / 0")]
    # In a process of its own, so that it leaves no connection open.
    process = world.spawn("review", world.merge_request({"app.py": "x = 1 / 0\n"}).url)
    out, err = process.communicate(timeout=120)
    assert "A bug" in out, err


def change(world, statement):
    db = world.db
    with db.write() as session:
        session.execute(statement)
    db.engine.dispose()


def has_new_worker(url):
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
        return connection.execute("SELECT count(*) > 1 FROM workers").fetchone()[0]


def is_empty(url):
    return not any(dumps.rows_by_table(url).values())


def test_old_and_new_jobs_arrive_whole_and_the_target_takes_a_new_review(world, source, target, monkeypatch):
    monkeypatch.setattr(copying, "_BATCH", 3)
    review(world)
    world.set(NEW_URL=target)

    copied = world.cli("db", "copy", "--variable", "NEW_URL")

    assert copied.status == 0, copied.err
    before = dumps.rows_by_table(source)
    assert dumps.rows_by_table(target) == before
    assert f"jobs: {len(before['jobs'])} rows" in copied.out
    assert "not empty" in world.cli("db", "copy", target).err
    world.set(REVIEWBOT_DATABASE_URL=target)
    review(world)
    assert len(dumps.rows_by_table(target)["jobs"]) == len(before["jobs"]) + 1


def test_a_running_service_is_refused(world, source, target):
    world.set(REVIEWBOT_WEBHOOK_SECRET="a-long-enough-secret")
    with world.spawn("serve", "--port", free_port()) as service:
        try:
            wait_until(lambda: has_new_worker(source))
            refused = world.cli("db", "copy", target)
        finally:
            service.kill()
    assert (refused.status, "still running" in refused.err, is_empty(target)) == (2, True, True)
    assert world.cli("db", "copy", target).status == 0


def test_what_postgresql_cannot_store_is_replaced_and_said(world, source, target):
    request = {"local": {"description": "a\0b\ud800"}}
    change(world, update(Job).where(Job.id == 1).values(title="a\0b", request=request))

    assert "U+FFFD in 1 row" in world.cli("db", "copy", target).out

    job = dumps.rows_by_table(target)["jobs"][0]
    assert (job["title"], job["request"]) == ("a\ufffdb", {"local": {"description": "a\ufffdb\ufffd"}})
    assert pruning.prune(open_database(target), 0)


def test_a_row_that_is_refused_leaves_a_target_that_can_be_used_again(world, source, target):
    change(world, update(FindingRow).values(line=2**40))
    assert "Table findings cannot be copied" in world.cli("db", "copy", target).err
    assert is_empty(target)
    change(world, update(FindingRow).values(line=1))
    assert world.cli("db", "copy", target).status == 0


def test_a_value_that_arrives_changed_is_noticed(world, source, target):
    with open_database(target).write() as session:
        session.connection().exec_driver_sql("ALTER TABLE calls ALTER started_at TYPE real")
    assert "Table calls differs" in world.cli("db", "copy", target).err
    assert is_empty(target)


@pytest.mark.parametrize("login", ["reviewbot:hunter2", "reviewbot:a@hunter2"])
def test_no_error_holds_the_password(world, source, target, login):
    ran = world.cli("db", "copy", target.replace("reviewbot@", f"{login}@") + "_missing")
    assert ran.status != 0
    assert "target" in ran.err
    assert "hunter2" not in ran.out + ran.err
