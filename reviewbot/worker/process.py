"""One process of the service, from its start to its drain."""

import gc
import logging
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.jobs.services import Services
from reviewbot.store.scheduling import queue, workers
from reviewbot.worker.celery.embedded import embedded_worker
from reviewbot.worker.scheduler import Scheduler

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    # Call it after storing an event.
    wake: Callable[[], None]
    # False once its Celery worker has died, and the process should end.
    healthy: Callable[[], bool]


@contextmanager
def running_service(services: Services, *, works: bool) -> Iterator[Service]:
    """Takes events in and, if it `works`, runs jobs. Leaving the block drains."""
    settings = services.settings
    name = f"{socket.gethostname()}-{os.getpid()}"
    for forge in services.forges():
        forge.require_settings()
    services.current_rollout()
    if settings.broker_url and services.db.sqlite:
        log.warning(
            "With SQLite, every worker must be on this host. Set REVIEWBOT_DATABASE_URL to PostgreSQL for a fleet."
        )
    # The command line all but turns collection off, for a quick start. A process that stays needs it back.
    gc.set_threshold(10_000, 10, 10)
    if not works:
        scheduler = Scheduler(services, None, name)
        scheduler.start()
        try:
            yield Service(scheduler.wake, lambda: True)
        finally:
            scheduler.stop()
        return
    # The first job should not wait for the SDK's import, and a missing key should show now.
    services.model.provider(settings.model)
    gc.freeze()
    with embedded_worker(services, settings.broker_url, name) as worker:
        scheduler = Scheduler(services, worker.canvas, name)
        scheduler.start()
        try:
            yield Service(scheduler.wake, worker.alive)
        finally:
            scheduler.admitting = False
            deadline = time.monotonic() + settings.drain_seconds
            log.info("Draining, for %.0f s at most.", settings.drain_seconds)
            with suppress(TransientError, SetupError):
                # With no other worker to run their later steps, it waits for its jobs to end.
                while worker.alive() and time.monotonic() < deadline and _is_last_with_jobs(services, name):
                    time.sleep(0.1)
            worker.drain(deadline)
            scheduler.stop()
            with suppress(TransientError):
                workers.report_gone(services.db, name)


def _is_last_with_jobs(services: Services, name: str) -> bool:
    others = services.settings.broker_url and any(
        worker.threads and worker.name != name for worker in workers.alive(services.db)
    )
    return not others and queue.running(services.db) > 0
