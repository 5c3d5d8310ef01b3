"""What a service that stays must do so as not to grow."""

import gc
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr
from sqlalchemy import DateTime, column, select, table, update

from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store.scheduling import chores
from reviewbot.store.schema import Chore
from reviewbot.worker.celery.celery_app import build_app
from reviewbot.worker.celery.tasks import Canvas
from reviewbot.worker.process import running_service
from reviewbot.worker.scheduler import Scheduler

RESULTS = table("celery_taskmeta", column("task_id"), column("date_done", DateTime))


def test_old_results_leave_the_database_beside_rabbitmq(world):
    services = Services(load_settings())
    db = services.db
    app = build_app(services.settings, SecretStr("amqp://127.0.0.1:9"))
    for task in ("old", "new"):
        app.backend.mark_as_done(task, None)
    chores.claim(db, "results", 1)
    with db.write() as session:
        yesterday = datetime.now(UTC) - timedelta(days=1)
        session.execute(update(RESULTS).where(RESULTS.c.task_id == "old").values(date_done=yesterday))
        session.execute(update(Chore).values(begun_at=0))

    Scheduler(services, Canvas(app, services), "one")._do_chores()

    with db.read() as session:
        assert session.scalars(select(RESULTS.c.task_id)).all() == ["new"]


def test_a_process_that_runs_no_jobs_collects_garbage_too(world, monkeypatch):
    thresholds = []
    monkeypatch.setattr(gc, "set_threshold", lambda young, *older: thresholds.append(young))
    with running_service(Services(load_settings()), works=False):
        assert thresholds == [10_000]
