import json

import pytest

from reviewbot.jobs.change.reading_tools import Explorer
from reviewbot.sandbox.messages import (
    ConnectionCut,
    EndsEarly,
    Hang,
    MaxTokens,
    Prose,
    Refusal,
    Reply,
    Status,
    Stop,
    StreamError,
    UnnamedEvents,
)
from tests.support.world import finding, numbered_lines, reviewing, role_of, submit

BUG = finding("app.py", 7, "value_7 = 7", title="Seven is wrong")
READ = ("read_files", {"files": [{"path": "app.py"}]})
PASSING = [
    Status(429, retry_after=0.01),
    Status(500),
    Status(529),
    Status(404),
    StreamError(),
    ConnectionCut(),
    EndsEarly(),
    UnnamedEvents(),
    Refusal("cyber"),
    Refusal(mid_stream=True),
    MaxTokens(),
    Prose(),
    Stop("schema_enforcement_failed"),
    Stop("pause_turn"),
]
FATAL = [
    Status(400),
    Status(401),
    Status(402),
    Status(403),
    Status(413),
    Status(429, code="enforced_spend_limit_reached"),
    Stop("model_context_window_exceeded"),
]


@pytest.fixture
def mr(world, unrouted):
    """One warning, which by itself would earn an approval. It goes straight to the coordinator."""
    world.turn_off("first_check")
    world.set(REVIEWBOT_APPROVE="true", REVIEWBOT_RETRIES=1)
    world.script.findings = [BUG]
    return world.merge_request({"app.py": numbered_lines(150)})


def sent_by(*roles):
    return lambda request: not request.is_warm_up and role_of(request) in roles


def requests_of(world, role):
    return [call.request for call in world.api.calls if sent_by(role)(call.request)]


def told_to_submit(request):
    return "A limit is near" in request.text


def reads_until_told(request):
    return submit(BUG) if told_to_submit(request) else Reply(tool_calls=[READ])


def assert_whole(world, mr, ran):
    assert ran.json["verdict"] == "approved_with_comments"
    assert [item["title"] for item in ran.json["findings"]] == [BUG["title"]]
    assert (len(mr.threads), len(mr.bot_notes), len(mr.approvals)) == (1, 2, 1)
    assert not world.api.refused


def assert_unfinished(world, mr, ran, *phrases):
    assert (ran.status, ran.json["verdict"], mr.approval_log) == (3, "no_verdict", [])
    assert [item["title"] for item in ran.json["findings"]] == [BUG["title"]]
    assert (len(mr.threads), len(mr.bot_notes)) == (1, 2)
    assert [phrase for phrase in phrases if phrase not in mr.bot_notes[-1].body] == []
    assert not world.api.refused


@pytest.mark.parametrize("fault", PASSING, ids=repr)
def test_a_fault_that_passes_costs_no_finding(world, mr, fault):
    world.api.inject(fault, when=lambda request: request.is_warm_up)
    for role in ("code_quality", "coordinator"):
        world.api.inject(fault, when=sent_by(role))

    ran = world.review(mr)

    assert_whole(world, mr, ran)
    assert len(requests_of(world, "code_quality")) == len(requests_of(world, "coordinator")) == 2
    calls = world.cli("show", ran.json["id"], "--format", "json").json["calls"]
    assert len(calls) == len(world.api.calls)
    if not any(call["estimated"] for call in calls):
        assert ran.json["cost_usd"] == pytest.approx(world.api.bill)


@pytest.mark.parametrize("fault", PASSING + FATAL, ids=repr)
def test_a_fault_that_lasts_is_named_and_earns_no_approval(world, mr, fault):
    world.api.inject(fault, times=None, when=sent_by("security", "coordinator"))

    assert_unfinished(world, mr, world.review(mr), "security reviewer failed", "coordinator failed")


def test_a_warm_up_that_hangs_is_left_behind(world, mr):
    world.set(REVIEWBOT_WARM_SECONDS=0.2)
    world.api.inject(Hang(), times=None, when=lambda request: request.is_warm_up)

    assert_whole(world, mr, world.review(mr))


@pytest.mark.parametrize(("fault", "first_model_calls"), [(Status(529), 2), (Refusal(), 1)], ids=repr)
def test_the_fallback_goes_on_from_what_was_read(world, mr, fault, first_model_calls):
    world.set(REVIEWBOT_REVIEWERS=json.dumps({"code_quality": {"effort": "low"}}))
    world.script.answers["code_quality"] = lambda request: (
        submit(BUG) if request.turn else Reply(tool_calls=[READ], output_tokens=300)
    )
    world.api.inject(fault, None, lambda request: request.turn and request.model == "claude-sonnet-5-5")

    assert_whole(world, mr, world.review(mr))
    assert [(request.model, request.turn) for request in requests_of(world, "code_quality")] == [
        ("claude-sonnet-5-5", 0),
        *[("claude-sonnet-5-5", 1)] * first_model_calls,
        ("claude-sonnet-5", 1),
    ]


