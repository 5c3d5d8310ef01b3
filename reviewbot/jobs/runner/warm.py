"""Writes each shared prefix to the cache, just before its runs start."""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from reviewbot.core.cost.job_budget import OverBudget, Quote
from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, Effort
from reviewbot.core.plan import JobPlan, Prefix, prefix_key
from reviewbot.jobs.runner.meter import LedgerMeter
from reviewbot.jobs.services import Services
from reviewbot.llm.conversation import Conversation
from reviewbot.llm.fallbacks import spared_by_backup
from reviewbot.store import documents, runs
from reviewbot.store.schema import Job, Run

SPARSEST_CHARS_PER_TOKEN = 5
# An entry can be read once its writer's reply has begun, which the ledger does not show.
_FIRST_WRITE_SECONDS = 5
_POLL_SECONDS = 0.02


def warm(services: Services, job: Job, wave: Sequence[Run], stop: threading.Event) -> None:
    settings = services.settings
    groups: dict[tuple[str, Hashable], list[Run]] = defaultdict(list)
    for run in wave:
        key = services.model_for(job.project).cache_key(run.model, cast(Effort, run.effort))
        if run.started_at is None and key is not None:
            groups[prefix_key(run.reviewer, run.part), key].append(run)
    shared = [members for members in groups.values() if len(members) > 1]
    expected: dict[int, int] = {}
    if shared:
        budget = documents.load(services.db, job.id, documents.PLAN, JobPlan).config.job_budget_usd
        with ThreadPoolExecutor(len(shared)) as pool:
            sizes = pool.map(lambda members: _write(services, job, members[0], budget, stop), shared)
            expected = {run.id: size for members, size in zip(shared, sizes, strict=True) for run in members}
    runs.dispatch(services.db, job, [run.id for run in wave], expected, settings.lease_seconds)


def await_first_write(services: Services, job: Job, late: Run, stop: threading.Event) -> None:
    """A run that starts late needs no warming call: an earlier run's first call writes their prefix."""
    db = services.db
    client = services.model_for(job.project)

    def cached_as(run: Run) -> tuple[str, Hashable]:
        return prefix_key(run.reviewer, run.part), client.cache_key(run.model, cast(Effort, run.effort))

    writer = next(run for run in runs.of_job(db, job.id) if cached_as(run) == cached_as(late))
    if writer.id == late.id or cached_as(late)[1] is None:
        return
    deadline = time.monotonic() + _FIRST_WRITE_SECONDS
    first_reply = documents.run_name("conversation", writer.id)
    while time.monotonic() < deadline and not documents.find(db, job.id, first_reply, Conversation):
        if stop.wait(_POLL_SECONDS):
            return


def _write(services: Services, job: Job, run: Run, budget: float, stop: threading.Event) -> int:
    """The prefix's size in tokens. A failure here costs money, never the job."""
    prefix = documents.load(services.db, job.id, documents.prefix_name(run.reviewer, run.part), Prefix)
    least = prefix.chars // SPARSEST_CHARS_PER_TOKEN
    settings = services.settings
    if prefix.chars / CHARS_PER_TOKEN < settings.catalogue[run.model].cache_min_tokens:
        # It is too short to be cached, so the call would be paid for and save nothing.
        return 0
    meter = LedgerMeter(services, job.id, None, prefix.hash, budget, stop)
    try:
        meter.reserve(
            run.model, Quote(settings.catalogue.budget_price(run.model), prefix.chars, 0, 0), first=True
        )
    except OverBudget:
        return least
    started = time.monotonic()
    reply = services.model_for(job.project).warm(
        run.model, cast(Effort, run.effort), prefix, settings.warm_seconds, stop
    )
    reply = spared_by_backup(reply, run.model, runs.spec_of(services.db, run), settings.catalogue)
    meter.settle(reply, time.monotonic() - started, None)
    return (reply.usage and reply.usage.prompt_tokens - reply.usage.input_tokens) or least
