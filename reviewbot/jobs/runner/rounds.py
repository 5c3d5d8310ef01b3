"""A job's runs: those to start next, and the results of those that have ended."""

from itertools import groupby
from typing import NamedTuple

from reviewbot.core.job_states import RUN_ENDED
from reviewbot.jobs.services import Services
from reviewbot.llm.conversation import Result
from reviewbot.store import documents, runs
from reviewbot.store.schema import Job, Run

WAVE_WIDTH = 12


class FinishedRun(NamedTuple):
    run: Run
    result: Result


def next_wave(services: Services, job: Job) -> list[Run]:
    """The unfinished runs of as many whole parts as fit the threads."""
    waiting = [run for run in runs.of_job(services.db, job.id) if run.state not in RUN_ENDED]
    wave: list[Run] = []
    for _, group in groupby(waiting, lambda run: run.part):
        part = list(group)
        if wave and len(wave) + len(part) > min(WAVE_WIDTH, services.settings.threads):
            break
        wave += part
    # A run that waited in the queue for a thread would lose its lease.
    return wave[: services.settings.threads]


def finished_runs(services: Services, job: Job) -> list[FinishedRun]:
    """Call it only when no run is left to start."""
    names = {run: documents.run_name("result", run.id) for run in runs.of_job(services.db, job.id)}
    results = documents.Several(services.db, job.id, names.values())
    return [FinishedRun(run, results.load(name, Result)) for run, name in names.items()]
