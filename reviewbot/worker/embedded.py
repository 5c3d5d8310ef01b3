"""A real Celery worker inside this process, and a job run on it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery.worker import WorkController, state

from reviewbot.pipeline.services import Services
from reviewbot.store import jobs, leases
from reviewbot.store.schema import ENDED, Job
from reviewbot.worker.app import build_app
from reviewbot.worker.canvas import Canvas

_TICK_SECONDS = 0.2
_SETTLE_SECONDS = 2


@contextmanager
def embedded_worker(services: Services) -> Iterator[Canvas]:
    """Celery keeps its stop flag in a module, so a process can have one of these at a time."""
    app = build_app()
    canvas, ready = Canvas(app, services), threading.Event()
    worker = WorkController(
        app=app,
        hostname="embedded@localhost",
        concurrency=services.settings.threads,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        ready_callback=lambda _consumer: ready.set(),
    )
    thread = threading.Thread(target=worker.start, daemon=True, name="embedded-worker")
    thread.start()
    ready.wait()
    canvas.keeper.start()
    try:
        yield canvas
    finally:
        canvas.keeper.close()
        # Give stopped calls a moment to reach the ledger.
        deadline = time.monotonic() + _SETTLE_SECONDS
        while not canvas.keeper.idle and time.monotonic() < deadline:
            time.sleep(0.01)
        state.should_stop = 0  # type: ignore[assignment]
        thread.join(max(deadline - time.monotonic(), 0.2))
        state.should_stop = None


def run_job(canvas: Canvas, job: Job, tick: Callable[[Job], None] = lambda job: None) -> Job:
    """Runs one job to its end, and sweeps no other."""
    db, lease = canvas.services.db, canvas.services.settings.lease_seconds
    canvas.launch(job)
    while job.state not in ENDED:
        canvas.stirred.wait(_TICK_SECONDS)
        canvas.stirred.clear()
        for stalled in leases.recover(db, lease, only=job.id):
            canvas.launch(stalled)
        job = jobs.get(db, job.id) or job
        tick(job)
    return job
