"""A name that is mistyped or incomplete must not send code to Anthropic."""

import json

import pytest

from reviewbot.core.models.catalogue import Catalogue
from tests.support.providers import OURS, SONNET

CHANGE = {"app.py": "value = 1\n"}


@pytest.mark.parametrize("name", ["opnai/gpt-6.2-sol", "local/coder"])
def test_an_unknown_provider_is_refused_before_any_call(world, name):
    world.set(REVIEWBOT_MODEL=name)

    error = " ".join(world.review(world.merge_request(CHANGE)).err.split())

    assert "Choose from: anthropic, bedrock" in error
    assert f"anthropic/{name}" in error
    assert not world.api.calls
    assert not world.api.refused


def test_doctor_names_an_unknown_provider(world):
    world.set(REVIEWBOT_MODEL="local/coder")

    assert "anthropic/local/coder" in world.cli("doctor").out
    assert not world.api.calls


def test_an_unknown_provider_in_a_repositorys_file_is_ignored(world):
    ran = world.review(world.merge_request(CHANGE, {".reviewbot.toml": 'model = "local/coder"'}))

    assert any("`local/coder`" in notice and "ignored" in notice for notice in ran.json["notices"])
    assert SONNET in {call.request.model for call in world.api.calls}


def test_a_bare_fallback_of_another_providers_model_is_refused(world, ours):
    world.set(REVIEWBOT_MODEL=OURS, REVIEWBOT_MODELS=json.dumps({OURS: {"fallback": "coder-small"}}))
    world.set(REVIEWBOT_RETRIES=0)
    ours.inject(404, None)

    assert "anthropic/coder-small" in world.review(world.merge_request(CHANGE)).err
    assert not world.api.calls + ours.calls


def test_a_missing_key_names_the_model(world):
    world.set(ANTHROPIC_API_KEY=None)

    assert SONNET in world.review(world.merge_request(CHANGE)).err


@pytest.mark.parametrize(
    ("name", "effort"),
    [
        ("claude-sonnet-4-5-20250929", None),
        ("bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0", None),
        ("vertex/claude-opus-4-5@20251101", "high"),
        ("claude-sonnet-4-6", "high"),
        ("claude-opus-4-8", "xhigh"),
    ],
)
def test_an_older_claude_is_sent_only_an_effort_that_it_takes(name, effort):
    assert Catalogue({})[name].effort_for("xhigh") == effort
