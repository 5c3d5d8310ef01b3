"""Claude on Bedrock, Vertex and Foundry. Where a test has no credentials, the search for them is replaced."""

import json
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import boto3
import botocore.credentials
import botocore.exceptions
import google.auth
import google.auth.exceptions
import pytest
from anthropic._cloud_clients.aws._auth import _get_session

from reviewbot.core.errors import SetupError
from reviewbot.jobs.model_probe import probe
from reviewbot.jobs.services import Services
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.reply import Ending, Fault
from reviewbot.sandbox.messages import MessagesServer, Status, StreamError
from reviewbot.sandbox.messages.clouds import BedrockServer, FoundryServer, VertexServer
from reviewbot.settings import Settings
from tests.support.caller import READ, Caller

CLOUDS = [BedrockServer, VertexServer, FoundryServer]


@pytest.fixture
def start(monkeypatch):
    def search(*args, **kwargs):
        raise AssertionError("it looked for credentials")

    def start(kind):
        server = stack.enter_context(kind(lambda request: READ))
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        return server

    monkeypatch.setattr(google.auth, "default", search)
    monkeypatch.setattr(boto3.Session, "get_credentials", search)
    monkeypatch.setitem(sys.modules, "azure.identity", None)
    with ExitStack() as stack:
        yield start
    _get_session.cache_clear()


def raising(error):
    def search(*args, **kwargs):
        raise error

    return search


@pytest.mark.parametrize(
    ("kind", "model", "efforts"),
    [
        (BedrockServer, "bedrock/global.anthropic.claude-sonnet-5-6", ["low", "low"]),
        (BedrockServer, "bedrock/eu.anthropic.claude-opus-5-5", ["low", "high"]),
        (VertexServer, "vertex/claude-sonnet-5-5", ["low", "high"]),
        (FoundryServer, "foundry/claude-sonnet-5-5", ["low", "high"]),
    ],
)
def test_reviewers_read_what_was_warmed_and_cost_what_is_billed(start, kind, model, efforts):
    server = start(kind)
    caller = Caller(model)
    replies = [caller.warm("low"), *map(caller.send, efforts)]
    assert [reply.ending for reply in replies[1:]] == [Ending.TOOL_CALLS] * 2
    assert [(call.request.effort, call.read_its_prefix) for call in server.calls[1:]] == [
        (effort, True) for effort in efforts
    ]
    assert caller.cost(replies) == pytest.approx(server.bill)


@pytest.mark.parametrize("kind", CLOUDS)
def test_what_is_meant_for_anthropic_reaches_no_cloud(start, monkeypatch, kind):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "private-key")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "private-token")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-gateway: private\nanthropic-beta: private")
    server = start(kind)
    assert Caller(server.model_name).send().fault is None
    assert "private" not in str(server.calls[0].request.headers)


@pytest.mark.parametrize("kind", [MessagesServer, *CLOUDS])
def test_a_named_provider_gets_only_its_own_key_and_headers(start, monkeypatch, kind):
    built_in = start(kind)
    provider, _, model = built_in.model_name.rpartition("/")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"x-gateway: {built_in.key}")
    with kind(lambda request: READ, key="its-own-key") as server:
        [url] = [value for name, value in server.environment.items() if name.endswith("BASE_URL")]
        entry = {
            "kind": provider or "anthropic",
            "base_url": url,
            "key": server.key,
            "headers": {"x-team": "a"},
        }
        monkeypatch.setenv("REVIEWBOT_PROVIDERS", json.dumps({"ours": entry}))
        assert Caller(f"ours/{model}").send().fault is None
    headers = server.calls[0].request.headers
    assert (headers["x-team"], built_in.key in str(headers), built_in.calls) == ("a", False, [])


@pytest.mark.parametrize("kind", [MessagesServer, *CLOUDS])
def test_a_redirect_is_not_followed(start, kind):
    server = start(kind)
    with MessagesServer(lambda request: READ) as other:
        server.inject(Status(307, headers={"location": f"{other.url}/v1/messages"}))
        assert (Caller(server.model_name).send().fault, other.calls) == (Fault.SETUP, [])


@pytest.mark.parametrize(("secret", "fault"), [("sandbox-key", None), ("another", Fault.SETUP)])
def test_bedrock_requests_are_signed_with_aws_credentials(start, monkeypatch, secret, fault):
    server = start(BedrockServer)
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "")
    credentials = botocore.credentials.Credentials(server.key_id, secret)
    monkeypatch.setattr(boto3.Session, "get_credentials", lambda session: credentials)
    reply = Caller("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0").send()
    assert (reply.fault, "AWS_PROFILE" in reply.detail) == (fault, bool(fault))


def test_bedrock_signs_with_the_keys_in_the_environment(start, monkeypatch):
    server = start(BedrockServer)
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", server.key_id)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", server.key)
    monkeypatch.setattr(
        boto3.Session, "get_credentials", lambda session: botocore.credentials.EnvProvider().load()
    )
    arn = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc"
    assert Caller(server.model_name).send().fault is None
    # The path of an ARN is escaped twice in a signature. It is accepted, and then found to name no model.
    assert Caller(f"bedrock/{arn}").send().fault is Fault.UNAVAILABLE
    assert server.calls[-1].request.model == arn


