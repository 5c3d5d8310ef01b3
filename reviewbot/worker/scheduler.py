"""The service's loops: the inbox, admission, recovery and the chores. They run on the database alone."""

import logging
import threading
import time
from collections.abc import Callable

from kombu.exceptions import OperationalError

from reviewbot.core.errors import TransientError
from reviewbot.core.job_states import JobState
from reviewbot.intake import admission
from reviewbot.intake.sweep import sweep
from reviewbot.jobs.services import Services
from reviewbot.store import jobs, pruning
from reviewbot.store.scheduling import chores, leases, workers
from reviewbot.store.schema import Job
from reviewbot.worker.celery.tasks import Canvas
from reviewbot.worker.inbox import Inbox

log = logging.getLogger(__name__)
_TICK_SECONDS = 0.25
_RECHECK_SECONDS = 3
_PRUNE_SECONDS = 3_600


class Scheduler:
    """With no canvas it only takes events in, as `serve` does beside a fleet."""

    def __init__(self, services: Services, canvas: Canvas | None, name: str) -> None:
        self.admitting = True
        self._services = services
        self._canvas = canvas
        self._name = name
        self._stopped = threading.Event()
        self._event_stored = threading.Event()
        self._may_admit = canvas.job_ended if canvas else threading.Event()
        self._inbox = Inbox(services, self.wake)
        self._threads: list[threading.Thread] = []
        self._recover_from = 0.0

    def start(self) -> None:
        settings = self._services.settings
        self._every(_TICK_SECONDS, self._inbox.take, self._event_stored)
        self._every(min(settings.sweep_seconds, 30), self._do_chores)
        if self._canvas:
            self._report_alive()
            self._every(min(settings.lease_seconds / 4, 1), self._recover)
            self._every(settings.lease_seconds / 4, self._report_alive)
            self._every(_TICK_SECONDS, self._admit, self._may_admit)

    def wake(self) -> None:
        """Something was stored; look now, not at the next tick."""
        self._event_stored.set()
        self._may_admit.set()

    def stop(self) -> None:
        self._stopped.set()
        self.wake()
        for thread in self._threads:
            thread.join(_RECHECK_SECONDS)
        self._inbox.close()

    def _every(self, seconds: float, action: Callable[[], None], wake: threading.Event | None = None) -> None:
        def loop() -> None:
            while not self._stopped.is_set():
                try:
                    action()
                except Exception as error:
                    log.warning("%s", error, exc_info=not isinstance(error, TransientError))
                    self._stopped.wait(1)
                (wake or self._stopped).wait(seconds)
                if wake:
                    wake.clear()

        self._threads.append(threading.Thread(target=loop, daemon=True, name=action.__name__.strip("_")))
        self._threads[-1].start()

    def _report_alive(self) -> None:
        settings = self._services.settings
        workers.report_alive(
            self._services.db, self._name, settings.threads if self.admitting else 0, settings.lease_seconds
        )

    def _admit(self) -> None:
        if self.admitting:
            width = admission.job_width(self._services)
            admission.make_room(self._services, width)
            for job in admission.admit(self._services, width, _RECHECK_SECONDS):
                self._launch(job)

    def _recover(self) -> None:
        lease = self._services.settings.lease_seconds
        if time.monotonic() < self._recover_from:
            return
        try:
            stalled = leases.recover(self._services.db, lease)
        except TransientError:
            # Nobody could renew a lease while the database was away, so give them time to.
            self._recover_from = time.monotonic() + lease / 2
            raise
        for job_id in leases.abandoned(self._services.db, lease):
            jobs.end(self._services.db, job_id, JobState.FAILED, "Its process ended before it did.")
        for job in stalled:
            log.info("Starting again, attempt %s.", job.attempts + 1, extra={"job": job.id})
            self._launch(job)

    def _launch(self, job: Job) -> None:
        assert self._canvas
        try:
            self._canvas.launch(job)
        except OperationalError as error:
            log.warning("The broker cannot be reached: %s", error, extra={"job": job.id})
            leases.retry_unsent(self._services.db, job, _RECHECK_SECONDS)

    def _do_chores(self) -> None:
        db = self._services.db
        settings = self._services.settings
        if chore := chores.claim(db, "sweep", settings.sweep_seconds):
            sweep(self._services, chore.done_until)
            chores.finish(db, chore)
        if chores.claim(db, "prune", _PRUNE_SECONDS):
            pruning.prune(db, settings.keep_days)
        # Beside RabbitMQ, Celery keeps its results in the database, and only its `beat` would delete them.
        if self._canvas and chores.claim(db, "results", _PRUNE_SECONDS):
            self._canvas.app.backend.cleanup()
