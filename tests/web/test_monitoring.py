import json
import logging
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from reviewbot.core.job_requests import ReviewRequest
from reviewbot.logs import JsonFormatter
from reviewbot.resources import root
from reviewbot.settings import load_settings
from reviewbot.store.scheduling import breakers, queue, workers
from reviewbot.store.schema import Call, Job
from tests.support.service import wait_until
from tests.support.web import SECRET, web_app
from tests.support.world import numbered_lines, ref

TOKEN = "0123456789abcdef" * 2


@pytest.fixture
def web(world, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[projects]]\nmatch = "acme"\nday_budget_usd = 50\nproject_month_budget_usd = 9\n')
    world.set(REVIEWBOT_WEBHOOK_SECRET=SECRET, REVIEWBOT_CONFIG=rules, REVIEWBOT_METRICS_TOKEN=TOKEN)
    with web_app() as web:
        yield web


def scrape(web):
    """Values by the metric's short name, then its labels' values in the labels' alphabetical order."""
    return {
        (
            sample.name.removeprefix("reviewbot_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(web.get("/metrics", token=TOKEN).text)
        for sample in family.samples
    }


def change(web, table, **values):
    with web.services.db.write() as session:
        session.execute(update(table).values(**values))


def test_a_review_shows_in_the_metrics_for_an_hour(world, web):
    cost = world.review(world.merge_request({"auth/login.py": numbered_lines(300)})).json["cost_usd"]
    found = scrape(web)
    assert found["last_hour_jobs", "done"] == found["last_hour_verdicts", "approved"] == 1
    assert found["last_hour_jobs", "failed"] == 0
    assert found["last_hour_job_seconds", "0.5"] > 0
    assert found["last_hour_cost_usd",] == pytest.approx(cost, abs=1e-4)
    for labels, limit in {
        ("", "day", "overall"): 200,
        ("acme", "day", "group"): 50,
        ("acme/shop1", "month", "project"): 9,
    }.items():
        assert found["budget_usd", *labels] == limit
        assert found["budget_used_usd", *labels] == pytest.approx(cost, abs=1e-4)

    hits = found["last_hour_first_calls", "hit"]
    assert hits > 1
    assert found["last_hour_first_calls", "miss"] == 0
    change(web, Call, shared_hit=~Call.shared_hit)
    assert scrape(web)["last_hour_first_calls", "miss"] == hits

    change(web, Job, finished_at=time.time() - 4_000)
    assert scrape(web)["last_hour_jobs", "done"] == 0


def test_a_stranger_is_told_no_project_and_no_money(world, web):
    world.review(world.merge_request({"app.py": numbered_lines(3)}))
    assert "acme/shop1" in web.get("/metrics", token=TOKEN).text
    assert "reviewbot_workers" in web.get("/metrics").text
    assert "usd" not in web.get("/metrics").text
    assert "acme" not in web.get("/metrics").text + web.get("/healthz").text
    assert web.get("/metrics", token="wrong").status_code == 401


def test_the_queue_and_the_breakers_show(web):
    db, model = web.services.db, web.services.settings.model
    before = scrape(web)
    assert (before["queue_age_seconds", "queued"], before["breaker", model, "closed"]) == (0, 1)
    queue.enqueue(db, ref("acme/shop", 1), "webhook", ReviewRequest())
    change(web, Job, created_at=time.time() - 1_000)
    for _ in range(breakers.FAULTS_TO_OPEN):
        breakers.record_fault(db, model, 600)
    found = scrape(web)
    assert found["jobs", "queued"] == 1
    assert found["queue_age_seconds", "queued"] == pytest.approx(1_000, abs=100)
    assert (found["breaker", model, "open"], found["breaker", model, "closed"]) == (1, 0)


def test_the_tokens_expiry_is_cached(world, web):
    world.gitlab.bot.token_expires_at = (datetime.now(UTC) + timedelta(days=10)).date().isoformat()
    assert 8.9 < wait_until(lambda: scrape(web).get(("gitlab_token_days_left",))) <= 10
    world.gitlab.bot.token_expires_at = None
    assert all(scrape(web)["gitlab_token_days_left",] <= 10 for _ in range(5))


def test_every_metric_is_documented(web):
    wait_until(lambda: ("gitlab_token_days_left",) in scrape(web))
    page = (root() / "docs/operating.md").read_text()
    families = text_string_to_metric_families(web.get("/metrics", token=TOKEN).text)
    assert [family.name for family in families if f"| `{family.name}` |" not in page] == []


def test_health_needs_the_database(web):
    workers.report_alive(web.services.db, "one", 8, 600)
    assert web.get("/healthz").json() == {"status": "ok", "workers": 1}
    web.break_database()
    assert (web.get("/healthz").status_code, web.get("/metrics").status_code) == (503, 503)


def test_health_needs_the_processs_own_worker(world):
    world.set(REVIEWBOT_WEBHOOK_SECRET=SECRET)
    with web_app(healthy=False) as web:
        assert web.get("/healthz").status_code == 503


@pytest.mark.parametrize(
    ("name", "value", "said", "secret"),
    [
        ("REVIEWBOT_WEBHOOK_SECRET", 'with"a\\quote', 'got with"a\\quote', "quote"),
        ("REVIEWBOT_DATABASE_URL", "postgresql://bot:hunter%2Ftwo@db/x", "bad hunter/two", "hunter"),
        ("REVIEWBOT_DATABASE_URL", "postgresql://db/x?password=huntertwo", "bad huntertwo", "hunter"),
        ("REVIEWBOT_BROKER_URL", "redis://:pw1@broker/0", "at backend+redis://:pw1@broker:6379", "pw1"),
        ("REVIEWBOT_FLOWER_LOGIN", "admin:huntertwo", "bad huntertwo", "hunter"),
    ],
)
def test_a_log_line_has_the_job_and_no_secret(monkeypatch, name, value, said, secret):
    monkeypatch.setenv(name, value)
    try:
        raise ValueError(said)
    except ValueError:
        record = logging.getLogger("reviewbot").makeRecord(
            "reviewbot", logging.ERROR, "", 0, "Failed:\n%s", (said,), sys.exc_info(), extra={"job": 12}
        )
    line = JsonFormatter(load_settings().redact).format(record)
    assert secret not in line
    assert "\n" not in line
    entry = json.loads(line)
    assert (entry["job"], entry["level"]) == (12, "error")
    assert "ValueError" in entry["exception"]
