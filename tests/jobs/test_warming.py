"""A warming call is made only where it pays."""

import pytest

from reviewbot.sandbox.openai.responses_server import ResponsesServer
from tests.support.world import numbered_lines


def warm_ups(api):
    return [call for call in api.calls if call.request.is_warm_up]


@pytest.mark.parametrize(("lines", "warmed"), [(1, False), (300, True)])
def test_a_prefix_too_short_to_be_cached_is_not_warmed(world, lines, warmed, unrouted):
    world.set(REVIEWBOT_MODEL="claude-haiku-4-5")
    world.review(world.merge_request({"auth/login.py": numbered_lines(lines)}))
    assert len(world.api.calls) > 1
    assert any(call.usage.cache_read_tokens for call in world.api.calls) == warmed
    assert len(warm_ups(world.api)) == warmed


def test_a_model_that_caches_by_itself_is_not_warmed_and_the_doctor_is_content(world):
    with ResponsesServer(world.script) as api:
        world.set(**api.environment, REVIEWBOT_MODEL="openai/gpt-5")
        world.review(world.merge_request({"auth/login.py": numbered_lines(300)}))
        assert len(api.calls) > 1
        [line] = [line for line in world.cli("doctor").out.splitlines() if "prompt cache" in line]
        assert line.startswith("ok") and "no warm-up" in line
        assert all(call.request.brief != "Wait." for call in api.calls)
