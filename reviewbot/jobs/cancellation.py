"""Notices that a running job is no longer wanted."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from reviewbot.core.change_request import Snapshot
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.job_states import JobState, Origin
from reviewbot.core.notes.terms import Terms
from reviewbot.core.plan import Plan, Source
from reviewbot.jobs.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job


def closed_reason(terms: Terms) -> str:
    return f"the {terms.change} was closed"


def moved_on(snapshot: Snapshot, source: Source, terms: Terms) -> str | None:
    """Why a review of `source` no longer describes the merge request."""
    if snapshot.head != source.version.head:
        return "a newer head was pushed"
    if snapshot.target_branch != source.target_branch or snapshot.version not in (None, source.version):
        return "the target branch changed"
    if snapshot.is_closed and not source.closed:
        return closed_reason(terms)
    return None


def ci_cancelled(services: Services, job: Job) -> str | None:
    """Some runners send no signal, so the job has to ask."""
    if job.origin == Origin.CI and services.forge(job.forge).ci_job_cancelled():
        return "its CI job was cancelled"
    return None


@contextmanager
def watching(services: Services, job: Job) -> Iterator[None]:
    """Polls the forge for a job that no webhook would cancel."""
    done = threading.Event()

    def check(look: Callable[[Services, Job], str | None]) -> None:
        with suppress(SetupError, TransientError):
            if reason := look(services, job):
                jobs.end(services.db, job.id, JobState.CANCELLED, reason)

    def watch(look: Callable[[Services, Job], str | None]) -> None:
        while not done.wait(services.settings.poll_seconds):
            check(look)

    # The job may have been cancelled while reviewbot was being installed.
    check(ci_cancelled)
    # A thread each, so that a slow answer to one does not hold up the other.
    for look in (ci_cancelled, _outdated) if job.number is not None else ():
        threading.Thread(target=watch, args=(look,), daemon=True, name="watcher").start()
    try:
        yield
    finally:
        done.set()


def _outdated(services: Services, job: Job) -> str | None:
    plan = documents.find(services.db, job.id, documents.PLAN, Plan)
    return (
        moved_on(services.change(job.ref).snapshot(), plan.source, services.terms(job.ref)) if plan else None
    )
