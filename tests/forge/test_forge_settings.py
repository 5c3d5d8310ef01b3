"""Which forges the environment sets up, and which one an address picks. No request is made."""

import json

import pytest

from reviewbot.core.change_ref import ChangeRef, local_project
from reviewbot.core.errors import SetupError
from reviewbot.forge.forges import build_forge, ci_forges, config_at
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings

GITLAB = {"GITLAB_URL": "https://lab.test", "GITLAB_TOKEN": "dummy-lab-token"}
HUB = {"kind": "github", "url": "https://hub.test", "token": "dummy-hub-token"}


@pytest.fixture
def settings_with(monkeypatch):
    def load(named=None, **variables):
        monkeypatch.delenv("GITHUB_URL", raising=False)
        for name, value in (variables | ({"REVIEWBOT_FORGES": json.dumps(named)} if named else {})).items():
            monkeypatch.setenv(name, str(value))
        return load_settings()

    return load


@pytest.mark.parametrize(
    ("variables", "served"),
    [
        ({}, []),
        (GITLAB, ["gitlab"]),
        ({"GITHUB_TOKEN": "t"}, ["github"]),
        (GITLAB | {"GITHUB_TOKEN": "t"}, ["gitlab"]),
        (GITLAB | {"GITHUB_TOKEN": "two\nlines", "GITHUB_SERVER_URL": "no address"}, ["gitlab"]),
        ({"GITLAB_URL": "https://lab.test", "GITHUB_TOKEN": "t"}, []),
        (GITLAB | {"GITHUB_TOKEN": "t", "GITHUB_URL": "https://hub.test"}, ["gitlab", "github"]),
        (GITLAB | {"GITHUB_APP_ID": "1"}, ["gitlab", "github"]),
    ],
)
def test_a_github_token_beside_another_forge_is_not_enough_to_serve_github(settings_with, variables, served):
    assert list(settings_with(**variables).forges) == served


def test_a_job_of_actions_does_not_turn_a_gitlab_users_local_review_into_another(settings_with):
    actions = {"GITHUB_TOKEN": "t", "GITHUB_SERVER_URL": "https://hub.test"}
    assert [forge.name for forge in ci_forges(settings_with(**GITLAB, **actions), actions)] == ["gitlab"]


def test_the_server_of_actions_stands_in_for_the_address(settings_with):
    settings = settings_with(GITHUB_TOKEN="t", GITHUB_SERVER_URL="https://hub.test/")
    assert settings.forges["github"].url == "https://hub.test"
    with pytest.raises(SetupError, match="GITHUB_URL"):
        config_at("https://github.com/acme/shop/pull/1", settings)


def test_secrets_come_from_a_variable_or_a_file_and_are_redacted(settings_with, tmp_path):
    (tmp_path / "key").write_text("dummy key line one\ndummy key line two\n")
    entry = {"kind": "github", "url": "https://hub.test", "app_id": 7, "app_key_file": str(tmp_path / "key")}
    entry |= {"token_variable": "HUB", "webhook_secret": "dummy hook words"}
    settings = settings_with({"hub": entry}, HUB="dummy variable words", REVIEWBOT_WEBHOOK_SECRET="shared")
    config = settings.forges["hub"]
    assert config.app_id == "7"
    assert config.secrets == [
        "dummy variable words",
        "dummy key line one\ndummy key line two",
        "dummy hook words",
    ]
    assert "dummy" not in settings.redact(" ".join(config.secrets)) + repr(config)


def test_a_secret_that_is_missing_does_not_fall_back_on_the_shared_one(settings_with):
    named = {"own": HUB | {"webhook_secret_variable": "UNSET"}, "plain": HUB | {"url": "https://plain.test"}}
    forges = settings_with(named, REVIEWBOT_WEBHOOK_SECRET="shared").forges
    assert forges["own"].webhook_secret is None
    assert forges["plain"].webhook_secret is None


