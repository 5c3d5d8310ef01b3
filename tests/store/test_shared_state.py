"""What keeps workers from spending the same money or doing the same work, on each kind of database."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from reviewbot.core.cost.job_budget import Quote
from reviewbot.core.errors import Stopped
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.models.catalogue import KNOWN_MODELS, Usage
from reviewbot.jobs.services import Services
from reviewbot.llm.conversation import Result
from reviewbot.settings import load_settings
from reviewbot.store import jobs, runs
from reviewbot.store.ledger import call_rows
from reviewbot.store.scheduling import leases, queue, workers
from reviewbot.store.schema import Job, Run
from reviewbot.worker.scheduler import Scheduler
from tests.support.world import ref

pytestmark = pytest.mark.xdist_group("fleet")
MODEL = "claude-sonnet-5-5"
PRICE = KNOWN_MODELS[MODEL].price
QUOTE = Quote(PRICE, chars=1_000, cached_chars=0, max_tokens=30_000)
SILENT = ReviewRequest(post=False)


@pytest.fixture
def db(world, database_url):
    db = world.db
    workers.report_alive(db, "all", 1_000, 600)
    return db


def admit_on(workers):
    """One round on each worker at once, each with connections of its own. Returns the jobs that started."""
    started = []
    canvas = SimpleNamespace(job_ended=None, launch=started.append)
    schedulers = [Scheduler(Services(load_settings()), canvas, str(name)) for name in range(workers)]
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(Scheduler._admit, schedulers))
    return started


def enqueue(db, count, project="acme/shop"):
    return [queue.enqueue(db, ref(project, iid + 1), "webhook", SILENT) for iid in range(count)]


def waiting(db):
    with db.read() as session:
        return {
            (job.state, job.detail) for job in session.scalars(select(Job).where(Job.started_at.is_(None)))
        }


def entry_of(job, run=None):
    return call_rows.Entry(job.id, run, MODEL, True, "hash", False)


def settle(db, job, call_id, usd):
    usage = Usage(output_tokens=round(usd / PRICE.output * 1e6))
    call_rows.settle(
        db, call_id, entry_of(job), call_rows.Settlement("tool_use", usage, PRICE, False, 1), None
    )


def spend(db, job, usd):
    settle(db, job, call_rows.reserve(db, entry_of(job), QUOTE, 5)[0], usd)


@pytest.mark.parametrize(
    "budget",
    [
        "REVIEWBOT_DAY_BUDGET_USD",
        "REVIEWBOT_MONTH_BUDGET_USD",
        "day_budget_usd",
        "month_budget_usd",
        "project_day_budget_usd",
        "project_month_budget_usd",
    ],
)
def test_workers_that_admit_at_once_share_a_budget(world, db, tmp_path, budget):
    if budget.isupper():
        world.set(**{budget: 15})
    else:
        (tmp_path / "rules.toml").write_text(f'[[projects]]\nmatch = "acme"\n{budget} = 15\n')
        world.set(REVIEWBOT_CONFIG=tmp_path / "rules.toml")
    enqueue(db, 36)
    elsewhere = queue.enqueue(db, ref("other/shop", 1), "webhook", SILENT)

    started = admit_on(4)

    assert elsewhere.id in {job.id for job in started}
    assert len(started) == (3 if budget.isupper() else 4)
    assert waiting(db) == {("queued", "")}


def test_a_job_starts_in_the_round_after_a_reservation_shrinks_or_ends(world, db):
    world.set(REVIEWBOT_DAY_BUDGET_USD=1)
    enqueue(db, 4)
    [first] = admit_on(1)
    queue.set_reservation(db, first, 0.6)
    [second] = admit_on(1)
    queue.set_reservation(db, second, 0.6)
    spend(db, first, 0.5)
    assert (admit_on(1), waiting(db)) == ([], {("queued", "")})

    jobs.end(db, second.id, "cancelled", "")
    [third] = admit_on(1)
    spend(db, third, 0.5)
    assert admit_on(1) == []
    [(state, reason)] = waiting(db)
    assert (state, "budget for the day is spent" in reason) == ("held", True)


def test_a_call_in_flight_does_not_make_a_budget_spent(world, db):
    world.set(REVIEWBOT_DAY_BUDGET_USD=0.001)
    enqueue(db, 2)
    [job] = admit_on(1)
    call_rows.reserve(db, entry_of(job), QUOTE, 5)

    assert (admit_on(1), waiting(db)) == ([], {("queued", "")})


def test_a_merge_requests_budget_holds_though_its_jobs_come_at_once(world, db):
    world.set(REVIEWBOT_MERGE_REQUEST_BUDGET_USD=0.1)
    for _ in range(6):
        queue.enqueue(db, ref("acme/shop", 1), "webhook", SILENT)
    [job] = admit_on(4)
    spend(db, job, 0.2)
    jobs.end(db, job.id, "cancelled", "")

    assert admit_on(4) == []


def test_a_call_waits_while_those_in_flight_could_use_up_the_jobs_budget(db):
    job = jobs.start(db, ref("acme/shop", 1), "cli", SILENT, 60)
    budget = 2.5 * QUOTE.ceiling(QUOTE.max_tokens)
    with ThreadPoolExecutor(6) as pool:
        granted = list(
            filter(None, pool.map(lambda _: call_rows.reserve(db, entry_of(job), QUOTE, budget), range(6)))
        )
    assert len(granted) == 2

    settle(db, job, granted[0][0], 0.01)
    assert call_rows.reserve(db, entry_of(job), QUOTE, budget)


def test_a_message_that_is_delivered_twice_claims_its_job_once(db):
    job = jobs.start(db, ref("acme/shop", 1), "cli", SILENT, 60)
    holder = leases.claim_job(db, job.id, job.epoch, "prepare", 60)

    assert leases.claim_job(db, job.id, job.epoch, "prepare", 60) is None
    jobs.confirm(db, holder)


def test_only_a_lapsed_run_is_taken_over_and_can_then_neither_call_nor_finish(db):
    job = jobs.start(db, ref("acme/shop", 1), "cli", SILENT, 60)
    run = Run(job_id=job.id, part=0, reviewer="generalist", model=MODEL, effort="low")
    with db.write() as session:
        session.add(run)
    _, lapsed, _ = leases.claim_run(db, job.id, job.epoch, run.id, -1)
    _, current, taken = leases.claim_run(db, job.id, job.epoch, run.id, 60)
    assert taken
    _, _, taken_again = leases.claim_run(db, job.id, job.epoch, run.id, 60)
    assert not taken_again

    with pytest.raises(Stopped):
        call_rows.reserve(db, entry_of(job, lapsed), QUOTE, 5)
    with pytest.raises(Stopped):
        runs.finish(db, lapsed, "failed", "", Result(state="failed"))
    runs.finish(db, current, "done", "", Result(state="done"))
    assert [run.state for run in runs.of_job(db, job.id)] == ["done"]
