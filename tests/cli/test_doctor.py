import json
import socket

import pytest

from reviewbot.sandbox.gitlab.site import REPORTER
from reviewbot.sandbox.messages import Prose
from reviewbot.sandbox.openai.responses_server import ResponsesServer
from reviewbot.store import connections
from reviewbot.store.scheduling import workers

DEFAULT_MODELS = ["claude-opus-5", "claude-opus-5-5", "claude-sonnet-5", "claude-sonnet-5-5"]


@pytest.fixture
def sound(world):
    world.project = world.gitlab.add_project("acme/shop")
    world.set(REVIEWBOT_WEBHOOK_SECRET="a-webhook-secret")
    workers.report_alive(world.db, "one", 8, 600)
    return world


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def failures(world):
    ran = world.cli("doctor")
    failed = {line[8:21].strip(): line for line in ran.out.splitlines() if line.startswith("FAILED")}
    assert ran.status == (2 if failed else 0)
    return failed


def calls_of(api, model):
    return [call for call in api.calls if call.request.model == model]


def models_tried(api):
    return sorted(call.request.model for call in api.calls if call.request.is_warm_up)


def test_a_sound_installation_passes_with_a_warm_up_and_a_tool_call_for_each_model(sound):
    assert not failures(sound)
    assert models_tried(sound.api) == DEFAULT_MODELS
    warm, read, answered = calls_of(sound.api, "claude-sonnet-5-5")
    assert warm.request.is_warm_up and warm.request.effort != read.request.effort
    assert read.usage.cache_read_tokens and answered.request.tool_results
    assert sound.api.bill < 0.025 * len(DEFAULT_MODELS)


def test_the_models_of_the_operators_file_and_of_overrides_are_each_tried_once(sound, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        '[[projects]]\nmatch = "acme/*"\nsettings.model = "claude-haiku-5-5"\n'
        '[[projects]]\nmatch = "acme/till"\nsettings.reviewers.security.model = "claude-sonnet-5-6"\n'
        '[[projects]]\nmatch = "old"\nmode = "off"\nsettings.model = "claude-opus-5-6"\n'
    )
    sound.set(REVIEWBOT_CONFIG=rules)
    assert sound.cli("config", "set", "reviewers.performance.model", "claude-fable-5-2").status == 0
    assert sound.cli("config", "set", "models.claude-opus-5.enabled", "false").status == 0
    assert not failures(sound)
    more = {"claude-haiku-5-5", "claude-haiku-4-5", "claude-sonnet-5-6", "claude-fable-5-2"}
    assert models_tried(sound.api) == sorted({*DEFAULT_MODELS, *more} - {"claude-opus-5"})


def test_a_pin_that_leaves_a_project_no_model(sound, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[projects]]\nmatch = "acme"\nproviders = ["bedrock"]\n')
    sound.set(REVIEWBOT_CONFIG=rules)
    assert "pins acme to bedrock" in failures(sound)["model key"]


def test_a_window_with_no_room_for_code(sound):
    sound.set(REVIEWBOT_MODELS=json.dumps({"claude-sonnet-5-5": {"context_tokens": 4_096}}))
    assert "leaves no room for code" in failures(sound)["model windows"]


def test_a_missing_key_that_only_the_projects_without_a_rule_need(sound, tmp_path):
    rules = tmp_path / "rules.toml"
    pinned = '[[projects]]\nmatch = "acme"\nproviders = ["openai"]\nsettings.model = "openai/gpt-6.2-sol"\n'
    rules.write_text(pinned)
    with ResponsesServer(sound.script) as api:
        sound.set(**api.environment, REVIEWBOT_CONFIG=rules, ANTHROPIC_API_KEY=None)
        assert "Projects that no rule matches use claude-sonnet-5-5" in failures(sound)["model key"]
        rules.write_text(f'[[projects]]\nmatch = "*"\nmode = "off"\n{pinned}mode = "comment"\n')
        assert not failures(sound)
        api.inject(404, None)
        sound.set(REVIEWBOT_CONFIG=rules, ANTHROPIC_API_KEY=sound.api.key)
        rules.write_text(pinned)
        assert "The rule for `acme` uses openai/gpt-6.2-sol" in failures(sound)["model key"]


