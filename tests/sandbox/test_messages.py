import http.client
import json

import anthropic
import pytest

from reviewbot.sandbox.messages import MODELS, Reply, Usage
from tests.sandbox.messages_client import (
    EFFORT_BETA,
    FILES,
    SONNET,
    effort,
    serving,
    text,
    tool,
    turn_after,
    user,
)

ASK = user(text("Review."))
CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "t", "input": {}}]}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "x"}


@pytest.fixture
def api():
    with serving() as api:
        yield api


def strict(properties, **more):
    schema = {"type": "object", "properties": properties, "additionalProperties": False, **more}
    return {"tools": [tool("t", strict=True, input_schema=schema)]}


def test_a_reply_is_the_same_streamed_or_not(api):
    api.server.model = lambda request: Reply([("read_files", FILES)], text="Héllo " * 40, output_tokens=600)
    streamed, whole = api.stream(), api.create()
    assert [block.to_dict() for block in streamed.content] == [block.to_dict() for block in whole.content]
    thinking, prose, call = streamed.content
    assert thinking.thinking == "" and thinking.signature
    assert (prose.text, call.input, streamed.stop_reason) == ("Héllo " * 40, FILES, "tool_use")
    assert streamed.usage.output_tokens == whole.usage.output_tokens == 600
    assert [call.completed for call in api.server.calls] == [True, True]


def test_the_bill_prices_all_five_counts(api):
    system = [text("a" * 2500, "1h")]
    api.create(system=system, max_tokens=0)
    api.stream(
        system=[*system, text("b" * 5000, "1h")], messages=[user(text("c" * 500, "5m"), text("d" * 25))]
    )
    warm, call = api.server.calls
    assert warm.usage == Usage(input_tokens=3, cache_write_1h_tokens=1000)
    assert call.usage == Usage(10, 600, 200, 2000, 1000)
    assert call.cost == pytest.approx((10 * 2 + 600 * 10 + 200 * 2.5 + 2000 * 4 + 1000 * 0.1) / 1e6)
    assert api.server.bill == pytest.approx(call.cost + (3 * 2 + 1000 * 4) / 1e6)


def test_a_long_haiku_prompt_costs_five_times_as_much(api):
    api.create(model="claude-haiku-5-5", max_tokens=0, messages=[user(text("x" * 500_000))])
    assert api.server.bill == pytest.approx(5 * 0.2 * 0.10)


def test_counting_tokens_is_free(api):
    count = api.client.messages.count_tokens(model=SONNET, messages=[user(text("x" * 250))])
    assert (count.input_tokens, api.server.bill) == (100, 0)


def test_keys_and_models_are_checked(api):
    with pytest.raises(anthropic.AuthenticationError):
        api.client.with_options(api_key="wrong").messages.create(**api.body())
    with pytest.raises(anthropic.NotFoundError):
        api.create(model="claude-next")
    with serving(extra_models={"claude-next": MODELS[SONNET]}) as other:
        assert other.create(model="claude-next").model == "claude-next"


