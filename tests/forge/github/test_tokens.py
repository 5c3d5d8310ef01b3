"""Who the bot is under each kind of credential, and an App's tokens."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.forge.base import Refused
from reviewbot.forge.github import tokens
from tests.support.world import finding


@pytest.fixture
def app(world):
    world.set(GITHUB_TOKEN=None, **world.forge.install_app())
    return world.forge.integrations.apps[0]


def granted(world):
    return [each.params for each in world.forge.requests if each.path.endswith("/access_tokens")]


def test_an_app_reviews_with_a_token_for_that_repository_alone(world, lead_alone, app, mr):
    world.script.findings = [finding("app.py", 2, "value_2 = 2")]
    world.review(mr)
    assert [thread.notes[0].author for thread in mr.threads] == [app.user]
    assert sorted(granted(world), key=str) == [
        {"permissions": {"metadata": "read"}},
        {"repositories": ["shop1"]},
    ]


def test_threads_share_one_token_which_is_renewed_before_it_expires(world, app, change, monkeypatch):
    def login(_=None):
        return change.forge.git_login("acme/shop1").password

    # The first token was made 50 minutes ago. The JWT's times must stay true.
    times = iter([time.time() - 3000])
    monkeypatch.setattr(tokens, "time", SimpleNamespace(time=lambda: next(times, time.time())))
    old = login()
    with ThreadPoolExecutor(8) as threads:
        [new] = set(threads.map(login, range(32)))
    assert (new != old, len(granted(world))) == (True, 2)


def test_a_revoked_token_is_replaced_once(world, app, mr, change):
    change.add_comment("First.")
    app.installations[0].revoke_tokens()
    change.add_comment("Second.")
    assert [note.body for note in mr.notes] == ["First.", "Second."]
    world.forge.inject("POST", "/comments$", 401, times=None)
    with pytest.raises(Refused):
        change.add_comment("Third.")
    assert len(granted(world)) == 3


def test_a_repository_without_the_app_says_to_install_it(app, mr, change):
    app.installations[0].selected = []
    with pytest.raises(SetupError, match="not installed on acme/shop1"):
        change.snapshot()


def test_a_key_that_is_none_is_named_and_not_shown(world, app, mr, connect):
    world.set(GITHUB_APP_KEY=app.pem[:200] + app.pem[-40:])
    with pytest.raises(SetupError, match="GITHUB_APP_KEY") as raised:
        connect(mr).snapshot()
    assert app.pem[40:80] not in str(raised.value)


def test_an_app_that_may_only_read_is_stopped_before_any_review(app, mr, change):
    app.installations[0].permissions["pull_requests"] = "read"
    with pytest.raises(SetupError, match="may not write to pull requests"):
        change.require_posting()


def test_an_app_lists_the_open_changes_of_an_account(app, mr, change):
    assert [each.head for each in change.forge.open_changes("acme", 0, group=True)] == [mr.head]


def test_the_token_of_actions_finds_its_account_without_the_user_route(world, mr, connect):
    world.set(GITHUB_TOKEN=world.forge.actions_token(mr.project))
    change = connect(mr)
    assert (change.forge.bot.id, change.forge.bot.username) == (world.forge.bot.id, "reviewbot")
    change.require_posting()
    assert not change.approve(mr.head)


@pytest.mark.parametrize("named", [None, "second, Other"])
def test_an_app_serves_another_account_only_if_the_operator_names_it(world, app, connect, named):
    project = world.forge.add_project("other/shop", {"README.md": "Other.\n"})
    project.commit("feature", {"app.py": "value = 1\n"})
    world.set(GITHUB_APP_ACCOUNTS=named)
    change = connect(project.open_merge_request("feature"))
    listed = [each.account for each in change.forge.admin.app.installations()]
    assert ("other" in listed) == bool(named)
    if named:
        assert change.snapshot().is_open
    else:
        with pytest.raises(Refused, match="Add other to GITHUB_APP_ACCOUNTS"):
            change.snapshot()
        assert not granted(world)
