import time
from collections import Counter

import pytest
from sqlalchemy import func, select

from reviewbot.core.errors import SetupError
from reviewbot.insights.reports.caching import caching
from reviewbot.sandbox.demo import sample_history
from reviewbot.store import experiments
from reviewbot.store.database import open_database
from reviewbot.store.ledger.reports import Queries, Window
from reviewbot.store.schema import Call, FindingRow, Job


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = open_database(f"sqlite:///{tmp_path_factory.mktemp('sample')}/sample.db")
    sample_history.fill_sample(db)
    return db


def test_jobs_calls_and_reports_agree_on_the_bill(db):
    with db.read() as session:
        jobs, calls = (session.scalar(select(func.sum(table.cost_usd))) for table in (Job, Call))
    spend = Queries(db, Window()).costs().spend
    assert jobs == pytest.approx(calls)
    assert sum(r.input_usd + r.write_usd + r.read_usd + r.output_usd for r in spend) == pytest.approx(calls)


def test_it_has_every_kind_of_ending_and_nothing_in_the_future(db):
    with db.read() as session:
        jobs, findings = session.scalars(select(Job)).all(), session.scalars(select(FindingRow)).all()
    assert 1_000 < len(jobs) < 1_400
    assert {job.state for job in jobs} == {"done", "failed", "cancelled", "held"}
    assert {job.kind for job in jobs} == {"review", "shadow", "override"}
    assert max(job.finished_at or job.created_at for job in jobs) < time.time()
    assert {row.status for row in findings} == {"open", "fixed", "dismissed", "dropped"}
    assert all(row.reason for row in findings if row.status == "dropped")


def test_the_report_names_the_release_that_spoiled_the_cache(db):
    queries = Queries(db, Window())
    assert "release 0.0.9" in caching(queries.openings(), queries.marks()).fall.cause


def test_the_cheaper_arm_and_the_shadow_cost_less(db):
    cost, count = Counter(), Counter()
    for arm_job in experiments.arm_jobs(db, experiments.named(db, sample_history.EXPERIMENT)):
        cost[arm_job.arm] += arm_job.cost
        count[arm_job.arm] += 1
    assert cost["medium"] / count["medium"] < 0.85 * cost["control"] / count["control"]
    pairs = experiments.shadow_pairs(db, experiments.named(db, sample_history.SHADOW))
    assert 0 < sum(pair.shadow_cost for pair in pairs) < sum(pair.live_cost for pair in pairs)


def test_a_database_in_use_is_refused(db):
    with pytest.raises(SetupError, match="empty database"):
        sample_history.fill_sample(db)