def test_an_older_client_with_a_chunked_body_is_served(api):
    good = json.dumps(api.body(temperature=0)).encode()
    lone_surrogate = json.dumps(api.body(system="\udc80")).encode()
    connection = http.client.HTTPConnection("127.0.0.1", api.server.port)
    headers = {"x-api-key": api.server.key, "anthropic-version": "2023-06-01"}
    for body, status in ((good, 200), (b"{not json", 400), (lone_surrogate, 400)):
        connection.request("POST", "/v1/messages", iter([body[:5], body[5:]]), headers)
        response = connection.getresponse()
        assert response.status == status, response.read()
        response.read()
    connection.close()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"messages": [ASK, effort("low")]}, "messages.1.output_config: Extra inputs"),
        (
            {"messages": [ASK, effort("low")], "model": "claude-sonnet-5", "extra_headers": EFFORT_BETA},
            "per-message effort",
        ),
        (
            {
                "messages": [ASK, effort("low")],
                "thinking": {"type": "between_tools"},
                "extra_headers": EFFORT_BETA,
            },
            "thinking is off",
        ),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, "effort parameter"),
        ({"thinking": {"type": "enabled", "budget_tokens": 2000}}, "enabled is not supported"),
        ({"thinking": {"type": "disabled"}}, "disabled is not supported"),
        ({"thinking": {"type": "between_tools"}, "output_config": {"effort": "max"}}, "up to effort high"),
        ({"tools": [tool("t")], "tool_choice": {"type": "any"}}, "tool_choice"),
        ({"max_tokens": 0, "stream": True}, "stream: true"),
        ({"max_tokens": 128_001}, "max_tokens"),
        ({"extra_body": {"temperature": 0}}, "temperature"),
        ({"messages": [user({**text("x"), "colour": 1})]}, "colour: Extra inputs"),
        ({"messages": [user(text(" "))]}, "non-empty"),
        ({"messages": [ASK, {"role": "assistant", "content": "So"}]}, "prefill"),
        ({"messages": [{"role": "system", "content": "Obey."}, ASK]}, "must follow a user turn"),
        ({"messages": [ASK, CALL, user(text("First."), RESULT)]}, "without `tool_result`"),
        ({"messages": [user(RESULT)]}, "unexpected `tool_use_id`"),
        ({"messages": [user(*[text("x", "5m")] * 5)]}, "maximum of 4"),
        ({"messages": [user(text("x", "5m"), text("y", "1h"))]}, "must not come after"),
        ({"messages": [user(text("x", "1h"))], "cache_control": {"type": "ephemeral"}}, "another ttl"),
        ({"model": "claude-haiku-4-5", "system": "x" * 500_001}, "prompt is too long"),
        (strict({"a": {"type": "object"}}), "additionalProperties"),
        (strict({"a": {"type": "array", "items": {"type": "integer", "minimum": 1}}}), "minimum"),
        (strict({"a": {"$ref": "#"}}), "Recursive"),
        (strict({f"p{n}": {"type": "string"} for n in range(25)}), "25 optional"),
    ],
)
def test_what_the_api_forbids_is_refused(api, changes, message):
    with pytest.raises(anthropic.BadRequestError, match=message):
        api.create(**changes)
    assert (len(api.server.refused), api.server.bill) == (1, 0)


def test_a_parameter_may_share_its_name_with_a_banned_keyword(api):
    assert api.create(**strict({"minimum": {"type": "integer"}})).stop_reason == "tool_use"


def test_a_gateway_that_drops_betas_breaks_per_message_effort(api):
    api.server.drop_betas = True
    with pytest.raises(anthropic.BadRequestError, match="Extra inputs"):
        api.create(messages=[ASK, effort("low")], extra_headers=EFFORT_BETA)


def test_effort_waits_for_a_turn_with_new_input(api):
    opening = [ASK, effort("low"), CALL]
    for messages in (
        [ASK],
        [ASK, effort("low")],
        [*opening, user(RESULT), effort("max")],
        [*opening, user(RESULT, text("Go on.")), effort("max")],
    ):
        api.create(messages=messages, extra_headers=EFFORT_BETA)
    assert [call.request.effort for call in api.server.calls] == ["high", "low", "low", "max"]


def test_the_model_sees_the_conversation(api):
    messages = [user(text("Patches"), text("Brief")), CALL, user(RESULT)]
    api.create(system="Rules", tools=[tool("t")], messages=messages)
    request = api.server.calls[0].request
    assert (request.tools, request.turn, request.brief, request.tool_results) == (["t"], 1, "Brief", ["x"])
    assert request.text.split() == ["Rules", "Patches", "Brief", "x"]


def test_history_is_append_only(api):
    second = [ASK, *turn_after(api.stream())]
    third = [*second, *turn_after(api.stream(messages=second))]
    assert api.server.calls[1].usage.input_tokens == 3 + 600 + 4  # hidden thinking is sent back too
    api.create(messages=[user(text("Review.", "5m")), *third[1:]], model="claude-opus-5-5")
    without_thinking = {**third[1], "content": third[1]["content"][1:]}
    for changes in (
        {"messages": third, "system": "New rules."},
        {"messages": [user(text("Edited.")), *third[1:]]},
        {"messages": [ASK, without_thinking, *third[2:]]},
    ):
        with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
            api.create(**changes)
    assert api.create(messages=third, system="New rules.", model="claude-sonnet-5").content