def test_a_file_that_cannot_be_read_stops_only_its_own_forge(settings_with, tmp_path):
    entry = {"kind": "gitlab", "url": "https://two.test", "token_file": str(tmp_path / "gone")}
    settings = settings_with({"two": entry}, **GITLAB)
    build_forge("gitlab", settings).require_settings()
    with pytest.raises(SetupError, match="gone: it cannot be read"):
        build_forge("two", settings)


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ({"gitlab": HUB}, "built in"),
        ({"local": HUB}, "built in"),
        ({"a:b": HUB}, "small letters"),
        ({"hub": HUB | {"token_variable": "X"}}, "not both"),
        ({"hub": HUB | {"kind": "gitlab", "app_id": "1"}}, "has an app"),
        ({"hub": HUB | {"tokn": "dummy-hub-token"}}, "TOKN"),
        ({"hub": HUB | {"url": "https://LAB.test:443/"}}, "one address"),
        ({"one": HUB, "two": HUB}, "one address"),
    ],
)
def test_a_wrong_entry_is_refused_without_its_secret(settings_with, named, said):
    with pytest.raises(SetupError, match=said) as refusal:
        settings_with(named, **GITLAB)
    assert "dummy" not in str(refusal.value)


def test_text_that_is_not_json_names_the_variable(settings_with):
    with pytest.raises(SetupError, match=r"^REVIEWBOT_FORGES must be JSON"):
        settings_with(REVIEWBOT_FORGES="{")


def test_an_address_picks_its_forge(settings_with):
    inner = {"kind": "gitlab", "url": "https://lab.test/inner"}
    settings = settings_with({"inner": inner, "public": HUB | {"url": "https://github.com"}}, **GITLAB)
    assert config_at("https://lab.test/innermost/shop", settings).name == "gitlab"
    assert config_at("https://lab.test/inner/shop", settings).name == "inner"
    assert config_at("https://github.com/acme/shop", settings).name == "public"
    for url in ("https://lab.test.other.test/a", "https://lab.test@other.test/a", "https://lab.test:8443/a"):
        with pytest.raises(SetupError, match="REVIEWBOT_FORGES"):
            config_at(url, settings)


@pytest.fixture
def ruled(settings_with, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        '[[projects]]\nmatch = "acme"\nnever_send = ["all"]\n'
        '[[projects]]\nmatch = "acme"\nforge = "gitlab"\nnever_send = ["lab"]\n'
        '[[projects]]\nmatch = "acme"\nforge = "hub"\nnever_send = ["hub"]\n'
    )
    return settings_with({"hub": HUB}, REVIEWBOT_CONFIG=rules, **GITLAB)


def test_a_rule_may_name_its_forge(ruled):
    services = Services(ruled)
    assert services.policy(ChangeRef("hub", "acme/shop", 1)).never_send == ["all", "hub"]
    assert services.policy(services.project_named("gitlab:acme/shop")).never_send == ["all", "lab"]


@pytest.mark.parametrize(
    ("remote", "kept"),
    [
        ("https://me@lab.test/acme/shop.git", ["all", "lab"]),
        ("git@hub.test:acme/shop.git", ["all", "hub"]),
        ("ssh://git@hub.test:2222/acme/shop.git", ["all", "hub"]),
        ("an-alias:acme/shop.git", ["all", "lab", "hub"]),
    ],
)
def test_a_checkout_gets_the_rules_of_its_origin_or_else_of_every_forge(ruled, remote, kept):
    assert Services(ruled.in_clone_of(remote)).policy(local_project("acme/shop")).never_send == kept


def test_a_rule_for_an_unknown_forge_is_refused(ruled):
    ruled.config.write_text('[[projects]]\nmatch = "acme"\nforge = "hbu"\nmode = "off"\n')
    with pytest.raises(SetupError, match="No forge is set up under the name hbu"):
        Services(ruled).current_rollout()


def test_labels_tell_projects_of_one_name_apart(ruled):
    naming = Services(ruled).naming
    labels = [naming.label(ChangeRef(forge, "acme/shop", 12)) for forge in ("gitlab", "github", "hub")]
    assert labels == ["acme/shop!12", "acme/shop#12", "hub:acme/shop#12"]
    assert naming.change == "change"