@pytest.mark.parametrize("by_message", [True, False])
def test_a_deployment_gets_no_more_effort_than_it_takes(start, monkeypatch, by_message):
    server = start(FoundryServer)
    monkeypatch.setenv("REVIEWBOT_MODELS", json.dumps({server.model_name: {"highest_effort": "xhigh"}}))
    Caller(server.model_name).send("max", per_message_effort=by_message)
    assert server.calls[0].request.effort == "xhigh"


def test_googles_default_credentials_are_renewed_when_they_expire(start, monkeypatch):
    server = start(VertexServer)
    monkeypatch.delenv("ANTHROPIC_VERTEX_ACCESS_TOKEN")
    credentials = SimpleNamespace(token=None, expired=True)
    credentials.refresh = lambda request: setattr(credentials, "token", server.key)
    monkeypatch.setattr(google.auth, "default", lambda scopes: (credentials, None))
    caller = Caller(server.model_name)
    assert caller.send().fault is None
    server.key = "the-next-token"
    assert caller.send().fault is None


def test_foundry_takes_an_entra_token(start, monkeypatch):
    server = start(FoundryServer)
    monkeypatch.delenv("ANTHROPIC_FOUNDRY_API_KEY")
    monkeypatch.setenv("ANTHROPIC_FOUNDRY_AUTH_TOKEN", server.key)
    assert Caller(server.model_name).send().fault is None
    assert not {"x-api-key", "api-key"} & set(server.calls[0].request.headers)


def test_foundry_without_a_key_asks_entra_for_each_call(start, monkeypatch):
    server = start(FoundryServer)
    monkeypatch.delenv("ANTHROPIC_FOUNDRY_API_KEY")
    tokens = {"https://ai.azure.com/.default": ["token-without-the-role", server.key]}
    identity = SimpleNamespace(
        DefaultAzureCredential=object, get_bearer_token_provider=lambda _, scope: tokens[scope].pop
    )
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    errors = SimpleNamespace(ClientAuthenticationError=IndexError)
    monkeypatch.setitem(sys.modules, "azure.core.exceptions", errors)
    caller = Caller(server.model_name)
    taken, refused, missing = (caller.send() for _ in range(3))
    assert (taken.fault, refused.fault, missing.fault) == (None, Fault.SETUP, Fault.SETUP)
    assert "Foundry User" in refused.detail
    assert "Entra gave no token" in missing.detail


def test_foundry_takes_the_address_that_its_portal_shows(start, monkeypatch):
    server = start(FoundryServer)
    monkeypatch.setenv("ANTHROPIC_FOUNDRY_BASE_URL", f"{server.url}/anthropic/v1/messages")
    assert Caller(server.model_name).send().fault is None


@pytest.mark.parametrize(
    ("kind", "status", "words"),
    [
        (BedrockServer, 404, "Model use case details have not been submitted for this account."),
        (VertexServer, 429, "Quota exceeded for project 1234."),
    ],
)
def test_doctor_quotes_the_cloud_and_a_review_does_not(start, kind, status, words):
    server = start(kind)
    server.inject(Status(status, message=words), times=2)
    assert words in probe(Services(Settings()), server.model_name).key_fault
    reply = Caller(server.model_name).send()
    assert reply.fault
    assert words not in reply.detail


@pytest.mark.parametrize(
    ("kind", "search", "fault", "words"),
    [
        (BedrockServer, lambda session: None, Fault.SETUP, "AWS_PROFILE"),
        (BedrockServer, raising(botocore.exceptions.UnauthorizedSSOTokenError()), Fault.SETUP, "AWS_PROFILE"),
        (
            BedrockServer,
            raising(botocore.exceptions.ConnectionError(error="")),
            Fault.PROVIDER,
            "AWS credentials",
        ),
        (VertexServer, raising(google.auth.exceptions.DefaultCredentialsError()), Fault.SETUP, "gcloud auth"),
        (
            VertexServer,
            raising(google.auth.exceptions.RefreshError("invalid_grant")),
            Fault.SETUP,
            "gcloud auth",
        ),
        (
            VertexServer,
            raising(google.auth.exceptions.RefreshError(retryable=True)),
            Fault.PROVIDER,
            "Google credentials",
        ),
    ],
)
def test_credentials_that_cannot_be_had_cost_nothing(start, monkeypatch, kind, search, fault, words):
    server = start(kind)
    monkeypatch.setattr(boto3.Session, "get_credentials", search)
    monkeypatch.setattr(google.auth, "default", search)
    monkeypatch.delenv(
        "AWS_BEARER_TOKEN_BEDROCK" if kind is BedrockServer else "ANTHROPIC_VERTEX_ACCESS_TOKEN"
    )
    reply = Caller(server.model_name).send()
    assert (reply.fault, sum(reply.usage), server.calls) == (fault, 0, [])
    assert words in reply.detail


