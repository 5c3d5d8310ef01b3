import json
import sys

import pytest

from reviewbot.core.change_ref import local_project
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.config.routing import models_of
from reviewbot.core.errors import SetupError
from reviewbot.core.prompting.team import coordinator
from reviewbot.jobs.services import Services
from reviewbot.llm.model_client import ModelClient
from reviewbot.settings import load_settings

LOCAL = {"kind": "openai-compatible", "base_url": "http://127.0.0.1:9/v1", "context_tokens": 64_000}
EUROPE = "bedrock/eu.anthropic.claude-sonnet-5-5"


def routed(**repository):
    routing = Services(load_settings()).routing(local_project("acme/shop"))
    return routing.apply(routing.defaults.overlaid(ReviewConfig(**repository)), Overrides())


@pytest.mark.parametrize(
    ("providers", "complaint"),
    [
        ({"openai": LOCAL}, "built-in"),
        ({"a/b": LOCAL}, "small letters"),
        ({"own": {"kind": "openai"}}, "base_url"),
        ({"own": LOCAL | {"kind": "other"}}, "openai-compatible"),
        ({"own": LOCAL | {"key": "our-secret", "key_variable": "OURS"}}, "not both"),
        ({"own": LOCAL | {"headers": {"X-A": "our-secret\nX-B: b"}}}, "line break"),
        ({"own": LOCAL | {"base_url": "http://user:our-secret@127.0.0.1:9"}}, "no password"),
    ],
)
def test_a_bad_provider_is_explained_without_its_secrets(monkeypatch, providers, complaint):
    monkeypatch.setenv("REVIEWBOT_PROVIDERS", json.dumps(providers))

    with pytest.raises(SetupError, match=f"^REVIEWBOT_PROVIDERS.*{complaint}") as raised:
        load_settings()
    assert "our-secret" not in str(raised.value)


def test_a_provider_gives_its_models_their_window_and_price(monkeypatch):
    monkeypatch.setenv("REVIEWBOT_PROVIDERS", json.dumps({"own": LOCAL | {"price": 0}}))

    model = load_settings().catalogue["own/qwen3:14b"]

    assert (model.context_tokens, model.price.output) == (64_000, 0)


def test_a_malformed_variable_stops_only_its_own_provider(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "not an address")
    settings = load_settings()

    settings.require_key(settings.model)
    with pytest.raises(SetupError, match="OPENAI_BASE_URL"):
        settings.require_key("openai/gpt-6.2-sol")


def test_a_named_vertex_provider_takes_a_well_formed_region_from_the_variable(monkeypatch):
    monkeypatch.setenv("REVIEWBOT_PROVIDERS", json.dumps({"own": {"kind": "vertex"}}))
    monkeypatch.setenv("CLOUD_ML_REGION", "eu")
    assert load_settings().provider_of("own/claude-sonnet-5-5").region == "eu"

    monkeypatch.setenv("CLOUD_ML_REGION", "Western Europe")
    with pytest.raises(SetupError, match="CLOUD_ML_REGION"):
        load_settings().provider_of("own/claude-sonnet-5-5")


def test_every_providers_secrets_are_redacted(monkeypatch):
    variables = ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "OUR_KEY")
    for name in variables:
        monkeypatch.setenv(name, name.lower())
    providers = {
        "one": LOCAL | {"key_variable": "OUR_KEY"},
        "two": LOCAL | {"key": "plainwords", "headers": {"Authorization": "Bearer otherwords"}},
    }
    monkeypatch.setenv("REVIEWBOT_PROVIDERS", json.dumps(providers))
    monkeypatch.setenv("OUR_KEY", "ourownwords")

    for secret in (*map(str.lower, variables[:-1]), "ourownwords", "plainwords", "otherwords"):
        assert secret not in load_settings().redact(f"it said {secret} to us")


@pytest.mark.parametrize(("kind", "library"), [("bedrock", "boto3"), ("vertex", "google.auth")])
def test_a_missing_library_is_named_with_its_install_command(monkeypatch, kind, library):
    monkeypatch.setitem(sys.modules, library, None)

    with pytest.raises(SetupError, match=rf"pip install 'anthropic\[{kind}\]'"):
        ModelClient(load_settings()).provider(f"{kind}/claude-sonnet-5-5")


def test_with_anthropic_the_settings_stay_as_they_are():
    config, notices = routed(model="claude-sonnet-5")

    assert (models_of(config), notices) == (
        {"model": "claude-sonnet-5", "small_model": "claude-haiku-5-5"},
        [],
    )
    assert coordinator(config).model == "claude-opus-5-5"


@pytest.mark.parametrize(("profile", "allowed"), [("eu", True), ("global", False), ("us", False)])
def test_on_bedrock_every_role_stays_in_the_operators_profile(monkeypatch, profile, allowed):
    monkeypatch.setenv("REVIEWBOT_MODEL", EUROPE)
    wanted = f"bedrock/{profile}.anthropic.claude-opus-5-5"

    config, notices = routed(model=wanted)

    assert config.model == (wanted if allowed else EUROPE)
    assert bool(notices) != allowed
    assert coordinator(config).model == EUROPE


def test_a_later_rule_cannot_widen_a_pin(pin):
    pin("bedrock", more='[[projects]]\nmatch = "*"\nproviders = ["anthropic", "bedrock"]')
    services = Services(load_settings())

    assert services.routing(local_project("Acme/shop")).refusal("claude-sonnet-5-5")
    assert not services.routing(local_project("Acme/shop")).refusal(EUROPE)
    assert not services.routing(local_project("other/shop")).refusal("claude-sonnet-5-5")
