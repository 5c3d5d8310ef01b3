"""OpenAI and Azure through the Responses API, with the real SDK against the stand-ins."""

import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.plan import Prefix
from reviewbot.llm.conversation import Conversation
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Ending, Fault
from reviewbot.llm.tools import definitions
from reviewbot.llm.turns import ToolResult, Turn
from reviewbot.sandbox.messages import ConnectionCut, EndsEarly, Refusal, Reply, Status, Stop, StreamError
from reviewbot.sandbox.openai.responses_server import AzureServer, ResponsesServer
from reviewbot.settings import Settings

READ = Reply(
    text="I will read it.", tool_calls=[("read_files", {"files": [{"path": "a.py"}]})], output_tokens=500
)
PREFIX = Prefix(
    tools=definitions("read_files"), rules="Review. " * 1_000, guidance="Be kind.", change="A change."
)


class Api:
    def __init__(self, server, monkeypatch):
        self.server = server
        self.request = Request(server.model_name, PREFIX, "Find bugs.", "high")
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)

    def send(self, settings=None, **changes):
        client = ModelClient(settings or Settings())
        return client.send(replace(self.request, **changes), 2_000, 60, threading.Event())

    @property
    def last(self):
        return self.server.calls[-1]


@pytest.fixture
def api(clean_environment, monkeypatch):
    with ResponsesServer(lambda request: READ) as server:
        yield Api(server, monkeypatch)


@pytest.fixture
def azure(clean_environment, monkeypatch):
    # The real library must never look for credentials.
    monkeypatch.setitem(sys.modules, "azure.identity", None)
    with AzureServer(lambda request: READ) as server:
        yield Api(server, monkeypatch)


def stored_with_answer(reply):
    answer = Turn(role="user", parts=[ToolResult(call_id=reply.turn.calls[0].id, text="total = 1")])
    return Conversation.model_validate_json(
        Conversation(model="", turns=[reply.turn, answer]).model_dump_json()
    )


def test_stored_items_go_back_whole_and_the_next_turn_reads_the_last_from_the_cache(api):
    first = api.send()
    second = api.send(turns=stored_with_answer(first).turns)

    reasoning, text, call, _ = api.last.request.sent["input"][-4:]
    assert (second.fault, reasoning["type"], text["phase"]) == (None, "reasoning", "commentary")
    assert (text["id"][:4], call["id"][:3]) == ("msg_", "fc_")
    assert second.usage.read_tokens == first.usage.prompt_tokens
    assert second.usage.prompt_tokens == api.last.usage.prompt_tokens


def test_a_conversation_goes_on_with_another_model_without_its_reasoning(api):
    conversation = stored_with_answer(api.send())
    other = "openai/gpt-6.1-terra"
    assert api.send(model=other, turns=conversation.turns).fault is Fault.REJECTED
    conversation.drop_thinking()
    assert api.send(model=other, turns=conversation.turns).ending is Ending.TOOL_CALLS


@pytest.mark.parametrize("model", ["openai/gpt-5", "openai/gpt-4.1"])
def test_an_older_model_gets_no_field_that_it_refuses_and_caches_by_itself(api, model):
    replies = [api.send(model=model, brief=brief, effort="max") for brief in ("One.", "Two.")]
    assert [reply.ending for reply in replies] == [Ending.TOOL_CALLS] * 2
    assert api.last.read_its_prefix
    assert ModelClient(Settings()).cache_key(model, "high") is None
    price = Settings().catalogue[model].price
    assert sum(price.cost(reply.usage) for reply in replies) == pytest.approx(api.server.bill)


def test_a_long_prompt_costs_what_is_billed(api):
    reply = api.send(prefix=PREFIX.model_copy(update={"change": "x" * 700_000}))
    assert Settings().catalogue[api.request.model].price.cost(reply.usage) == pytest.approx(api.server.bill)


def test_a_model_that_refuses_an_effort_update_is_asked_again_without_one(api):
    api.server.models["gpt-6.2-sol"] = replace(api.server.models["gpt-6.2-sol"], effort_updates=False)
    assert api.send(effort="low").fault is Fault.NO_PER_MESSAGE_EFFORT
    assert api.send(effort="low", per_message_effort=False).fault is None
    assert api.last.request.effort == "low"


@pytest.mark.parametrize("form", ["failed", "flat", "nested"])
def test_an_error_in_a_stream_gives_no_answer_and_an_estimate(api, form):
    api.server.error_form = form
    api.server.inject(StreamError())
    reply = api.send()
    assert (reply.fault, reply.ending, reply.estimated) == (Fault.PROVIDER, None, True)
    assert "Injected fault" in reply.detail


