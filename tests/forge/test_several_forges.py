"""One installation and two servers, each with a project acme/shop and a change number 1."""

import json
import subprocess
import threading
from types import SimpleNamespace

import pytest
import requests

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import TransientError
from reviewbot.core.inbox_events import ChangeEvent
from reviewbot.intake.sweep import sweep
from reviewbot.jobs.services import Services
from reviewbot.sandbox.github import GitHubServer
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.settings import load_settings
from reviewbot.store import connections, events, feedback
from reviewbot.worker import inbox
from tests.support.service import wait_until
from tests.support.web import web_app
from tests.support.world import finding, numbered_lines
from tests.web.test_webhook import stored

SERVERS = {"gitlab": GitLabServer, "github": GitHubServer}
SHARED = "the-shared-secret"
OWN = "the-second-secret"
FIRST = ChangeRef("gitlab", "acme/shop", 1)
SECOND = ChangeRef("second", "acme/shop", 1)


def open_change(server, name):
    project = server.add_project("acme/shop", {"README.md": "A shop.\n"})
    project.commit("feature", {"app.py": numbered_lines(5, name)})
    return project.open_merge_request("feature", title=f"Change {name}")


@pytest.fixture(params=SERVERS)
def two(request, world, tmp_path):
    with SERVERS[request.param](tmp_path / "second") as server:
        # Stand-ins of one kind would hand out the same token.
        world.gitlab.bot.token = world.gitlab.token = "token-of-the-first"

        def configure(rules="", **entry):
            entry = {"webhook_secret": OWN, **entry}
            (tmp_path / "rules.toml").write_text(rules)
            entry = {"kind": server.kind, "url": server.url, "token_variable": "SECOND_TOKEN", **entry}
            world.set(
                REVIEWBOT_FORGES=json.dumps({"second": entry}), REVIEWBOT_CONFIG=tmp_path / "rules.toml"
            )

        world.set(GITLAB_TOKEN=world.gitlab.token, SECOND_TOKEN=server.token, REVIEWBOT_WEBHOOK_SECRET=SHARED)
        configure()
        first, second = open_change(world.gitlab, "first"), open_change(server, "second")
        yield SimpleNamespace(
            server=server,
            first=first,
            second=second,
            configure=configure,
            from_first=(world.gitlab, first.hook("open")),
            from_second=(server, second.hook("open")),
        )
        assert not server.unknown


def deliver(web, server, payload, secret, path="/webhook"):
    headers, body = server.delivery(payload, secret)
    headers |= {"Idempotency-Key": "one"} if server.kind == "gitlab" else {"X-GitHub-Delivery": "one"}
    return requests.post(f"http://127.0.0.1:{web.port}{path}", body, headers=headers, timeout=30).status_code


def test_each_address_is_reviewed_on_its_own_server_with_its_own_token(world, two):
    world.script.findings = [finding("app.py", 1, "first_1 = 1")]
    world.review(two.first)
    assert len(two.first.threads) == 1 and not two.server.requests
    world.script.findings = []
    asked = len(world.gitlab.requests)
    assert world.review(two.second).status == 0
    assert len(two.second.bot_notes) == 1 and len(world.gitlab.requests) == asked
    assert (
        "second_1" in world.api.calls[-1].request.text and "first_1" not in world.api.calls[-1].request.text
    )

    def forges(*options):
        return [job["forge"] for job in world.cli("jobs", "--format", "json", *options).json]

    assert forges("--project", "acme") == ["second", "gitlab"]
    assert forges("--project", "second:acme") == forges(two.second.url) == ["second"]
    assert "Job 1: acme/shop!1 " in world.cli("show", two.first.url).out
    sign = {"gitlab": "!", "github": "#"}[two.server.kind]
    assert f"second:acme/shop{sign}1: queued as job 3" in world.cli("rereview", two.second.url).out
    assert "no unfinished job" in world.cli("cancel", two.first.url).out
    assert "Cancelled job 3" in world.cli("cancel", two.second.url).out


def test_an_address_on_an_unknown_server_gets_advice_and_no_request(world, two):
    world.set(REVIEWBOT_FORGES=None)
    for command in ("review", "rereview", "cancel", "show", "jobs"):
        ran = world.cli(command, two.second.url)
        assert ran.status and "REVIEWBOT_FORGES" in ran.err
    assert not two.server.requests and not world.gitlab.requests


def test_deliveries_that_share_an_id_go_to_their_own_forges(two):
    with web_app() as web:
        for sent in ((*two.from_second, OWN), (*two.from_first, SHARED), (*two.from_second, OWN)):
            assert deliver(web, *sent) == 202
        assert [event.ref for event in stored(web)] == [SECOND, FIRST]


