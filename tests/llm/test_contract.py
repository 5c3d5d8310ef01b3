"""What every provider must do. To add one, give it a line in sandbox/providers.py."""

import threading
from typing import get_args

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.models.providers import ProviderKind
from reviewbot.core.plan import Prefix
from reviewbot.insights.judge import TOOL, Judge
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Ending, Fault
from reviewbot.llm.tools import ReadStandard, definitions
from reviewbot.llm.turns import ToolResult, Turn
from reviewbot.sandbox.messages import (
    ConnectionCut,
    EndsEarly,
    Hang,
    MaxTokens,
    Prose,
    Refusal,
    Reply,
    Status,
    StreamError,
)
from reviewbot.sandbox.providers import STAND_INS
from reviewbot.settings import Settings
from tests.support.service import wait_until

ARGUMENTS = {"files": [{"path": "app.py"}]}
READ = Reply(text="I will read it.", tool_calls=[("read_files", ARGUMENTS)], output_tokens=500)
PREFIX = Prefix(
    tools=definitions("read_files", "submit_findings"),
    rules="Review. " * 1_000,
    guidance="",
    change="A change.",
)


class Connection:
    def __init__(self, server):
        self.server = server
        self.model = server.model_name
        self.settings = Settings(retries=0)
        self.client = ModelClient(self.settings)
        self.stop = threading.Event()

    def send(self, brief="Find bugs.", effort="high", turns=()):
        return self.client.send(Request(self.model, PREFIX, brief, effort, turns), 2_000, 60, self.stop)

    def cost(self, *replies):
        return sum(self.settings.catalogue[self.model].price.cost(reply.usage) for reply in replies)


@pytest.fixture(params=STAND_INS)
def api(request, clean_environment, monkeypatch):
    with STAND_INS[request.param](lambda _: READ) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield Connection(server)
        assert not server.refused


def test_every_kind_of_provider_has_a_stand_in():
    assert set(STAND_INS) == set(get_args(ProviderKind))


def test_a_tool_call_makes_the_round_trip_through_storage_and_costs_what_is_billed(api):
    first = api.send()
    [call] = first.turn.calls
    assert (first.ending, call.name, call.arguments) == (Ending.TOOL_CALLS, "read_files", ARGUMENTS)

    stored = Turn.model_validate_json(first.turn.model_dump_json())
    answer = Turn(role="user", parts=[ToolResult(call_id=call.id, text="total = 1")])
    second = api.send(turns=[stored, answer])

    assert (second.fault, second.estimated) == (None, False)
    assert api.server.calls[-1].request.tool_results == ["total = 1"]
    assert api.cost(first, second) == pytest.approx(api.server.bill)
    assert api.client.provider(api.model).turn_chars(answer) > len("total = 1")


@pytest.mark.parametrize(
    ("injected", "ending", "outcome"),
    [
        (Prose(), Ending.TEXT, "end_turn"),
        (MaxTokens(), Ending.LENGTH, "max_tokens"),
        (Refusal(), Ending.REFUSAL, "refusal"),
    ],
)
def test_a_reply_says_why_it_ended(api, injected, ending, outcome):
    api.server.inject(injected)
    reply = api.send()
    assert (reply.ending, reply.fault, reply.outcome) == (ending, None, outcome)


@pytest.mark.parametrize(
    ("status", "fault"),
    [
        (400, Fault.REJECTED),
        (401, Fault.SETUP),
        (404, Fault.UNAVAILABLE),
        (429, Fault.PROVIDER),
        (500, Fault.PROVIDER),
    ],
)
def test_an_http_error_is_a_free_fault_and_is_not_retried(api, status, fault):
    api.server.inject(status)
    reply = api.send()
    assert (reply.fault, api.cost(reply), len(api.server.calls)) == (fault, 0, 1)


@pytest.mark.parametrize("injected", [StreamError(), ConnectionCut(), EndsEarly()], ids=repr)
def test_a_broken_stream_gives_no_answer_and_an_estimate(api, injected):
    api.server.inject(injected)
    reply = api.send()
    assert (reply.fault, reply.ending, reply.estimated) == (Fault.PROVIDER, None, True)
    assert reply.guessed_output_tokens > 0


def test_each_servers_words_for_a_long_prompt_are_an_overflow_in_every_format(api):
    for words in (
        "prompt is too long: 9 tokens > 8 maximum",
        "This model's maximum context length is 8 tokens.",
        "Input tokens exceed the configured limit of 8 tokens.",
        "the input length exceeds the context length",
    ):
        api.server.inject(Status(400, message=words))
        assert api.send().fault is Fault.OVERFLOW, words


def test_a_long_wait_that_was_asked_for_bars_the_next_call(api):
    api.server.inject(Status(429, retry_after=3_600))
    assert [api.send().fault, api.send().fault] == [Fault.PROVIDER, Fault.BARRED]
    assert len(api.server.calls) == 1


def test_a_stopped_call_hangs_up(api):
    api.server.inject(Hang())
    threading.Thread(target=lambda: wait_until(lambda: api.server.calls) and api.stop.set()).start()
    assert api.send().fault is Fault.STOPPED
    wait_until(lambda: api.server.calls[0].hung_up)


def test_requests_with_one_cache_key_read_the_warmed_prefix(api):
    key = api.client.cache_key(api.model, "high")
    if key is None:
        # With no warming call, a prefix is shared once the first call has left it in the cache.
        replies = [api.send("Look first.")]
        efforts = ["high"]
    else:
        replies = [api.client.warm(api.model, "high", PREFIX, 60, api.stop)]
        assert replies[0].fault is None
        # Where a call cannot be made without a reply, it asks for the shortest.
        assert replies[0].usage.output_tokens <= (0 if api.settings.catalogue[api.model].prewarm else 16)
        efforts = [effort for effort in ("low", "high") if api.client.cache_key(api.model, effort) == key]
    for effort in efforts:
        replies.append(api.send(f"Look with {effort} effort.", effort))
        assert api.server.calls[-1].read_its_prefix
        if api.settings.catalogue[api.model].takes_effort:
            assert api.server.calls[-1].request.effort == effort
    assert api.cost(*replies) == pytest.approx(api.server.bill)


def test_the_judge_gets_a_structured_answer(api):
    api.server.model = lambda request: Reply(tool_calls=[(TOOL, {"id": "A-1"})])
    answer, cost = Judge(api.client, api.settings, api.model, api.stop).ask("Judge.", "Which?", ReadStandard)
    assert (answer.id, cost) == ("A-1", pytest.approx(api.server.bill))


def test_a_key_that_the_server_repeats_is_masked(api):
    api.server.inject(Status(400, message=f"Bad header {api.server.key}"))
    detail = api.send().detail
    assert "Bad header" in detail
    assert api.server.key not in detail


def test_a_model_of_an_unknown_provider_is_sent_nowhere(api):
    client = ModelClient(Settings(models={"ours": {"provider": "elsewhere"}}))
    with pytest.raises(SetupError, match="elsewhere"):
        client.send(Request("ours", PREFIX, "Find bugs."), 2_000, 60, api.stop)
    assert not api.server.calls


def test_a_copy_of_the_settings_has_its_own_address(clean_environment):
    settings = Settings()
    assert settings.providers is settings.providers

    copy = settings.model_copy(update={"base_url": "http://127.0.0.1:1"})

    assert copy.providers["anthropic"].base_url == "http://127.0.0.1:1"
