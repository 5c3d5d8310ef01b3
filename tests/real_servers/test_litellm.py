"""Reviews through a real LiteLLM proxy, which stands in front of the Messages stand-in."""

import json

import pytest
import requests

from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import EndsEarly, MaxTokens, MessagesServer, Refusal, Reply, StreamError
from tests.real_servers.programs import LiteLLM
from tests.support.world import Script, World, finding, numbered_lines, role_of, submit

SONNET = "claude-sonnet-5-5"
ABSENT = "claude-sonnet-5-6"
# Its budget is spent by one call.
CAPPED = "claude-fable-5-2"
BUG = finding("app.py", 7, "value_7 = 7", title="Seven is wrong")
READ = ("read_files", {"files": [{"path": "README.md"}]})


@pytest.fixture(scope="module")
def upstream():
    with MessagesServer(Script()) as api:
        yield api


@pytest.fixture(scope="module")
def gateway(upstream, tmp_path_factory):
    models = {
        name: {"model": f"anthropic/{name}", "api_base": upstream.url, "api_key": upstream.key}
        for name in (SONNET, "claude-opus-5-5", CAPPED)
    }
    models[CAPPED] |= {"max_budget": 1e-9, "budget_duration": "1d"}
    with LiteLLM(tmp_path_factory.mktemp("litellm"), models) as server:
        yield server


@pytest.fixture
def world(clean_environment, upstream, gateway, tmp_path, monkeypatch, capsys):
    upstream.reset()
    upstream.model = script = Script()
    script.findings = [BUG]
    with GitLabServer(tmp_path / "gitlab") as gitlab:
        world = World(upstream, gitlab, script, monkeypatch, capsys)
        # The stand-in does not know this key, so no call can go round the gateway.
        world.set(ANTHROPIC_BASE_URL=gateway.url, ANTHROPIC_API_KEY=gateway.key, REVIEWBOT_APPROVE="true")
        yield world


@pytest.fixture
def mr(world, unrouted):
    return world.merge_request({"app.py": numbered_lines(150)})


@pytest.fixture(params=["messages", "chat"])
def use(request, world, gateway):
    """Chooses the reviewers' model, on each of the gateway's two routes in turn."""

    def choose(model, key=gateway.key):
        if request.param == "messages":
            world.set(REVIEWBOT_MODEL=model, ANTHROPIC_API_KEY=key)
            return
        provider = {
            "kind": "openai-compatible",
            "base_url": f"{gateway.url}/v1",
            "key": key,
            "context_tokens": 200_000,
        }
        # A compatible server's names say nothing by themselves.
        models = {
            f"gateway/{SONNET}": {"base": SONNET},
            f"gateway/{ABSENT}": {"base": ABSENT, "fallback": f"gateway/{SONNET}"},
        }
        world.set(
            REVIEWBOT_MODEL=f"gateway/{model}",
            REVIEWBOT_MODELS=json.dumps(models),
            REVIEWBOT_PROVIDERS=json.dumps({"gateway": provider}),
        )

    return choose


def reviewers_calls(world):
    answered = (call for call in world.api.calls if not call.request.is_warm_up)
    return [call for call in answered if role_of(call.request) != "coordinator"]


def assert_reviewed(world, ran):
    assert ran.json["verdict"] == "approved_with_comments", ran
    assert [item["title"] for item in ran.json["findings"]] == [BUG["title"]]
    assert not world.api.refused


def assert_budget_named(mr, ran):
    assert ran.status != 0
    assert not mr.approval_log
    assert "spend limit" in ran.out + ran.err


def test_a_review_reads_a_file_and_costs_what_was_billed(world, mr, use):
    use(SONNET)
    world.script.answers["code_quality"] = lambda request: (
        submit(BUG) if request.turn else Reply(tool_calls=[READ], output_tokens=500)
    )

    ran = world.review(mr)

    assert_reviewed(world, ran)
    [second] = [call.request for call in world.api.calls if call.request.turn]
    assert "A shop." in second.tool_results[0]
    assert second.messages[-2]["content"][0]["type"] == "thinking"
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)
    assert any(call.usage.cache_read_tokens for call in world.api.calls)


@pytest.mark.parametrize("effort", ["low", "medium", "high", "xhigh", "max"])
def test_the_messages_route_hits_the_cache_at_every_effort(world, mr, effort):
    world.set(REVIEWBOT_REVIEWERS=json.dumps({"security": {"effort": effort}}))

    assert_reviewed(world, world.review(mr))

    calls = reviewers_calls(world)
    assert [call.request.effort for call in calls if role_of(call.request) == "security"] == [effort]
    assert [role_of(call.request) for call in calls if not call.read_its_prefix] == []


def test_a_model_that_the_gateway_lacks_falls_back(world, mr, use):
    use(ABSENT)

    assert_reviewed(world, world.review(mr))

    assert {call.request.model for call in reviewers_calls(world)} == {SONNET}


def test_a_key_whose_budget_is_spent_is_recognised(world, mr, gateway, use):
    use(SONNET, gateway.spent_key)

    assert_budget_named(mr, world.review(mr))
    assert not world.api.calls


def test_a_model_whose_budget_is_spent_is_recognised(world, mr, gateway, use):
    use(CAPPED)
    call = {"model": CAPPED, "max_tokens": 1000, "messages": [{"role": "user", "content": "Hello."}]}
    headers = {"x-api-key": gateway.key}
    # The gateway counts a call some time after it has answered.
    statuses = (
        requests.post(f"{gateway.url}/v1/messages", json=call, headers=headers, timeout=60).status_code
        for _ in range(500)
    )
    assert 429 in statuses

    assert_budget_named(mr, world.review(mr))


@pytest.mark.parametrize("fault", [EndsEarly(), StreamError(), MaxTokens(), Refusal("cyber")], ids=repr)
def test_a_reply_that_breaks_behind_the_gateway_earns_no_approval(world, mr, use, fault):
    use(SONNET)
    world.set(REVIEWBOT_RETRIES=0)
    world.api.inject(fault, times=None, when=lambda request: role_of(request) == "security")

    ran = world.review(mr)

    assert (ran.json["verdict"], mr.approval_log) == ("no_verdict", [])
    assert [item["title"] for item in ran.json["findings"]] == [BUG["title"]]