@pytest.mark.parametrize(
    ("kind", "variable", "value"),
    [
        (BedrockServer, "AWS_REGION", ""),
        (BedrockServer, "AWS_REGION", "US East (Ohio)"),
        (VertexServer, "CLOUD_ML_REGION", ""),
        (VertexServer, "ANTHROPIC_VERTEX_PROJECT_ID", ""),
        (FoundryServer, "ANTHROPIC_FOUNDRY_API_KEY", ""),
    ],
)
def test_a_missing_or_malformed_variable_is_named(start, monkeypatch, kind, variable, value):
    server = start(kind)
    monkeypatch.setenv(variable, value)
    with pytest.raises(SetupError, match=f"Set {variable}"):
        Caller(server.model_name).send()


def test_foundry_needs_a_resource():
    with pytest.raises(SetupError, match="Set ANTHROPIC_FOUNDRY_RESOURCE"):
        ModelClient(Settings()).provider("foundry/claude-sonnet-5-6")


@pytest.mark.parametrize(
    ("kind", "variable", "fault"),
    [
        (BedrockServer, "AWS_BEARER_TOKEN_BEDROCK", Fault.SETUP),
        (VertexServer, "ANTHROPIC_VERTEX_ACCESS_TOKEN", Fault.SETUP),
        (VertexServer, "ANTHROPIC_VERTEX_PROJECT_ID", Fault.SETUP),
        (VertexServer, "CLOUD_ML_REGION", Fault.UNAVAILABLE),
        (FoundryServer, "ANTHROPIC_FOUNDRY_API_KEY", Fault.SETUP),
    ],
)
def test_a_value_that_the_cloud_refuses_is_named(start, monkeypatch, kind, variable, fault):
    server = start(kind)
    monkeypatch.setenv(variable, "wrong-value")
    reply = Caller(server.model_name).send()
    assert reply.fault is fault
    assert variable in reply.detail
    assert "ANTHROPIC_API_KEY" not in reply.detail


@pytest.mark.parametrize(
    ("kind", "model", "fault", "words"),
    [
        (BedrockServer, "bedrock/anthropic.claude-sonnet-5-6", Fault.SETUP, "`global.`"),
        (BedrockServer, "bedrock/claude-sonnet-5-6", Fault.UNAVAILABLE, "global.anthropic."),
        (VertexServer, "vertex/claude-none", Fault.UNAVAILABLE, "Model Garden"),
        (FoundryServer, "foundry/none", Fault.UNAVAILABLE, "deployment"),
    ],
)
def test_a_model_that_the_cloud_lacks_says_what_to_check(start, kind, model, fault, words):
    start(kind)
    reply = Caller(model).send()
    assert reply.fault is fault
    assert words in reply.detail


@pytest.mark.parametrize(
    ("injected", "fault"),
    [
        (Status(424), Fault.PROVIDER),
        (Status(400, code="ServiceQuotaExceededException"), Fault.PROVIDER),
        (Status(400, message="Input is too long for requested model."), Fault.OVERFLOW),
        (StreamError(429), Fault.PROVIDER),
        (StreamError(400), Fault.REJECTED),
    ],
)
def test_bedrocks_own_errors(start, injected, fault):
    server = start(BedrockServer)
    server.inject(injected)
    reply = Caller(server.model_name).send()
    assert reply.fault is fault
    assert "garbled" not in reply.detail


@pytest.mark.parametrize("kind", CLOUDS)
def test_a_rejection_quotes_the_cloud(start, kind):
    server = start(kind)
    server.inject(Status(400, message="The reason."))
    assert Caller(server.model_name).send().detail == "the API rejected the request (400): The reason."


@pytest.mark.parametrize("kind", CLOUDS)
def test_a_cloud_that_refuses_empty_replies_is_warmed_with_one_token(start, kind):
    server = start(kind)
    server.refuses_empty_replies = True
    caller = Caller(server.model_name)
    replies = [caller.warm(), caller.warm(), caller.send()]
    assert [reply.usage.output_tokens for reply in replies[:2]] == [1, 1]
    assert (len(server.refused), server.calls[-1].read_its_prefix) == (1, True)
    assert caller.cost(replies) == pytest.approx(server.bill)


@pytest.mark.parametrize(
    ("kind", "model"),
    [(BedrockServer, "bedrock/global.anthropic.claude-opus-5-5"), (VertexServer, "vertex/claude-sonnet-5-6")],
)
def test_a_cloud_that_refuses_the_beta_is_warmed_by_effort_until_it_takes_it(start, kind, model):
    server = start(kind)
    server.refuses_betas = True
    caller = Caller(model)
    replies = [caller.warm("low"), caller.send("low"), caller.send("low", per_message_effort=False)]
    assert [reply.fault for reply in replies] == [None, Fault.NO_PER_MESSAGE_EFFORT, None]
    assert server.calls[-1].read_its_prefix
    assert caller.cost(replies) == pytest.approx(server.bill)
    assert caller.client.cache_key(model, "low") != caller.client.cache_key(model, "high")

    server.refuses_betas = False
    caller.send("low")
    assert caller.client.cache_key(model, "low") == caller.client.cache_key(model, "high")
