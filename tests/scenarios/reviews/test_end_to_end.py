import pytest

from tests.support.world import calls_by, finding, numbered_lines


def test_a_merge_request_gets_a_summary_a_thread_and_a_true_cost(world):
    world.script.wakes("security", "performance")
    mr = world.merge_request({"app.py": numbered_lines(150), "tool.so": b"\0"})
    world.script.findings = [
        finding("app.py", 3, "value_7 = 7", "critical", "Seven is wrong", suggestion="value_7 = 8"),
        finding("app.py", 20, "value_20 = 20", "suggestion", "Twenty could be better"),
    ]

    ran = world.review(mr)

    assert (ran.status, ran.json["verdict"], ran.json["tier"]) == (1, "significant_concerns", "full")
    assert [(item["line"], item["severity"]) for item in ran.json["findings"]] == [
        (7, "critical"),
        (20, "suggestion"),
    ]
    assert [(item["path"], item["reason"]) for item in ran.json["not_reviewed"]] == [("tool.so", "binary")]
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)
    assert not world.api.refused
    assert len(mr.threads) == 1
    assert len(mr.bot_notes) == 2
    assert [call.read_its_prefix for call in calls_by(world.api, "security", "performance")] == [True, True]


def test_a_first_call_that_finds_only_the_rules_in_the_cache_is_reported_as_a_miss(world, unrouted):
    def outlive_the_warm_up(request):
        if not request.is_warm_up:
            world.api.advance(600)

    world.api.inject(500, times=None, when=outlive_the_warm_up)
    mr = world.merge_request({"app.py": numbered_lines(150)})

    assert world.review(mr).json["cache_misses"] > 0
    assert "missed the cache" in mr.bot_notes[0].body