def test_a_refusal_falls_back_only_once(world, mr):
    world.set(REVIEWBOT_MODEL="claude-sonnet-5-6")
    world.api.inject(Refusal(), None, sent_by("security"))

    assert_unfinished(world, mr, world.review(mr), "the model refused")
    assert [request.model for request in requests_of(world, "security")] == [
        "claude-sonnet-5-6",
        "claude-sonnet-5-5",
    ]


def test_an_invalid_submission_is_sent_back(world, mr):
    world.script.answers["code_quality"] = lambda request: submit(
        BUG if request.turn else BUG | {"severity": "bad"}
    )

    assert_whole(world, mr, world.review(mr))
    assert "findings.0.severity" in requests_of(world, "code_quality")[1].tool_results[0]


def test_a_run_at_its_call_limit_submits_what_it_has(world, mr):
    world.set(REVIEWBOT_RUN_CALLS=3)
    world.script.answers["code_quality"] = reads_until_told

    assert_unfinished(world, mr, world.review(mr), "cut short", "limit of calls")
    assert len(requests_of(world, "code_quality")) == 3


def test_a_call_that_would_pass_the_deadline_leaves_time_to_submit(world, mr):
    world.set(REVIEWBOT_RUN_SECONDS=5)
    world.script.answers["code_quality"] = reads_until_told
    world.api.inject(Hang(thinking=True), when=lambda request: request.turn == 1)
    world.api.inject(Hang(thinking=True), None, sent_by("security"))

    ran = world.review(mr)

    assert_unfinished(world, mr, ran, "cut short", "security reviewer failed", "time limit")
    calls = world.cli("show", ran.json["id"], "--format", "json").json["calls"]
    broken_off = [call for call in calls if call["outcome"] == "deadline"]
    assert len(broken_off) == 3
    assert all(call["estimated"] and call["output_tokens"] for call in broken_off)


def test_a_run_stops_reading_before_its_context_overflows(world):
    world.set(REVIEWBOT_APPROVE="true", REVIEWBOT_MODEL="claude-haiku-4-5")
    mr = world.merge_request({"app.py": numbered_lines(150)}, {"wide.py": numbered_lines(400, "x" * 200)})
    greedy = Reply(tool_calls=[("read_files", {"files": [{"path": "wide.py"}]})] * 20)
    world.script.answers["code_quality"] = lambda request: submit(BUG) if told_to_submit(request) else greedy

    assert_unfinished(world, mr, world.review(mr), "context was nearly full")


def test_a_run_that_keeps_crashing_does_not_take_the_others_with_it(world, mr, monkeypatch):
    world.set(REVIEWBOT_ATTEMPTS=2)
    monkeypatch.setattr(Explorer, "__call__", lambda *_: 1 / 0)
    world.script.answers["security"] = Reply(tool_calls=[READ])

    assert_unfinished(world, mr, world.review(mr), "security reviewer failed")
    assert len(requests_of(world, "security")) == 1


@pytest.mark.parametrize("lines", [2, 150])
def test_a_bad_key_fails_at_once_and_says_what_to_set(world, lines):
    world.set(REVIEWBOT_APPROVE="true", ANTHROPIC_API_KEY="not-the-key")
    mr = world.merge_request({"app.py": numbered_lines(lines)})

    ran = world.review(mr)

    asked = [(role_of(call.request), call.request.model) for call in world.api.calls]
    assert (ran.status, len(asked), mr.bot_notes, mr.approval_log) == (2, len(set(asked)), [], [])
    assert len(reviewing(world.api)) <= 1
    assert "Set ANTHROPIC_API_KEY" in ran.err


@pytest.mark.parametrize(
    "model", ["claude-sonnet-5", "claude-haiku-4-5", "claude-haiku-5-5", "claude-opus-5-6"]
)
def test_each_request_fits_its_model(world, mr, model):
    reviewers = {"security": {"effort": "low"}, "coordinator": {"model": model}}
    world.set(REVIEWBOT_MODEL=model, REVIEWBOT_REVIEWERS=json.dumps(reviewers), REVIEWBOT_MAX_TOKENS=100_000)
    world.script.answers["security"] = lambda request: submit() if request.turn else Reply(tool_calls=[READ])

    ran = world.review(mr)

    assert_whole(world, mr, ran)
    assert {call.request.model for call in world.api.calls} == {model}
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)


def test_a_gateway_that_drops_betas_costs_one_free_request_for_each_lower_effort_reviewer(world, mr):
    world.set(REVIEWBOT_REVIEWERS=json.dumps({"code_quality": {"effort": "low"}}))
    world.api.drop_betas = True

    ran = world.review(mr)

    assert (ran.json["verdict"], len(mr.threads)) == ("approved_with_comments", 1)
    assert [role_of(call.request) for call in world.api.refused] == ["code_quality"]
    assert requests_of(world, "code_quality")[-1].effort == "low"
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)


def test_an_operator_can_turn_the_beta_off(world, mr):
    world.set(
        REVIEWBOT_REVIEWERS=json.dumps({"code_quality": {"effort": "low"}}),
        REVIEWBOT_MODELS=json.dumps({"claude-sonnet-5-5": {"per_message_effort": False}}),
    )
    world.api.drop_betas = True

    assert_whole(world, mr, world.review(mr))
