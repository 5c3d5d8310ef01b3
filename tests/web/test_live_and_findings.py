"""The live, findings and experiments pages, for the operator and for someone who may read one project."""

import html
import re

from fastapi import FastAPI
from fastapi.testclient import TestClient

from reviewbot.core.change_ref import ForgeProject
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.intake import admission
from reviewbot.jobs.services import Services
from reviewbot.sandbox.gitlab import MAINTAINER
from reviewbot.settings import load_settings
from reviewbot.store import experiments, pruning
from reviewbot.store.scheduling import breakers, queue, workers
from reviewbot.store.schema import Experiment
from reviewbot.web.dashboard import experiments_page, findings_page, live_page
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.templating import Pages
from reviewbot.web.dashboard.view import ROOT, Viewer, set_viewer
from tests.support.world import finding, numbered_lines, ref

SMALL = {"app.py": numbered_lines(3)}


def page(address, only=None):
    services = Services(load_settings())
    site = Site(services.db, services, Pages(ROOT, False, services.naming), services.naming)
    app = FastAPI()
    for module in (live_page, findings_page, experiments_page):
        app.include_router(module.router(site), prefix=ROOT)

    @app.middleware("http")
    async def sign_in(request, call_next):
        set_viewer(request, Viewer("ann", only and frozenset({only})))
        return await call_next(request)

    response = TestClient(app).get(f"{ROOT}/{address.removeprefix(ROOT + '/')}")
    assert response.status_code == 200
    return response.text


def test_the_live_page_says_why_jobs_wait_and_keeps_the_fleet_to_the_operator(world, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[[projects]]\nmatch = "acme"\nday_budget_usd = 0.000001\nproject_month_budget_usd = 77\n'
    )
    world.review(world.merge_request(SMALL))
    world.set(REVIEWBOT_CONFIG=rules, REVIEWBOT_DAY_BUDGET_USD=431)
    db, mine = world.db, ref("acme/mine", 1)
    workers.report_alive(db, "worker-one", 1, 60)
    breakers.record_fault(db, "shaky-model", 60)
    for change in (mine, ref("other/a", 1), ref("other/a", 1), ref("other/b", 1)):
        queue.enqueue(db, change, "webhook", ReviewRequest(post=False), project_id=int(change != mine))
    admission.admit(Services(load_settings()), 1, 60)

    everything, own = page("live"), page("live", only=ForgeProject(mine.forge, mine.project, 0))

    assert "Reading the change." in everything
    assert "Waits for another job" in everything
    assert "Waits for a worker with free threads." in everything
    for fleet in ("acme/shop1", "other/", "Group acme", "$431", "worker-one", "shaky-model"):
        assert fleet in everything
        assert fleet not in own
    assert "budget for the day is spent." in own
    assert "$77.00 left" in own


def test_findings_say_who_dismissed_them_and_why_until_they_are_pruned(world):
    world.script.findings = [finding("app.py", 2, "value_2 = 2", title="Off by 100%")]
    mr = world.merge_request(SMALL)
    world.review(mr)
    mr.project.add_member(world.forge.add_user("dev"), MAINTAINER)
    mr.comment("dev", "@reviewbot dismiss <b>on purpose", mr.threads[0])
    world.review(mr)

    own = ForgeProject(world.forge.kind, mr.project.path, mr.project.id)
    dismissed = page("findings?status=dismissed&title=by+100%25", only=own)

    assert re.search(r"Dismissed by \w+: .*&lt;b&gt;on purpose", dismissed)
    [key] = re.findall(r"<code>(\w{8})</code>", dismissed)
    assert "app.py:2" in page(f"findings?key={key}&until=2020-01-01")
    for other in ("status=open", "status=voted_down", "title=O%25y", "key=0", "until=2020-01-01"):
        assert "No findings match" in page(f"findings?{other}")
    assert "No findings match" in page(f"findings?key={key}", only=own._replace(id=own.id + 1))
    pruning.prune(world.db, -1)
    assert "on purpose" not in page("findings")


def test_the_next_page_of_findings_keeps_the_filters(world, monkeypatch):
    monkeypatch.setattr(findings_page, "_LISTED", 1)
    titles = {1: "Other", 2: "Leak one", 3: "Leak two"}
    for line, title in titles.items():
        world.script.findings = [finding("app.py", line, f"value_{line} = {line}", title=title)]
        world.review(world.merge_request(SMALL))

    first = page("findings?title=leak")
    second = page(html.unescape(re.search(r'rel="next" href="(.*?)"', first)[1]))

    assert [re.findall(r"<b>(Leak.*?)</b>", each) for each in (first, second)] == [["Leak two"], ["Leak one"]]
    assert 'rel="next"' not in second


def test_experiments_past_the_limit_of_jobs_are_a_link_away(world, monkeypatch):
    with world.db.write() as session:
        for name, stopped in (("running", None), ("older", 1), ("newer", 2)):
            same = {"reviewer": "quality", "arms": {"control": {}}, "projects": [], "started_by": ""}
            session.add(Experiment(name=name, started_at=0, stopped_at=stopped, **same))

    def compared(address, jobs_each):
        monkeypatch.setattr(experiments, "enrolled", lambda *_: jobs_each)
        return re.findall(r"<h2>(\w+) <small>", page(address))

    limit = experiments_page.JOBS_AT_ONCE
    assert compared("experiments", 1) == ["running", "newer", "older"]
    assert compared("experiments", limit // 2) == ["running", "newer"]
    assert compared("experiments", limit + 1) == ["running"]
    assert "/experiments?name=older" in page("experiments")
    assert compared("experiments?name=older", 1) == ["older"]


def test_experiments_give_shares_as_percentages_and_state_the_confidence(world, monkeypatch):
    arms = {"control": {}, "new": {}}
    with world.db.write() as session:
        session.add(
            Experiment(name="a", reviewer="quality", arms=arms, projects=[], started_by="", started_at=0)
        )
    jobs = [
        experiments.ArmJob(arm, "shop", n, "minor_issues" if n < failed else "approved", 1, False, 1, 0, 0, 0)
        for arm, failed in (("control", 5), ("new", 15))
        for n in range(40)
    ]
    monkeypatch.setattr(experiments, "arm_jobs", lambda *_: jobs)

    for shown in (page("experiments"), world.cli("experiment", "report").out):
        for words in ("12.5%", "37.5%", "+25.0 points", "confidence level is 95%"):
            assert words in " ".join(shown.split())
