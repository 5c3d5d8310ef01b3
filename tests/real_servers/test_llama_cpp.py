"""The compatible provider against llama.cpp's server. Its model is far too small to review."""

import json
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from reviewbot.core.plan import Prefix
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Ending
from reviewbot.llm.turns import ToolResult, Turn
from reviewbot.settings import load_settings
from tests.real_servers.programs import LlamaServer

MODEL = "local/tiny"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "The weather in a city.", "input_schema": CITY}
ASK = Request(MODEL, Prefix(tools=[WEATHER], rules="Be brief.", guidance="", change=""), "Paris")


@pytest.fixture
def serve(world, tmp_path):
    """Each test has a new server, with an empty cache. reviewbot is told that its window is 16,000 tokens."""
    with ExitStack() as stack:

        def start(context_tokens, **options):
            server = stack.enter_context(LlamaServer(tmp_path, context_tokens, **options))
            provider = {
                "kind": "openai-compatible",
                "base_url": f"{server.url}/v1",
                "context_tokens": 16_000,
                "price": 0,
            }
            world.set(
                REVIEWBOT_PROVIDERS=json.dumps({"local": provider}),
                REVIEWBOT_MODEL=MODEL,
                REVIEWBOT_APPROVE="true",
            )

        yield start
    assert not world.api.calls


@pytest.fixture
def mr(world, lead_alone):
    return world.merge_request({"app.py": "total = price / count\n"})


def send(request, max_tokens=100):
    return ModelClient(load_settings()).send(request, max_tokens, 300, threading.Event())


def calls_of_unfinished_review(world, mr):
    ran = world.review(mr)
    assert (ran.status, ran.json["verdict"], mr.approval_log) == (3, "no_verdict", [])
    return world.cli("show", ran.json["id"], "--format", "json").json["calls"]


def test_a_tool_call_makes_the_round_trip(serve):
    serve(1024)

    first = send(ASK)

    [call] = first.turn.calls
    assert (first.ending, call.name, call.arguments) == (Ending.TOOL_CALLS, "get_weather", {"city": "Paris"})

    result = ToolResult(call_id=call.id, text="London")
    second = send(replace(ASK, turns=[first.turn, Turn(role="user", parts=[result])]))

    assert [call.arguments for call in second.turn.calls] == [{"city": "London"}]
    assert second.usage.read_tokens >= first.usage.prompt_tokens - 1
    assert (first.estimated, second.estimated) == (False, False)


def test_a_call_that_runs_out_of_tokens_is_not_taken_as_whole(serve):
    serve(1024)

    reply = send(ASK, max_tokens=22)

    assert reply.ending is Ending.LENGTH
    # The limit falls inside "Paris", and half a value is left out.
    assert [(call.name, call.arguments) for call in reply.turn.calls] == [("get_weather", {})]


def test_prose_in_place_of_a_call_ends_in_no_verdict(world, mr, serve):
    serve(8192, shows_tools=False)
    world.set(REVIEWBOT_MODELS=json.dumps({MODEL: {"max_output_tokens": 20}}))

    calls = calls_of_unfinished_review(world, mr)

    # Whether it stops by itself is up to the model.
    assert {call["outcome"] for call in calls} <= {"end_turn", "max_tokens"}
    assert len(calls) > 1
    assert all(call["output_tokens"] and not call["estimated"] and call["cost_usd"] == 0 for call in calls)


def test_an_overflow_ends_in_no_verdict_and_names_the_setting(world, mr, serve):
    serve(512)

    calls = calls_of_unfinished_review(world, mr)

    assert [call["outcome"] for call in calls] == ["overflow"]
    assert "context_tokens" in mr.bot_notes[-1].body