def test_a_missing_key_is_said_once_for_all_its_models(sound):
    sound.set(ANTHROPIC_API_KEY=None)
    said = failures(sound)["model key"]
    assert said.count("Set ANTHROPIC_API_KEY") == 1
    assert all(model in said for model in DEFAULT_MODELS)


def test_a_missing_fallback_does_not_hide_a_model_that_calls_no_tool(sound):
    sound.api.inject(404, None, lambda request: request.model == "claude-opus-5")
    sound.api.inject(Prose(), None, lambda request: request.model == "claude-sonnet-5")
    failed = failures(sound)
    assert set(failed) == {"model key", "tool calls"}
    assert "models.claude-opus-5.enabled" in failed["model key"]
    assert "claude-sonnet-5 was asked to call a tool" in failed["tool calls"]


def test_a_server_that_refuses_a_tools_result(sound):
    sound.api.inject(400, when=lambda request: request.tool_results)
    assert "refused a tool's result" in failures(sound)["tool calls"]


def test_an_unknown_model_needs_a_price_and_a_window(sound):
    alias = {"provider_name": "claude-sonnet-5-5"}
    sound.set(REVIEWBOT_MODEL="ours", REVIEWBOT_MODELS=json.dumps({"ours": alias}))
    failed = failures(sound)
    assert (set(failed), "`context_tokens`" in failed["model windows"]) == ({"model windows"}, True)
    assert "ours has no price" in sound.cli("doctor").out
    sound.set(REVIEWBOT_MODELS=json.dumps({"ours": alias | {"price": 0, "context_tokens": 64_000}}))
    assert not failures(sound)


def test_every_fault_is_reported_at_once_with_its_mend(sound, closed_port, tmp_path):
    sound.gitlab.bot.scopes = ["read_api"]
    sound.set(
        PATH=tmp_path,
        ANTHROPIC_API_KEY="wrong-key",
        REVIEWBOT_WEBHOOK_SECRET=None,
        REVIEWBOT_CONFIG=tmp_path / "absent.toml",
        REVIEWBOT_DATABASE_URL=f"postgresql://bot:hunter2@127.0.0.1:{closed_port}/bot",
        REVIEWBOT_BROKER_URL=f"redis://:hunter2@127.0.0.1:{closed_port}",
    )
    mends = {
        "git": "Install",
        "rules": "REVIEWBOT_CONFIG",
        "webhook": "REVIEWBOT_WEBHOOK_SECRET",
        "database": "REVIEWBOT_DATABASE_URL",
        "broker": "REVIEWBOT_BROKER_URL",
        "GitLab token": "`api` scope",
        "model key": "ANTHROPIC_API_KEY",
    }
    failed = failures(sound)
    assert set(failed) == set(mends)
    assert all(mends[name] in line and "hunter2" not in line for name, line in failed.items())


def test_a_missing_worker_and_a_low_role(sound):
    workers.report_gone(sound.db, "one")
    sound.project.add_member(sound.gitlab.bot, REPORTER)
    assert set(failures(sound)) == {"workers", "GitLab role"}
    sound.gitlab.add_project("acme/till")
    for path in ("acme/shop", "acme/till"):
        connections.connect(sound.db, "gitlab", path)
    assert failures(sound)["GitLab role"].endswith("role in acme/shop.")


def test_a_hit_on_the_rules_alone_is_a_miss(sound):
    # The fault never strikes. Asking about it lets ten minutes pass, which only the rules outlast.
    sound.api.inject(
        500, when=lambda request: request.model == "claude-sonnet-5-5" and sound.api.advance(600)
    )
    assert set(failures(sound)) == {"prompt cache"}
    assert calls_of(sound.api, "claude-sonnet-5-5")[1].usage.cache_read_tokens


def test_a_gateway_that_drops_betas(sound):
    sound.api.drop_betas = True
    assert "per_message_effort" in failures(sound)["prompt cache"]
    sound.set(REVIEWBOT_MODELS=json.dumps({model: {"per_message_effort": False} for model in DEFAULT_MODELS}))
    assert not failures(sound)


def test_a_bad_variable_is_named(sound):
    sound.set(REVIEWBOT_THREADS="many")
    assert "REVIEWBOT_THREADS" in failures(sound)["settings"]
