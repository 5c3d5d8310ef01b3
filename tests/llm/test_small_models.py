"""Models with small windows, against a stand-in that refuses what does not fit."""

import json
import re
from dataclasses import replace

import pytest

from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.reply import Fault
from reviewbot.llm.turns import ToolCall, Turn
from reviewbot.sandbox.messages import MODELS, Reply, Status
from tests.support.talk import merge_request_with_people
from tests.support.world import finding, numbered_lines, role_of, rule, submit

SMALL = "claude-sonnet-5-5"
LARGE = "claude-opus-5"
OVERFLOW = Status(400, message="prompt is too long: 20000 tokens > 16000 maximum")
READ = Reply(tool_calls=[("read_files", {"files": [{"path": "wide.py"}]})])


@pytest.fixture
def window(world, monkeypatch):
    def set_to(tokens, *, served=None, fallback=None, model=SMALL, **others):
        monkeypatch.setitem(world.api._specs, SMALL, replace(MODELS[SMALL], context=served or tokens))
        world.set(
            REVIEWBOT_APPROVE="true",
            REVIEWBOT_RETRIES=0,
            REVIEWBOT_MODEL=model,
            REVIEWBOT_REVIEWERS=json.dumps({"coordinator": {"model": SMALL}}),
            REVIEWBOT_MODELS=json.dumps({SMALL: {"context_tokens": tokens, "fallback": fallback}, **others}),
        )

    return set_to


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": numbered_lines(3)}, {"wide.py": numbered_lines(900, "x" * 60)})


def requests(world, role="generalist"):
    return [call.request for call in world.api.calls if role_of(call.request) == role]


def test_a_window_too_small_for_any_review_is_refused_before_any_call(world, window, mr):
    window(4_096)

    ran = world.cli("review", mr.url)

    assert ran.status == 2
    assert "4,096 tokens" in ran.err
    assert "context_tokens" in ran.err
    assert not world.api.calls


def test_break_glass_needs_no_window(world, window):
    window(4_096)
    mr = merge_request_with_people(world)
    mr.comment("mia", "break glass: hotfix")

    assert world.review(mr).json["verdict"] == "approved"


def test_the_coordinator_rules_on_every_finding_and_only_on_those_that_it_saw(world, window):
    window(6_500)
    world.set(REVIEWBOT_MODEL=LARGE)
    name = "v" * 60
    mr = world.merge_request({"app.py": numbered_lines(9, name)}, description="Why. " * 500)
    world.script.findings = [
        finding(
            "app.py",
            n,
            f"{name}_{n} = {n}",
            title=f"Bug {n}",
            explanation="Wrong. " * 200,
            suggestion=f"{name}_{n} = 0",
        )
        for n in range(1, 10)
    ]

    def first_drops_the_last(request):
        return rule() if "## Finding 9" in request.text else rule({"finding": 9, "ruling": "drop"})

    world.script.answers["coordinator"] = first_drops_the_last

    ran = world.review(mr)

    assert ran.json["verdict"] == "minor_issues"
    asked = [re.findall(r"(?m)^## Finding (\d+)", each.text) for each in requests(world, "coordinator")]
    assert len(asked) > 1
    assert sorted(int(number) for numbers in asked for number in numbers) == list(range(1, 10))
    assert (len(ran.json["findings"]), world.api.refused) == (9, [])


def test_a_long_read_is_cut_to_fit(world, window, mr):
    window(16_000)
    world.script.answers["generalist"] = lambda request: submit() if request.tool_results else READ

    assert world.review(mr).json["verdict"] == "approved"
    assert "The rest does not fit" in requests(world)[-1].text
    assert not world.api.refused
    assert requests(world)[-1].body["max_tokens"] < 10_000


@pytest.mark.parametrize(("fallback", "verdict"), [(None, "no_verdict"), (LARGE, "approved_with_comments")])
def test_an_overflow_after_reading_loses_no_finding(world, window, mr, fallback, verdict):
    window(200_000, served=16_000, fallback=fallback)
    found = submit(finding("app.py", 2, "value_2 = 2"))
    world.script.answers["generalist"] = lambda request: (
        found if request.tool_results or "A limit is near" in request.text else READ
    )

    ran = world.review(mr)

    assert (ran.json["verdict"], len(ran.json["findings"])) == (verdict, 1)


def test_a_model_that_overflows_whatever_it_does_is_not_called_for_ever(world, window, mr):
    window(16_000)
    world.script.answers["generalist"] = READ
    world.api.inject(OVERFLOW, times=None, when=lambda request: bool(request.tool_results))

    assert world.review(mr).json["verdict"] == "no_verdict"
    assert len(requests(world)) < 10


def test_an_overflow_of_the_patches_says_what_to_set(world, window, mr):
    window(64_000, served=2_000)

    assert world.review(mr).json["verdict"] == "no_verdict"
    assert "context_tokens" in mr.bot_notes[-1].body


def test_a_fallback_that_cannot_hold_the_prefix_is_skipped(world, window, mr, lead_alone):
    window(4_096, fallback=LARGE, model="claude-opus-5-5", **{"claude-opus-5-5": {"fallback": SMALL}})
    world.set(REVIEWBOT_REVIEWERS=None)
    world.api.inject(Status(404))

    assert world.review(mr).json["verdict"] == "approved"
    assert [each.model for each in requests(world)] == ["claude-opus-5-5", LARGE]
    assert not world.api.refused


def spoil(monkeypatch, change, times):
    send = ModelClient.send
    left = [None] * times

    def spoiled(*arguments):
        reply = send(*arguments)
        return change(reply) if left and not left.pop() else reply

    monkeypatch.setattr(ModelClient, "send", spoiled)


def test_an_answer_to_a_cut_prompt_is_no_review(world, window, mr, monkeypatch, lead_alone):
    window(16_000)
    spoil(monkeypatch, lambda reply: replace(reply, fault=Fault.PROMPT_CUT, ending=None), 1)

    assert (world.review(mr).json["verdict"], mr.approval_log) == ("no_verdict", [])


@pytest.mark.parametrize("times", [1, 3])
def test_broken_arguments_get_another_try_and_void_the_call_beside_them(
    world, mr, monkeypatch, times, lead_alone
):
    def add_broken_call(reply):
        broken = ToolCall.from_json(f"{reply.turn.calls[0].id}x", "submit_findings", '{"findings": [{"path"')
        return replace(reply, turn=Turn(role="assistant", parts=[*reply.turn.calls, broken]))

    spoil(monkeypatch, add_broken_call, times)

    assert world.review(mr).json["verdict"] == "no_verdict"
    assert "are not valid JSON" in requests(world)[1].text


def test_the_responder_gets_the_last_comment_of_a_long_thread(world, window, talking):
    window(8_192)
    talk = talking({"AGENTS.md": "Be kind.\n" * 5_000}).open()
    thread = talk.mr.threads[0]
    for _ in range(8):
        talk.mr.comment("dev", "A long argument. " * 200, thread)
    talk.responder_says("answer", "Because of zero.")

    assert talk.say("dev", "So why is it wrong?", thread) == ["Because of zero."]
    assert "So why is it wrong?" in requests(world, "other")[-1].text
    assert not world.api.refused
