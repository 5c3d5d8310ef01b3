"""The one canvas, for every kind of job. Messages carry ids only.

`prepare` plans the job. Runs go in waves: `warm`, then a chord with a `review` task for each run. `conclude`
starts the next wave or the next round, and finishes the job when there is none. A wave of one run needs no
warming and no chord, so the task that finds it runs it. Runs that another wakes stay in its task, and so in its chord.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from celery import Celery, chord
from celery.exceptions import Ignore
from kombu.exceptions import OperationalError

from reviewbot.core.errors import JobObsolete, SetupError, Stopped, TransientError
from reviewbot.core.inbox_events import ChangeEvent
from reviewbot.core.job_states import ONE_OFF, RUN_ENDED, JobState, Stage
from reviewbot.core.plan import JobPlan
from reviewbot.jobs.kinds import KINDS
from reviewbot.jobs.runner.reservation import reserve_likely_cost
from reviewbot.jobs.runner.rounds import WAVE_WIDTH, FinishedRun, finished_runs, next_wave
from reviewbot.jobs.runner.run import complete_run, give_up
from reviewbot.jobs.runner.warm import start_late, warm
from reviewbot.jobs.services import Services
from reviewbot.jobs.starting import require_allowed
from reviewbot.store import documents, jobs, runs
from reviewbot.store.scheduling import leases
from reviewbot.store.scheduling.leases import Lease
from reviewbot.store.schema import Job, Run
from reviewbot.worker.lease_keeper import LeaseKeeper

log = logging.getLogger(__name__)
_OTHER_TASK_POLL_SECONDS = 0.5


class Canvas:
    def __init__(self, app: Celery, services: Services) -> None:
        self.app = app
        self.services = services
        self.keeper = LeaseKeeper(services.db, services.settings.lease_seconds)
        # Set whenever a job may have ended, so that nobody has to poll quickly.
        self.job_ended = threading.Event()
        self._db = services.db
        self._lease = services.settings.lease_seconds
        self._prepare = self._task("prepare", self._on_prepare, ignore_result=True)
        self._warm = self._task("warm", self._on_warm, ignore_result=True)
        self._review = self._task("review", self._on_review, ignore_result=False)
        self._conclude = self._task("conclude", self._on_conclude, ignore_result=True)

    def launch(self, job: Job) -> None:
        """Starts a job, or starts it again: each step skips what is done."""
        if job.attempts >= self.services.settings.attempts:
            self._fail(job.id, f"Gave up after {job.attempts} attempts. {job.detail}".strip())
        else:
            self._prepare.delay(job.id, job.epoch)

    def _task(self, name: str, body: Callable[..., None], *, ignore_result: bool) -> Any:
        def task(*ids: int) -> None:
            try:
                body(*ids)
            except (Stopped, TransientError):
                # Returning would count this copy as a finished part of its chord. The sweeper takes it from here.
                raise Ignore from None
            finally:
                self.job_ended.set()

        return self.app.task(name=f"reviewbot.{name}", shared=False, lazy=False, ignore_result=ignore_result)(
            task
        )

    def _on_prepare(self, job_id: int, epoch: int) -> None:
        with self._step(job_id, epoch, Stage.PREPARE) as (job, _):
            if documents.find(self._db, job.id, documents.PLAN, JobPlan) is None:
                require_allowed(self.services, job)
                KINDS[job.kind](self.services, job).plan()
            reserve_likely_cost(self.services, job)
            if self._run_waves(job):
                self._conclude.delay(job.id, job.epoch)

    def _on_warm(self, job_id: int, epoch: int) -> None:
        with self._step(job_id, epoch, Stage.WARM) as (job, stop):
            wave = next_wave(self.services, job)
            callback = self._conclude.si(job.id, job.epoch)
            if wave:
                warm(self.services, job, wave, stop)
                reviews = [self._review.si(job.id, job.epoch, run.id) for run in wave]
                # A database backend polls for the chord's end, and would poll a lost chord for ever.
                polls = round(2 * self.services.settings.run_seconds)
                chord(reviews, callback, app=self.app).apply_async(max_retries=polls)
            else:
                callback.delay()

    def _on_review(self, job_id: int, epoch: int, run_id: int) -> None:
        completed = self._complete(job_id, epoch, run_id)
        if completed is None:
            return
        job, finished = completed
        with self._guarded(job) as stop:
            specs = KINDS[job.kind](self.services, job).woken_by(finished)
            if not specs:
                return
            woken = jobs.add_runs(self._db, job, specs)
            start_late(self.services, job, woken, stop)
        with ThreadPoolExecutor(len(woken)) as pool:
            list(pool.map(lambda run: self._complete(job_id, epoch, run.id), woken))

    def _complete(self, job_id: int, epoch: int, run_id: int) -> tuple[Job, FinishedRun] | None:
        """None if another task ended the run, or it was given up."""
        while claim := leases.claim_run(self._db, job_id, epoch, run_id, self._lease):
            job, run, mine = claim
            if mine:
                with self._guarded(job, run) as stop:
                    return job, complete_run(self.services, job, run, stop)
            if mine or run.state in RUN_ENDED:
                return None
            # Another task has the run, but this chord is the one that counts. Wait for it.
            time.sleep(_OTHER_TASK_POLL_SECONDS)
        raise Stopped("the message is stale")

    def _on_conclude(self, job_id: int, epoch: int) -> None:
        with self._step(job_id, epoch, Stage.CONCLUDE) as (job, _):
            kind = KINDS[job.kind](self.services, job)
            while self._run_waves(job):
                finished = finished_runs(self.services, job)
                specs = kind.next_runs(finished)
                if not specs:
                    kind.finish(finished)
                    return
                width = min(len(specs), WAVE_WIDTH, self.services.settings.threads)
                jobs.add_round(self._db, job, specs, width)

    def _run_waves(self, job: Job) -> bool:
        """True once every run has ended. False if a chord has the job now."""
        while wave := next_wave(self.services, job):
            if len(wave) > 1:
                self._warm.delay(job.id, job.epoch)
                return False
            jobs.set_stage(self._db, job, runs.spec_of(self._db, wave[0]).stage)
            self._complete(job.id, job.epoch, wave[0].id)
        return True

    @contextmanager
    def _step(self, job_id: int, epoch: int, stage: Stage) -> Iterator[tuple[Job, threading.Event]]:
        job = leases.claim_job(self._db, job_id, epoch, stage, self._lease)
        if job is None:
            raise Stopped("the message is stale")
        log.info("%s %s", stage, self.services.naming.label(job.ref), extra={"job": job.id})
        with self._guarded(job) as stop:
            yield job, stop

    @contextmanager
    def _guarded(self, job: Job, run: Run | None = None) -> Iterator[threading.Event]:
        """The task boundary: whatever goes wrong ends the job or the run, or is left to the sweeper."""
        settings = self.services.settings
        lease = Lease(job.id, run.epoch, run.id) if run else Lease(job.id, job.epoch)
        try:
            with self.keeper.holding(lease) as stop:
                yield stop
        except JobObsolete as reason:
            jobs.end(self._db, job.id, JobState.CANCELLED, str(reason), then=ChangeEvent(origin="sweep"))
            raise
        except Stopped:
            raise
        except SetupError as error:
            self._fail(job.id, settings.redact(str(error)), misconfigured=True)
            raise Stopped from error
        except Exception as error:
            expected = isinstance(error, TransientError | OperationalError)
            detail = settings.redact(
                str(error) if expected else f"Internal error: {type(error).__name__}: {error}"
            )
            log.warning(
                "Attempt %s failed: %s", job.attempts, detail, exc_info=not expected, extra={"job": job.id}
            )
            if run and job.attempts >= settings.attempts:
                give_up(self.services, run)
                return
            # The service can wait longer for a fault to pass than a person at a terminal.
            factor = job.attempts if job.origin in ONE_OFF else min(3 ** (job.attempts - 1), 20)
            wait = settings.backoff_seconds * factor
            if isinstance(error, TransientError) and job.origin not in ONE_OFF:
                wait = max(wait, error.wait_seconds)
            with suppress(TransientError):
                leases.release(self._db, lease, detail[:1_000], wait)
            raise Stopped from error

    def _fail(self, job_id: int, detail: str, *, misconfigured: bool = False) -> None:
        jobs.end(self._db, job_id, JobState.FAILED, detail, misconfigured=misconfigured)
        log.info("Failed: %s", detail, extra={"job": job_id})
        self.job_ended.set()
