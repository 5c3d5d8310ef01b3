"""The period and project of a dashboard page, as its address gives them."""

import html
import re
from datetime import UTC, datetime, timedelta

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from reviewbot.web.dashboard.pages import add_dashboard


@pytest.fixture
def get(world):
    app = FastAPI()
    add_dashboard(app, world.db, "ann:word")
    return lambda path: TestClient(app).get(path, auth=("ann", "word"))


def link(page, name):
    return html.unescape(re.search(rf'<a href="([^"]+)"[^>]*>{name}</a>', page.text)[1])


def test_both_ends_are_included_and_the_links_keep_them(world, get):
    world.review(world.merge_request({"app.py": "value = 1\n"}))
    today = datetime.now(UTC).date()
    filters = f"project=acme&since={today}&until={today}"
    overview = get(f"/dashboard/?{filters}")
    assert "No jobs" not in overview.text
    assert link(overview, "Jobs") == f"/dashboard/jobs?{filters}"
    jobs = get(f"/dashboard/jobs?{filters}&verdict=approved")
    assert "Change values" in jobs.text
    assert link(jobs, "7 days") == "/dashboard/jobs?project=acme&verdict=approved&days=7"
    assert "No jobs" in get(f"/dashboard/?until={today - timedelta(1)}").text
    assert "No jobs" in get(link(overview, "Last week")).text


def test_a_wrong_filter_gets_a_plain_message(get):
    for query, status, words in (
        ("since=2026-02-30", 400, '"since" is not a date'),
        ("until=9999-12-31", 400, "in the years 1970 to 2999"),
        ("since=2026-03-02&until=2026-03-01", 400, "after its end"),
        ("since=2020-01-01&until=2026-01-01", 400, "longer than 366 days"),
        ("since=2026-03-02&days=7", 400, "not both"),
        ("days=many", 400, "a whole number from 1 to 366"),
        ("project=nobody", 404, "No project or group of that name"),
    ):
        answer = get(f"/dashboard/?{query}")
        assert answer.status_code == status and words in html.unescape(answer.text)
