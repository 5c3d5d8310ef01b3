"""Whole reviews on OpenAI and Azure."""

import json

import pytest

from reviewbot.sandbox.messages import Reply
from reviewbot.sandbox.openai.responses_server import AzureServer, ResponsesServer
from reviewbot.store.ledger import call_rows
from tests.support.world import finding, numbered_lines, role_of, submit

TOKEN = "glpat-" + "Zq8xW3vB7nM2kL9pR4tY"


@pytest.fixture(params=[ResponsesServer, AzureServer])
def api(request, world):
    with request.param(world.script) as server:
        world.set(**server.environment, REVIEWBOT_MODEL=server.model_name, ANTHROPIC_API_KEY=None)
        yield server
        assert (server.refused, world.api.calls) == ([], [])


def test_reviewers_share_the_cached_prefix_and_the_ledger_equals_the_bill(world, api, unrouted):
    world.script.findings = [finding("app.py", 7, "value_7 = 7", "critical")]

    result = world.review(world.merge_request({"app.py": numbered_lines(400)})).json

    warm_ups = [call for call in api.calls if call.request.is_warm_up]
    reviews = [call for call in api.calls if role_of(call.request) not in ("coordinator", "other")]
    assert len({call.request.brief for call in reviews}) > 2
    assert len(warm_ups) == 1
    assert all(call.read_its_prefix for call in reviews if call.request.effort == warm_ups[0].request.effort)
    assert [item["line"] for item in result["findings"]] == [7]
    rows = call_rows.calls_of(world.db, result["id"])
    assert sorted(row.cost_usd for row in rows) == pytest.approx(sorted(call.cost for call in api.calls))
    assert result["cost_usd"] == pytest.approx(api.bill)


@pytest.mark.parametrize("api", [ResponsesServer], indirect=True)
def test_reviewers_at_different_efforts_share_one_write(world, api, unrouted):
    world.set(
        REVIEWBOT_REVIEWERS=json.dumps({"security": {"effort": "low"}, "performance": {"effort": "xhigh"}})
    )

    world.review(world.merge_request({"app.py": numbered_lines(400)}))

    warm_up, *reviews = api.calls
    assert (warm_up.request.is_warm_up, warm_up.usage.output_tokens) == (True, 0)
    assert {call.request.effort for call in reviews} >= {"low", "high", "xhigh"}
    assert all(call.read_its_prefix for call in reviews)


def test_a_credential_that_the_model_writes_is_not_sent_back(world, api):
    world.script.wakes("security")
    search = Reply(text=f"I saw {TOKEN}.", tool_calls=[("read_files", {"files": [{"path": TOKEN}]})])
    world.script.answers["security"] = lambda request: submit() if request.turn else search

    result = world.review(world.merge_request({"app.py": numbered_lines(400)})).json

    [second] = [json.dumps(call.request.sent) for call in api.calls if call.request.turn]
    assert ("I saw" in second, TOKEN in second, result["unfinished"]) == (True, False, [])
