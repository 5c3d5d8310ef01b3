"""No page, total or error changes with a project that the viewer may not read."""

import html
import re
import time
from urllib.parse import quote, urlsplit

import pytest

from reviewbot.core.change_ref import GITHUB, GITLAB, ChangeRef
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.intake import admission
from reviewbot.jobs.services import Services
from reviewbot.sandbox.gitlab import MAINTAINER
from reviewbot.settings import load_settings
from reviewbot.store.scheduling import breakers, queue, workers
from reviewbot.store.schema import Experiment, FindingRow, SettingChange
from reviewbot.web.dashboard.view import ROOT
from tests.support.sign_in import add_operator, allow_sign_in, signed_in
from tests.support.world import finding, numbered_lines

MINE, HIDDEN = "acme/shop", "acme/shop-secret"


def routes_of(client):
    [mounted] = (route.app for route in client.app.routes if getattr(route, "name", "") is None)
    paths = [path for path, methods in mounted.openapi()["paths"].items() if "get" in methods]
    return [ROOT + re.sub(r"{\w+}", "1", path) for path in paths if "/sign-in/" not in path]


def read(client, address):
    answer = client.get(address)
    return answer.status_code, re.sub(r"As of [-\d :]+", "", answer.text)


def crawl(client):
    """Every route and every link. Of addresses that differ only in their period, one is enough."""
    found, seen, waiting = {}, set(), routes_of(client)
    while waiting:
        address = waiting.pop(0)
        parts = urlsplit(address)
        place = (parts.path, *sorted(re.sub(r"\b(since|until|days)=[^&]*", "", parts.query).split("&")))
        if (place := tuple(filter(None, place))) not in seen:
            seen.add(place)
            found[address] = read(client, address)
            waiting += map(html.unescape, re.findall(rf'<a [^>]*href="({ROOT}/[^"#]*)', found[address][1]))
    return found


def review(world, path, title):
    """A review with a finding that is dismissed, and one that both projects share."""
    project = world.forge.add_project(path, {"README.md": "A shop.\n"})
    project.commit("feature", {"app.py": numbered_lines(30)})
    mr = project.open_merge_request("feature", title=title)
    world.script.findings = [
        finding("app.py", 2, "value_2 = 2", title=f"{title} bug"),
        finding("app.py", 25, "value_25 = 25", title="A common bug"),
    ]
    world.review(mr)
    project.add_member(world.forge.add_user(title.lower()), MAINTAINER)
    mr.comment(title.lower(), f"@reviewbot dismiss {title} reason", mr.threads[0])
    world.review(mr)
    return project


def fill_the_fleet(world, mine, hidden):
    db, forge = world.db, world.forge.kind
    workers.report_alive(db, "secret-worker", 1, 60)
    breakers.record_fault(db, "secret-model", 60)
    for change, project_id in (
        (ChangeRef(forge, HIDDEN, 2), hidden.id),
        (ChangeRef(forge, "secret/a", 1), 9001),
        (ChangeRef(forge, "secret/b", 1), None),
        # The viewer's path and id on another forge, and the path alone on their own.
        (ChangeRef(GITHUB if forge == GITLAB else GITLAB, MINE, 1), mine.id),
        (ChangeRef(forge, MINE, 1), 9002),
    ):
        queue.enqueue(db, change, "webhook", ReviewRequest(post=False), project_id=project_id)
    admission.admit(Services(load_settings()), 1, 60)
    with db.write() as session:
        now = time.time()
        session.add(SettingChange(key="model", value="secret", changed_by="ann", changed_at=now))
        arms = {"control": {}, "other": {}}
        session.add(Experiment(name="secret", arms=arms, projects=[HIDDEN], started_by="ann", started_at=now))


def guesses(world, keys):
    names = ("acme", "ACME/", HIDDEN, "secret", "%", "/")
    projects = (*names, "github:", f"github:{MINE}", f"github:{HIDDEN}", f"gitlab:{MINE}")
    searches = (
        HIDDEN,
        f"{HIDDEN}!1",
        "secret",
        "shop",
        "!1",
        f"{world.forge.url}/{HIDDEN}/{'pull' if world.forge.kind == GITHUB else '-/merge_requests'}/1",
    )
    return [
        *(f"/{page}?project={quote(name)}" for page in ("", "jobs", "findings", "live") for name in projects),
        *(f"/jobs?q={quote(text)}" for text in searches),
        *(f"/jobs?state={state}" for state in ("queued", "running", "held")),
        *(f"/jobs/{number}" for number in range(1, 11)),
        *(f"/findings?key={key}" for key in keys),
        *("/jobs?before=99", "/findings?title=bug", "/findings?status=dismissed", "/?days=365"),
    ]


@pytest.mark.parametrize(
    ("forge_kind", "database_url"), [(GITLAB, "sqlite"), (GITHUB, "postgresql")], indirect=["database_url"]
)
def test_a_viewer_sees_the_same_with_and_without_a_hidden_project(world, database_url, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[[projects]]\nmatch = "acme"\nday_budget_usd = 50\nproject_month_budget_usd = 70\n'
    )
    world.set(REVIEWBOT_CONFIG=rules, REVIEWBOT_DAY_BUDGET_USD=400)
    allow_sign_in(world)
    add_operator(world, "boss")
    assert world.cli("db", "upgrade").status == 0
    mine = review(world, MINE, "Open")
    mine.add_member(world.forge.add_user("ann"), MAINTAINER)
    viewer = signed_in(world, "ann")
    with world.db.read() as session:
        keys = {row.key for row in session.query(FindingRow)}
    crawled = crawl(viewer)
    guessed = {ROOT + address: read(viewer, ROOT + address) for address in guesses(world, keys)}

    fill_the_fleet(world, mine, review(world, HIDDEN, "Secret"))
    viewer, operator = signed_in(world, "ann"), signed_in(world, "boss")

    for address, before in (crawled | guessed).items():
        assert read(viewer, address) == before, address
    assert not [address for address, (_, text) in crawled.items() if "secret" in text.lower()]
    for page in ("/", "/jobs", "/findings", "/live"):
        assert MINE in crawled[ROOT + page][1]
        assert "secret" in read(operator, ROOT + page)[1]
    assert read(viewer, f"{ROOT}/?project={HIDDEN}") == read(viewer, f"{ROOT}/?project=nobody")