def test_a_secret_brings_no_event_for_another_forge(two):
    with web_app() as web:
        for path in ("/webhook/gitlab", "/webhook/third"):
            assert deliver(web, *two.from_first, OWN, path) == 401
        assert deliver(web, *two.from_second, SHARED, "/webhook/second") == 401
        deliver(web, *two.from_first, OWN)
        assert FIRST not in [event.ref for event in stored(web)]


@pytest.mark.parametrize("two", ["gitlab"], indirect=True)
def test_servers_that_are_given_one_secret_need_their_names_in_their_hooks(two):
    two.configure(webhook_secret=SHARED)
    with web_app() as web:
        assert deliver(web, *two.from_second, SHARED) == 400
        assert deliver(web, *two.from_second, SHARED, "/webhook/second") == 202
        assert [event.ref for event in stored(web)] == [SECOND]


def test_the_service_needs_only_a_named_forge(world, two, start):
    service = start(GITLAB_URL=None, GITLAB_TOKEN=None)
    events.add(service.db, SECOND, ChangeEvent(head=two.second.head))
    service.wake()
    service.settle()
    assert [(job.ref, job.state) for job in service.jobs] == [(SECOND, "done")]


def test_a_rule_for_every_forge_gives_each_a_budget_and_a_pause_holds_for_one(world, two, start):
    two.configure('[[projects]]\nmatch = "acme"\nday_budget_usd = 0.000001\n')
    service = start()

    def tell(ref, change):
        events.add(service.db, ref, ChangeEvent(head=change.head))
        service.wake()
        service.settle()

    tell(FIRST, two.first)
    two.first.push({"app.py": numbered_lines(6, "first")})
    tell(FIRST, two.first)
    feedback.set_paused(service.db, FIRST, "ann")
    tell(SECOND, two.second)
    assert [(job.forge, job.state) for job in service.jobs] == [
        ("gitlab", "done"),
        ("gitlab", "held"),
        ("second", "done"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVIEWBOT_METRICS_TOKEN", token := "0123456789abcdef" * 2)
        with web_app() as web:
            lines = web.get("/metrics", token=token).text.splitlines()
    used = [line for line in lines if line.startswith("reviewbot_budget_used")]
    assert [line.split('"')[1] for line in used if 'scope="group"' in line] in (
        ["acme", "second:acme"],
        ["second:acme", "acme"],
    )


def test_a_local_review_gets_the_rules_of_its_origin(world, two, tmp_path, monkeypatch):
    two.configure('[[projects]]\nmatch = "acme"\nforge = "second"\nnever_send = ["app.py"]\n')
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", two.first.project.git_dir, clone], check=True)
    monkeypatch.chdir(clone)
    for change, sent in ((two.second, False), (two.first, True)):
        subprocess.run(["git", "remote", "set-url", "origin", f"{change.project.url}.git"], check=True)
        assert world.cli("review", "--base", "origin/main", "--head", "origin/feature").out
        assert any("first_1" in call.request.text for call in world.api.calls) == sent


def test_the_sweep_goes_on_past_a_forge_that_is_down(world, two):
    services = Services(load_settings())
    connections.connect(services.db, "gitlab", "acme", group=True)
    connections.connect(services.db, "second", "acme/shop")
    world.gitlab.inject("GET", ".*", 503, times=100)
    with pytest.raises(TransientError, match=r"for acme\.$"):
        sweep(services, 0)
    assert [event.ref for event in events.claim(services.db, 10, 10)] == [SECOND]


def test_a_forge_that_hangs_holds_up_no_event_of_another(world, two, start, monkeypatch):
    answered, triage = threading.Event(), inbox.triage
    monkeypatch.setattr(
        inbox, "triage", lambda *given: answered.wait() if given[1].forge == "gitlab" else triage(*given)
    )
    service = start()
    try:
        for number in range(1, 41):
            events.add(service.db, FIRST._replace(number=number), ChangeEvent())
        events.add(service.db, SECOND, ChangeEvent(head=two.second.head))
        service.wake()
        wait_until(lambda: [job.ref for job in service.jobs if job.state == "done"] == [SECOND])
    finally:
        answered.set()


@pytest.mark.parametrize("two", ["github"], indirect=True)
def test_a_github_token_meant_for_other_tools_changes_nothing(world, two, start):
    stray = {"GITHUB_TOKEN": two.server.token, "GITHUB_SERVER_URL": two.server.url}
    service = start(REVIEWBOT_FORGES=None, GITHUB_URL=None, **stray)
    service.tell(two.first)
    service.settle()
    assert [job.state for job in service.jobs] == ["done"]
    assert "GitHub" not in world.cli("doctor").out
    with web_app() as web:
        assert web.get("/metrics").ok
        assert deliver(web, *two.from_second, SHARED) == 401
    assert not two.server.requests
