"""`connect` and `doctor` on GitHub, with real deliveries to the real web app."""

import base64
import json
import re
import stat
import webbrowser
from html import unescape
from urllib.parse import urlsplit

import pytest
import requests

from reviewbot.forge.github.app.permissions import LEAST
from reviewbot.sandbox.github import ADMIN, GitHubServer
from reviewbot.store import connections
from tests.support.web import SECRET, web_app

ELSEWHERE = "https://review.example.com"


@pytest.fixture
def github(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with GitHubServer(tmp_path / "hub") as server:
        server.project = server.add_project("acme/shop", {"app.py": "a = 1\n"})
        world.set(GITLAB_URL=None, GITLAB_TOKEN=None, GITHUB_URL=server.url, REVIEWBOT_WEBHOOK_SECRET=SECRET)
        # doctor's calls to the models are tested elsewhere.
        world.set(ANTHROPIC_API_KEY=None)
        yield server
        server.integrations.courier.wait()
        assert not server.unknown


@pytest.fixture
def app(world, github):
    made = github.integrations.add_app("reviewbot", "acme", LEAST.permissions)
    made.hook.active = True
    world.set(GITHUB_APP_ID=made.id, GITHUB_APP_KEY=made.pem)
    return made


@pytest.fixture
def browser(github, monkeypatch):
    """Before it comes back, it tries the addresses that must be refused."""
    refused = []

    def visit(url):
        back = submit(github, requests.get(url, timeout=10).text)
        for wrong in (f"http://{urlsplit(url).netloc}/", re.sub("code=.*", "code=other&state=other", back)):
            refused.append(requests.get(wrong, timeout=10).status_code)
        requests.get(back, timeout=10)

    monkeypatch.setattr(webbrowser, "open", visit)
    return refused


def submit(github, page):
    action = unescape(re.search('method="post" action="(.*?)"', page)[1])
    fields = {name: unescape(value) for name, value in re.findall('name="(.*?)" value="(.*?)"', page)}
    return github.integrations.confirm_manifest(action, fields)


def connect(world, github, *options, path="acme", url=ELSEWHERE):
    ran = world.cli("connect", f"{github.url}/{path}", "--url", url, *options)
    github.integrations.courier.wait()
    return ran


def doctor(world, github):
    github.integrations.courier.wait()
    lines = re.findall(r"(?m)^(\w+) +GitHub (\w+) +(.*)", world.cli("doctor").out)
    return {name: f"{outcome} {text}" for outcome, name, text in lines}


def connected(world):
    return [(row.forge, row.path, row.is_group) for row in connections.all_connected(world.db)]


def test_from_nothing_to_a_sound_app(world, github, browser, tmp_path):
    ran = connect(world, github)
    (app,) = github.integrations.apps
    key = tmp_path / "reviewbot-app.pem"
    assert (ran.status, browser) == (0, [400, 400])
    assert (key.read_text(), stat.S_IMODE(key.stat().st_mode)) == (app.pem, 0o600)
    assert not any(secret in ran.out + ran.err for secret in (app.pem.split()[5], SECRET))
    assert (app.owner.login, app.public, app.hook.secret) == ("acme", False, SECRET)
    assert [name for name, level in app.permissions.items() if level == "write"] == [
        "pull_requests",
        "checks",
    ]
    assert "off --allow write-contents (contents: write) resolves threads" in ran.out

    world.set(**dict(re.findall(r"(GITHUB_\w+)=(.*)", ran.out)))
    assert "installed nowhere" in doctor(world, github)["access"]
    assert f"{app.slug}/installations/new" in connect(world, github).err
    github.integrations.install(app, "acme")
    github.integrations.courier.wait()
    with web_app() as web:
        assert "failed to connect to host" in doctor(world, github)["hooks"]
        assert "was sent again" in connect(world, github, url=f"http://127.0.0.1:{web.port}").out
        assert [text.split()[0] for text in doctor(world, github).values()] == ["ok"] * 3
    assert connected(world) == [("github", "acme", True)]


def test_a_host_with_no_browser_takes_the_pasted_address(world, github, monkeypatch, capsys, tmp_path):
    def answers():
        page = re.search("base64,(.*)", capsys.readouterr().out)[1]
        back = submit(github, base64.b64decode(page).decode())
        yield from ("", re.sub("code=.*", "code=other&state=other", back), f" {back} ")

    pasted = answers()
    monkeypatch.setattr("builtins.input", lambda prompt: next(pasted))
    extras = ("--allow", "write-contents", "--allow", "merge-queues", "--allow", "read-logs")
    options = ("--no-browser", "--key-file", "key", "--app-name", 'Our "bot"', *extras)
    ran = connect(world, github, *options, path="author/notes")
    (app,) = github.integrations.apps
    assert (ran.status, ran.out.count("from another run"), app.slug) == (0, 2, "our-bot")
    assert (app.owner, (tmp_path / "key").read_text()) == (github.author, app.pem)
    assert app.permissions.items() >= {"contents": "write", "actions": "read", "merge_queues": "read"}.items()
    assert "merge_group" in app.events and app.permissions["statuses"] == "read"


def test_with_only_githubs_address_doctor_asks_for_githubs_credentials(world, github):
    out = world.cli("doctor").out
    assert "GitLab" not in out and re.search("FAILED +GitHub.*GITHUB_APP_ID", out)


def test_a_key_is_never_overwritten_nor_written_through_a_link(world, github, browser, tmp_path):
    (tmp_path / "reviewbot-app.pem").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "absent")
    for options in ((), ("--key-file", "link"), ("--key-file", "no/such/folder")):
        assert "--key-file" in connect(world, github, *options).err
    assert (tmp_path / "reviewbot-app.pem").read_text() == "mine"
    assert not github.integrations.apps


