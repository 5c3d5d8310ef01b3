"""With one model named, each kind of provider does the whole job, and no other is called."""

import pytest

from reviewbot.sandbox.demo.replay import Replay
from reviewbot.sandbox.demo.sample import open_sample
from reviewbot.sandbox.messages import Prose
from reviewbot.sandbox.providers import STAND_INS

pytestmark = pytest.mark.either_forge


@pytest.fixture(params=STAND_INS)
def api(request, world):
    with STAND_INS[request.param](world.script) as server:
        world.set(**server.environment, REVIEWBOT_MODEL=server.model_name)
        yield server
        assert not server.refused
        assert not world.api.calls


def model_checks(world):
    """Each check's outcome and text, by its name."""
    lines = world.cli("doctor").out.splitlines()
    checks = {line[8:21].strip(): (line[:7].strip(), line[22:]) for line in lines}
    names = ("model key", "tool calls", "prompt cache", "model prices", "model windows")
    return {name: checks[name] for name in names}


def test_the_demos_change_gets_the_same_review_and_the_ledger_equals_the_bill(world, api):
    api.model = Replay(turn_seconds=0)
    merge_request = open_sample(world.forge)

    result = world.review(merge_request).json

    assert result["verdict"] == "significant_concerns"
    positions = [note.position for note in merge_request.bot_notes if note.position]
    assert sorted((position["new_path"], position["new_line"]) for position in positions) == [
        ("shop/api.py", 26),
        ("shop/orders.py", 22),
        ("shop/refunds.py", 25),
    ]
    assert any("submit_rulings" in call.request.tools for call in api.calls)
    assert result["cost_usd"] == pytest.approx(api.bill, abs=1e-6)
    assert api.bill > 0


def test_the_doctor_finds_nothing_to_mend(world, api):
    assert [text for outcome, text in model_checks(world).values() if outcome != "ok"] == []
    assert any(call.request.tool_results for call in api.calls)


def test_the_doctor_names_a_model_that_calls_no_tool(world, api):
    api.inject(Prose(), times=None)
    outcome, text = model_checks(world)["tool calls"]
    assert outcome == "FAILED"
    assert api.model_name in text
