"""The small model may let warnings stand. Whatever else happens to a finding takes the coordinator."""

import pytest

from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, numbered_lines, role_of, rule

SMALL, STRONG = "claude-haiku-5-5", "claude-opus-5-5"
KEEP = {"finding": 1, "ruling": "keep"}


def reviewed(world, severity="warning", small=None, strong=None):
    answers = {SMALL: small or rule(KEEP)}
    world.script.answers["coordinator"] = lambda request: answers.get(request.model) or strong or rule(KEEP)
    world.script.findings = [finding("app.py", 1, "value_1 = 1", severity)]
    review = world.review(world.merge_request({"app.py": numbered_lines(5)})).json
    models = [call.request.model for call in world.api.calls if role_of(call.request) == "coordinator"]
    return list(dict.fromkeys(models)), review


def test_a_warning_that_stands_never_reaches_the_strong_model(world):
    models, review = reviewed(world)
    assert (models, review["verdict"], len(review["findings"])) == ([SMALL], "approved_with_comments", 1)


def test_a_critical_finding_goes_straight_to_the_strong_model(world):
    assert reviewed(world, "critical")[0] == [STRONG]


@pytest.mark.parametrize(
    "small",
    [
        rule(KEEP | {"ruling": "drop"}),
        rule(KEEP | {"severity": "suggestion"}),
        rule(KEEP | {"severity": "critical"}),
        rule(KEEP, KEEP | {"finding": 2}),
        rule(),
        Reply(text="Fine."),
    ],
    ids=["drops", "lowers", "raises", "invents", "skips", "fails"],
)
def test_the_small_model_changes_no_finding(world, small):
    models, review = reviewed(world, small=small)

    assert models == [SMALL, STRONG]
    assert [each["severity"] for each in review["findings"]] == ["warning"]
    assert review["verdict"] == "approved_with_comments"


def test_a_doubt_that_the_coordinator_shares_drops_the_warning(world):
    drop = rule(KEEP | {"ruling": "drop"})
    assert reviewed(world, small=drop, strong=drop)[1]["verdict"] == "approved"


def test_a_doubt_counts_for_nothing_if_the_coordinator_fails(world):
    _, review = reviewed(world, small=rule(KEEP | {"ruling": "drop"}), strong=Reply(text="Hm."))
    assert (review["verdict"], len(review["findings"])) == ("no_verdict", 1)


@pytest.mark.parametrize(
    ("variable", "value", "models"),
    [
        ("REVIEWBOT_REVIEWERS__COORDINATOR__MODEL", "claude-opus-5-6", ["claude-opus-5-6"]),
        ("REVIEWBOT_REVIEWERS__FIRST_CHECK__ENABLED", "false", [STRONG]),
        ("REVIEWBOT_SMALL_MODEL", "claude-sonnet-5-5", [STRONG]),
        ("REVIEWBOT_REVIEWERS__COORDINATOR__ENABLED", "false", []),
    ],
)
def test_settings_that_leave_out_the_first_check(world, variable, value, models):
    world.set(**{variable: value})
    assert reviewed(world)[0] == models