@pytest.mark.parametrize(("fault", "said"), [(EndsEarly(), "ended early"), (ConnectionCut(), "was lost")])
def test_a_stream_that_stops_short_is_not_free(api, fault, said):
    api.server.inject(fault)
    reply = api.send()
    assert (reply.fault, reply.usage, reply.ending) == (Fault.PROVIDER, None, None)
    assert reply.guessed_output_tokens >= api.last.usage.output_tokens > 0
    assert said in reply.detail


@pytest.mark.parametrize(
    ("injected", "outcome"),
    [
        (Refusal(), "refusal"),
        (Refusal(mid_stream=True), "refusal"),
        (Status(400, code="content_filter"), "refusal"),
        (Status(400, code="cyber_policy"), "refusal"),
        (Stop("max_messages"), "max_messages"),
        (Status(429, code="insufficient_quota"), "setup"),
        (Status(429, code="project_spend_limit_exceeded"), "setup"),
        (Status(429, message="No deployments available - crossed budget"), "setup"),
        (Status(429, message="AnthropicException - enforced_spend_limit_reached"), "setup"),
        (Status(400, message="Budget has been exceeded! Current cost: 3"), "setup"),
        (Status(400, message="Invalid model name passed in model=x"), "unavailable"),
        (Status(400, code="model_not_found"), "unavailable"),
        (Status(400, code="context_length_exceeded"), "overflow"),
        (Status(503), "provider"),
    ],
    ids=repr,
)
def test_each_ending_is_told_apart_and_not_retried(api, injected, outcome):
    api.server.inject(injected)
    assert (api.send().outcome, len(api.server.calls)) == (outcome, 1)


def test_a_wait_in_milliseconds_is_read(api):
    api.server.inject(Status(429, retry_after=0.25))
    assert api.send().retry_after == 0.25


def test_a_redirect_is_not_followed(api, azure):
    api.server.inject(Status(307, headers={"location": azure.server.url + azure.server.path}))
    assert (api.send().fault, azure.server.calls) == (Fault.SETUP, [])


def test_openais_account_and_headers_go_only_to_openai(api, azure, monkeypatch):
    variables = {
        "OPENAI_ORG_ID": "org-1",
        "OPENAI_PROJECT_ID": "proj-1",
        "OPENAI_CUSTOM_HEADERS": "X-Pass: word",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert (api.send().fault, azure.send().fault) == (None, None)
    private = {"openai-organization", "openai-project", "x-pass"}
    assert private <= api.last.request.headers.keys()
    assert not private & azure.last.request.headers.keys()
    assert api.last.request.sent["safety_identifier"] == "reviewbot"


@pytest.mark.parametrize("ending", ["", "/", "/openai", "/openai/v1/", "/openai/v1/responses"])
def test_an_azure_deployment_is_called_by_its_name(azure, monkeypatch, ending):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", azure.server.url + ending)
    azure.server.models = {"reviews": azure.server.models["gpt-6.2-sol"]}
    settings = Settings(models={"azure/reviews": {"base": "openai/gpt-6.2-sol"}})
    reply = azure.send(settings, model="azure/reviews", effort="low")
    assert reply.usage.write_5m_tokens > 0
    assert settings.catalogue["azure/reviews"].price.cost(reply.usage) == pytest.approx(azure.server.bill)
    assert azure.send().fault is Fault.UNAVAILABLE


def test_azure_without_a_key_takes_a_token_or_says_what_to_install(azure, monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", azure.server.key)
    with pytest.raises(SetupError, match=r"AZURE_OPENAI_API_KEY.*pip install azure-identity"):
        azure.send()
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", azure.server.key)
    assert azure.send().fault is None
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "token-without-the-role")
    assert "Cognitive Services OpenAI User" in azure.send().detail


def test_entra_is_asked_for_each_call_and_its_failure_is_for_the_operator(azure, monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_API_KEY")
    tokens = [azure.server.key]
    identity = SimpleNamespace(DefaultAzureCredential=object, get_bearer_token_provider=lambda *_: tokens.pop)
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    monkeypatch.setitem(
        sys.modules, "azure.core.exceptions", SimpleNamespace(ClientAuthenticationError=IndexError)
    )
    client = ModelClient(Settings())
    first, second = (client.send(azure.request, 2_000, 60, threading.Event()) for _ in range(2))
    assert (first.fault, second.fault, len(azure.server.calls)) == (None, Fault.SETUP, 1)
    assert "Entra gave no token" in second.detail
