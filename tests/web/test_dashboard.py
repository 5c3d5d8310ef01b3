"""The dashboard, in a real browser."""

import re
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient

from reviewbot.cli.daemon import listen
from reviewbot.core.errors import SetupError
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import spend
from reviewbot.store.schema import Experiment, FindingRow, Job, SettingChange
from reviewbot.web.web_app import build_web_app
from reviewbot.web.web_server import serving
from reviewbot.worker.process import Service

MARKUP = '"></script><img src=x onerror=alert(1)><b id=planted>'
LOGIN = ("ann", "pass:word")
PATHS = ["/", "/jobs", "/jobs/1", "/live", "/findings", "/experiments", "/static/dashboard.js"]
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".scroll")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText.slice(0, 40))"""


def web_app():
    services = Services(load_settings())
    return build_web_app(services, Service(lambda: None, lambda: True), services.webhook_readers())


@pytest.fixture
def db(monkeypatch):
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SECRET", "secret")
    monkeypatch.setenv("REVIEWBOT_DASHBOARD_LOGIN", ":".join(LOGIN))
    return Services(load_settings()).db


@pytest.fixture
def address(db):
    with listen("127.0.0.1", 0) as listener, serving(web_app(), listener):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/dashboard/"


def follow(page, link):
    with page.expect_navigation():
        page.click(link)
    return page.inner_text("main")


def plant(db):
    now = time.time()
    with db.write() as session:
        job = Job(project=f"shop/{MARKUP}", number=1, origin="webhook", request={}, release="1", title=MARKUP)
        job.state, job.verdict, job.tier, job.cost_usd = "done", "minor_issues", "lite", 1.25
        job.created_at, job.started_at, job.finished_at = now, now, now + 30
        session.add(job)
        session.flush()
        for status in ("dismissed", "dropped"):
            texts = {"title": MARKUP, "path": MARKUP, "reason": f"Why {MARKUP}\n```\nhidden()\n```"}
            kind = {"key": status, "status": status, "reviewer": "quality", "severity": "warning"}
            session.add(FindingRow(job_id=job.id, line=1, explanation="hidden()", **texts, **kind))
        session.add(SettingChange(key="model", value=MARKUP, changed_by="ann", changed_at=now))
        for name, reviewer, arms in (("a", "quality", {"control": {}}), ("b", None, {})):
            arms["other"] = {"model": MARKUP}
            session.add(
                Experiment(
                    name=name, reviewer=reviewer, arms=arms, projects=[], started_by="ann", started_at=now
                )
            )
        spend.sum_up(session, job.id)


def test_it_is_off_until_a_login_is_set(db, monkeypatch):
    monkeypatch.delenv("REVIEWBOT_DASHBOARD_LOGIN")
    assert TestClient(web_app()).get("/dashboard/", auth=LOGIN).status_code == 404


@pytest.mark.parametrize("login", ["ann", "ann:", ":word"])
def test_half_a_login_is_refused(monkeypatch, login):
    monkeypatch.setenv("REVIEWBOT_DASHBOARD_LOGIN", login)
    with pytest.raises(SetupError, match=r"REVIEWBOT_DASHBOARD_LOGIN.*user:password"):
        load_settings()


def test_every_path_needs_the_login_and_only_reads(db):
    plant(db)
    for path in (f"/dashboard{path}" for path in PATHS):
        # A new app each time, since wrong guesses add up.
        client = TestClient(web_app())
        # The page that refuses needs the style sheet.
        refused = 200 if "/static/" in path else 401
        assert {client.get(path, auth=wrong).status_code for wrong in (None, ("ann", "pass"))} == {refused}
        answer = client.get(path, auth=LOGIN)
        assert answer.status_code == 200
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert client.post(path, auth=LOGIN).status_code == 405


def test_a_wrong_address_is_explained(db):
    client = TestClient(web_app())
    for path, status, words in (
        ("?days=0", 400, "days"),
        ("jobs?verdict=fine", 400, "verdict"),
        ("jobs?project=%00", 400, "project"),
        (f"jobs/{10**30}", 404, "There is no job"),
    ):
        answer = client.get(f"/dashboard/{path}", auth=LOGIN)
        assert answer.status_code == status and words in answer.text


def test_empty_pages_say_what_to_do(address, visit):
    page = visit(address, *LOGIN)
    assert "No jobs in this period" in page.inner_text("main")
    assert "Sample data" not in page.inner_text("body")
    assert "No jobs match" in follow(page, "nav >> text=Jobs")
    assert "reviewbot experiment start" in follow(page, "nav >> text=Experiments")


def test_markup_shows_as_text_and_code_does_not_show(db, address, visit):
    plant(db)
    page = visit(address, *LOGIN)
    assert f"model = {MARKUP}" in page.inner_text(".marks")
    for path in ("", f"jobs?project={quote(f'shop/{MARKUP}')}", "experiments", "findings", "jobs/1"):
        page.goto(address + path)
        assert MARKUP in page.inner_text("main")
        assert not page.locator("#planted").count()
        assert "hidden()" not in page.content()
    assert f"Why {MARKUP}" in page.inner_text("section:has-text('Dropped findings')")


def test_the_filters_narrow_the_overview(db, address, visit):
    plant(db)
    page = visit(address, *LOGIN)
    page.fill("[name=project]", "shop")
    follow(page, "button")
    assert "$1.25" in follow(page, ".ranges >> text=7 days")
    assert page.evaluate("Chart.instances[1].data.datasets[0].data") == [None] * 6 + [1.25]
    assert "No jobs in this period" in follow(page, ".ranges >> text=Last week")


def test_the_demo_shows_every_page_with_sample_data(visit):
    command = [
        sys.executable,
        "-c",
        "from reviewbot.cli.main import main; main()",
        "demo",
        "--serve",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = "".join(demo.stdout.readline() for _ in range(5))
            page = visit(*re.findall(r"(?m)^  \w+: +(\S+)$", printed))
            assert "Sample data" in page.inner_text(".banner")
            drawn = page.evaluate(
                """Object.values(Chart.instances).map(chart =>
                    chart.getDatasetMeta(0).data.some(point => point.y < chart.chartArea.bottom))"""
            )
            assert drawn == [True] * 6
            assert re.search(r"Fixed by the merge\s+\d+%", page.inner_text("main"))
            assert "release" in page.inner_text(".marks")
            assert "Merge requests" in follow(page, "nav >> text=Experiments")
            page.set_viewport_size({"width": 390, "height": 800})
            assert not page.evaluate(TOO_WIDE)
            follow(page, "nav >> text=Jobs")
            page.select_option("[name=verdict]", "minor_issues")
            follow(page, "button")
            assert "Minor issues" in follow(page, "tbody a >> nth=0")
            assert page.locator(".timeline .call").count() == page.locator(".calls tbody tr").count() > 0
        finally:
            demo.terminate()
    assert demo.returncode == 0


def test_the_live_page_reloads_until_it_is_paused_from_the_keyboard(address, visit):
    page = visit(address, *LOGIN)
    page.clock.install()
    follow(page, "nav >> text=Live")
    page.press("#pause", "Enter")
    page.evaluate("addEventListener('beforeunload', () => { window.left = true }); window.left = false")
    page.clock.run_for(30_000)
    assert page.evaluate("window.left") is False
    page.keyboard.press("Enter")
    with page.expect_navigation():
        page.clock.run_for(10_000)
    assert page.inner_text(":focus") == "Pause refreshing"
