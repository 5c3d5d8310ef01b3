"""What a call that goes wrong costs, and when the next one is sent."""

import threading
import time
from email.utils import formatdate

import pytest

from reviewbot.core.plan import Prefix
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Caching, Request
from reviewbot.sandbox.messages import (
    ConnectionCut,
    EndsEarly,
    Hang,
    Refusal,
    Reply,
    Status,
    StreamError,
    UnnamedEvents,
)
from reviewbot.settings import load_settings
from tests.support.world import numbered_lines, submit

MAIN = "claude-sonnet-5-5"
FALLBACK = "claude-sonnet-5"
SMALL = {"app.py": numbered_lines(3)}
LARGE = {"app.py": numbered_lines(150)}


def to_main(request):
    return request.model == MAIN


def models_called(world):
    return [call.request.model for call in world.api.calls]


@pytest.mark.parametrize("fault", [StreamError(), ConnectionCut(), EndsEarly(), UnnamedEvents()], ids=repr)
def test_streams_that_break_off_after_long_thinking_stay_within_the_budget(world, fault, unrouted):
    world.set(REVIEWBOT_JOB_BUDGET_USD=2)
    world.api.model = lambda request: Reply(tool_calls=submit().tool_calls, output_tokens=30_000)
    world.api.inject(fault, None, lambda request: not request.is_warm_up)

    ran = world.review(world.merge_request(LARGE))

    assert 1 < world.api.bill <= 2
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill, rel=0.15)


def test_streams_that_keep_breaking_leave_enough_budget_for_the_fallback(world, unrouted):
    world.api.inject(StreamError(), None, to_main)

    assert world.review(world.merge_request(LARGE)).json["verdict"] == "approved"


def test_a_model_that_sends_only_pings_is_left_for_its_fallback(world, lead_alone):
    world.set(REVIEWBOT_RUN_SECONDS=5)
    world.api.inject(Hang(), None, to_main)

    ran = world.review(world.merge_request(SMALL))

    assert (ran.json["verdict"], models_called(world)) == ("approved", [MAIN, FALLBACK])
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)


@pytest.mark.parametrize(("max_tokens", "fault"), [(100, "stalled"), (32_000, "deadline")])
def test_thinking_may_be_silent_for_as_long_as_its_tokens_could_take(world, max_tokens, fault):
    world.set(REVIEWBOT_RUN_SECONDS=3)
    world.api.inject(Hang(thinking=True))
    prefix = Prefix(tools=[], rules="Be brief.", guidance="", change="")
    request = Request(MAIN, prefix, "Think.", caching=Caching.OFF)

    assert ModelClient(load_settings()).send(request, max_tokens, 3, threading.Event()).fault == fault


@pytest.mark.parametrize(
    "fault", [Status(429, retry_after=1), Status(529, headers={"retry-after-ms": "1000"})], ids=repr
)
def test_no_reviewer_calls_before_the_wait_that_the_warm_up_was_given(world, fault, unrouted):
    world.api.inject(fault)

    assert world.review(world.merge_request(LARGE)).json["verdict"] == "approved"
    refused, *later = world.api.calls
    assert min(call.started for call in later) >= refused.ended + 1


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_a_long_wait_is_not_cut_short_and_the_fallback_takes_over(world, form, lead_alone):
    wait = "3600" if form == "seconds" else formatdate(time.time() + 3_600, usegmt=True)
    world.api.inject(Status(429, headers={"retry-after": wait}))

    ran = world.review(world.merge_request(SMALL))

    assert (ran.json["verdict"], models_called(world)) == ("approved", [MAIN, FALLBACK])


@pytest.mark.parametrize("wait", ["soon", "nan", "inf", "-5", ""])
def test_a_wait_that_makes_no_sense_is_ignored(world, wait, lead_alone):
    world.api.inject(Status(429, headers={"retry-after": wait}))

    ran = world.review(world.merge_request(SMALL))

    assert (ran.json["verdict"], models_called(world)) == ("approved", [MAIN, MAIN])


@pytest.mark.parametrize(("status", "advice", "second"), [(500, "false", FALLBACK), (400, "true", MAIN)])
def test_the_api_decides_whether_a_request_is_sent_again(world, status, advice, second, lead_alone):
    world.api.inject(Status(status, headers={"x-should-retry": advice}))

    ran = world.review(world.merge_request(SMALL))

    assert (ran.json["verdict"], models_called(world)) == ("approved", [MAIN, second])


@pytest.mark.parametrize(
    ("refusal", "billed"),
    [
        *((Refusal(category), False) for category in ("cyber", "cryptanalysis", "general_harms", None)),
        *((Refusal(category), True) for category in ("bio", "frontier_llm", "reasoning_extraction")),
        (Refusal("cyber", mid_stream=True), True),
    ],
    ids=repr,
)
def test_a_refusal_costs_what_the_api_bills(world, refusal, billed, lead_alone):
    world.api.inject(refusal)

    ran = world.review(world.merge_request(SMALL))

    assert (world.api.calls[0].cost > 0) == billed
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)