def test_a_failed_creation_leaves_no_file_and_a_later_failure_keeps_the_key(world, github, browser, tmp_path):
    key = tmp_path / "reviewbot-app.pem"
    github.inject("POST", "conversions", 404)
    assert "within an hour" in connect(world, github).err
    assert not key.exists()
    github.inject("PATCH", "hook/config", 500)
    ran = connect(world, github, "--app-name", "second")
    assert "does not have your webhook secret yet" in ran.err
    assert "GITHUB_APP_ID=" in ran.out and "PRIVATE KEY" in key.read_text()


def test_with_nothing_set_up_a_bare_path_says_how_to_make_an_app(world, github):
    assert "To make an App, give" in world.cli("connect", "acme", "--url", ELSEWHERE).err


def test_a_named_server_is_told_its_own_entry(world, github, browser):
    entry = {"kind": "github", "url": github.url, "webhook_secret": SECRET}
    world.set(GITHUB_URL=None, REVIEWBOT_FORGES=json.dumps({"work": entry}))
    entry |= json.loads(re.search('add to "work": (.*)', connect(world, github).out)[1])
    world.set(REVIEWBOT_FORGES=json.dumps({"work": entry}))
    assert re.search(r"ok +work App", world.cli("doctor").out)


def test_what_an_app_or_its_installation_lacks_is_named(world, github, app):
    installation = github.integrations.install(app, "acme")
    app.permissions["contents"] = "write"
    assert "acme has yet to accept contents: write" in doctor(world, github)["access"]
    github.integrations.accept_permissions(installation)
    assert doctor(world, github)["access"].startswith("ok")
    github.integrations.suspend(installation)
    assert "suspended on acme" in connect(world, github).err
    app.permissions |= {"checks": "read", "merge_queues": "read"}
    app.events.remove("push")
    assert "lacks checks: write, the push event, the merge_group event" in doctor(world, github)["access"]
    assert not connected(world)


def test_a_wrong_id_or_key_and_a_hook_that_is_off(world, github, app):
    app.hook.active = False
    assert "Tick Active" in doctor(world, github)["hooks"]
    world.set(GITHUB_APP_ID=7)
    assert re.match("FAILED.*GITHUB_APP_ID", doctor(world, github)["App"])
    world.set(GITHUB_APP_ID=app.id, GITHUB_APP_KEY="not a key")
    assert re.search("FAILED.*GITHUB_APP_KEY", world.cli("doctor").out)


def test_failed_deliveries_are_counted_by_cause(world, github, app):
    courier = github.integrations.courier
    with web_app() as web:
        url = f"http://127.0.0.1:{web.port}"
        app.hook.url, app.hook.secret = f"{url}/elsewhere", "another secret"
        github.integrations.install(app, "acme")
        app.hook.url = f"{url}/webhook"
        for text in ("2", "3"):
            github.project.commit("main", {"app.py": text})
        courier.wait()
        assert re.match(
            "FAILED Of 3.*2 failed with answer 401, since the secrets differ.*1 failed with answer 40[45]",
            doctor(world, github)["hooks"],
        )
        assert connect(world, github, url=url).status == 0
        assert re.match("ok Of 3.*1 failed with answer 401", doctor(world, github)["hooks"])


def test_the_sweep_follows_installations_even_where_projects_are_off_by_default(
    world, github, app, start, tmp_path
):
    (rules := tmp_path / "rules.toml").write_text('[[projects]]\nmatch = "*"\nmode = "off"\n')
    service = start(REVIEWBOT_CONFIG=rules, ANTHROPIC_API_KEY=world.api.key)
    connections.connect(world.db, "gitlab", "acme/shop")

    def settled():
        github.integrations.courier.wait()
        service.wake()
        service.settle()
        return sorted(connected(world))

    with web_app() as web:
        app.hook.url, app.hook.secret = f"http://127.0.0.1:{web.port}/webhook", SECRET
        installation = github.integrations.install(app, "acme", [])
        github.integrations.add_repository(installation, github.project)
        assert settled() == [("github", "acme", True), ("gitlab", "acme/shop", False)]
        connections.connect(world.db, "github", "acme/shop")
        github.integrations.uninstall(installation)
        assert settled() == [("gitlab", "acme/shop", False)]


@pytest.mark.parametrize("owns", [True, False])
def test_a_token_hooks_the_organisation_or_else_each_repository(world, github, owns):
    world.set(GITHUB_TOKEN=github.token)
    github.project.add_member(github.bot, ADMIN)
    if owns:
        github.integrations.organization_owners.add(("acme", github.bot))
    assert "Unset it" in connect(world, github, "--allow", "read-logs").err
    with web_app() as web:
        for _ in range(2):
            assert connect(world, github, url=f"http://127.0.0.1:{web.port}").status == 0
        (hook,) = github.integrations.hooks
        assert hook.owner is (github.project.owner if owns else github.project)
        assert [text.split()[0] for text in doctor(world, github).values()] == ["ok"] * 3
        hook.secret = "another secret"
        github.project.commit("main", {"app.py": "2"})
        assert "the secrets differ" in doctor(world, github)["hooks"]


def test_with_two_forges_each_is_checked_and_a_bare_path_is_refused(world, github, app):
    world.set(**world.gitlab.environment)
    assert f"{github.url}/acme" in world.cli("connect", "acme", "--url", ELSEWHERE).err
    assert re.findall(r"ok +(Git\w+) (?:token|App)", world.cli("doctor").out) == ["GitLab", "GitHub"]
