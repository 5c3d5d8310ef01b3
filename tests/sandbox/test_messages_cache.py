from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewbot.sandbox.messages import Hang
from tests.sandbox.messages_client import EFFORT_BETA, effort, eventually, serving, text, tool, user

RULES = text("r" * 2500, "5m")
PATCHES = text("p" * 5000, "5m")
SHARED = {"system": [RULES], "messages": [user(PATCHES, text("Brief"))]}


@pytest.fixture
def api():
    with serving() as api:
        yield api


def read(api, **changes):
    return api.create(**{**SHARED, **changes}).usage.cache_read_input_tokens


def test_a_warm_up_serves_every_effort_and_never_reaches_the_model(api):
    model, api.server.model = api.server.model, None
    warm = api.create(**SHARED, max_tokens=0, extra_headers=EFFORT_BETA)
    assert (warm.content, warm.stop_reason, warm.usage.output_tokens) == ([], "max_tokens", 0)
    api.server.model = model
    for level in ("low", "high"):
        messages = [user(PATCHES, text(level)), effort(level)]
        assert read(api, messages=messages, extra_headers=EFFORT_BETA) == 3000


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"output_config": {"effort": "high"}}, 3000),
        ({"tool_choice": {"type": "none"}}, 1000),
        ({"messages": [user(text("q" * 5000, "5m"))]}, 1000),
        ({"system": [text("s" * 2500, "5m")]}, 0),
        ({"output_config": {"effort": "low"}}, 0),
        ({"thinking": {"type": "between_tools"}}, 0),
        ({"extra_headers": EFFORT_BETA}, 0),
        ({"tools": [tool("t")]}, 0),
        ({"model": "claude-opus-5-5"}, 0),
    ],
)
def test_a_change_loses_its_level_and_the_later_ones(api, changes, kept):
    read(api)
    assert read(api, **changes) == kept


def test_key_order_in_a_schema_matters(api):
    read(api, tools=[tool("t", input_schema={"type": "object", "title": "T"})])
    assert read(api, tools=[tool("t", input_schema={"title": "T", "type": "object"})]) == 0


def test_hits_renew_an_entry_until_it_expires(api):
    read(api)
    for seconds, kept in ((250, 3000), (250, 3000), (301, 0)):
        api.server.advance(seconds)
        assert read(api) == kept


def test_an_hour_long_entry_outlives_the_others(api):
    system = [text("r" * 2500, "1h")]
    read(api, system=system)
    api.server.advance(1200)
    assert read(api, system=system) == 1000
    api.server.reset()
    assert (read(api, system=system), len(api.server.calls)) == (0, 1)


def test_a_short_prefix_is_not_cached(api):
    usage = api.create(system=[RULES], model="claude-sonnet-5").usage
    assert (usage.cache_creation_input_tokens, usage.input_tokens) == (0, 1003)


@pytest.mark.parametrize(("appended", "kept"), [(19, 2000), (20, 0)])
def test_a_read_looks_back_twenty_positions(api, appended, kept):
    api.create(messages=[user(PATCHES)])
    blocks = [text(PATCHES["text"]), *[text("more")] * appended]
    usage = api.create(messages=[user(*blocks)], cache_control={"type": "ephemeral"}).usage
    assert usage.cache_read_input_tokens == kept


def test_adjacent_tool_blocks_make_one_position(api):
    api.create(messages=[user(PATCHES)])
    calls = [{"type": "tool_use", "id": f"c{n}", "name": "t", "input": {}} for n in range(30)]
    results = [{"type": "tool_result", "tool_use_id": call["id"]} for call in calls]
    messages = [user(text(PATCHES["text"])), {"role": "assistant", "content": calls}, user(*results)]
    assert read(api, system=[], messages=messages, cache_control={"type": "ephemeral"}) == 2000


def test_an_entry_is_readable_only_once_its_response_has_begun():
    with ThreadPoolExecutor() as pool, serving(pace=1000) as api:
        pool.submit(read, api)
        eventually(lambda: api.server.bill)
        api.server.pace = 0
        api.server.inject(Hang())
        with api.open(**SHARED) as stream:
            assert next(iter(stream)).message.usage.cache_read_input_tokens == 0
            assert read(api) == 3000
