import random

import pytest

from reviewbot.core.config.arms import arm_for
from reviewbot.insights.comparison import compare, conclusions
from reviewbot.store.experiments import ArmJob
from tests.support.world import finding, numbered_lines, ref_of, reviewing, role_of, submit

OPUS = "claude-opus-5-5"
BRIEF = "Look for [bold]off-by-one errors, and nothing else."


@pytest.fixture
def brief(tmp_path):
    path = tmp_path / "brief.md"
    path.write_text(BRIEF)
    return path


def begin(world, reviewer, settings):
    ran = world.cli("experiment", "start", "trial", "--reviewer", reviewer, "--arm", f"new:{settings}")
    assert ran.status == 0, ran.err


def in_arm(world, arm, lines=3):
    while True:
        mr = world.merge_request({"app.py": numbered_lines(lines, arm)})
        if arm_for("trial", ["control", "new"], ref_of(mr)) == arm:
            return mr


def requests_of(world, mr):
    before = len(reviewing(world.api))
    world.review(mr)
    return [call.request for call in reviewing(world.api)[before:] if not call.request.is_warm_up]


def arms_of(world):
    report = world.cli("experiment", "report", "trial", "--format", "json").json
    return {arm["name"]: arm for arm in report["arms"]}


def test_a_merge_request_keeps_its_arm_and_the_arm_reaches_the_requests(world, brief):
    begin(world, "generalist", f"model={OPUS},effort=max,prompt={brief}")
    new, control = in_arm(world, "new"), in_arm(world, "control")
    world.script.answers["other"] = submit(finding("app.py", 2, "new_2 = 2"))

    first = requests_of(world, new)[0]
    world.script.answers["other"] = submit()
    new.push({"app.py": numbered_lines(3, "new").replace("= 2", "= 20")})
    second = requests_of(world, new)[0]
    [usual] = requests_of(world, control)

    for request in (first, second):
        assert (request.model, request.effort) == (OPUS, "max")
        assert request.brief.startswith(BRIEF)
    assert role_of(usual) == "generalist"
    assert usual.model != OPUS
    assert usual.effort != "max"
    arms = arms_of(world)
    assert [(arm["merge_requests"], arm["jobs"]) for arm in arms.values()] == [(1, 1), (1, 2)]
    assert [measure["value"] for measure in arms["new"]["measures"][-2:]] == [0.5, 0.5]
    billed = sum(arm["measures"][0]["value"] * arm["jobs"] for arm in arms.values())
    assert billed == pytest.approx(world.api.bill)
    assert "Too little data: each arm needs 30" in world.cli("experiment", "report").out


def test_a_coordinators_arm_reaches_only_the_coordinator(world, brief):
    begin(world, "coordinator", f"model=claude-sonnet-5,effort=low,prompt={brief}")
    world.script.findings = [finding("app.py", 2, "new_2 = 2")]

    reviewer, coordinator = requests_of(world, in_arm(world, "new"))

    assert (coordinator.model, coordinator.effort) == ("claude-sonnet-5", "low")
    assert BRIEF in str(coordinator.body)
    assert BRIEF not in str(reviewer.body)
    assert arms_of(world)["new"]["jobs"] == 1


@pytest.mark.parametrize("role", ["coordinator", "first_check", "risk_router"])
def test_a_role_that_raises_no_findings_is_measured_by_the_jobs_findings_in_every_arm(world, role):
    begin(world, role, "model=claude-sonnet-5")
    world.script.findings = [finding("app.py", 2, "new_2 = 2")]
    for arm in ("control", "new"):
        world.review(in_arm(world, arm))

    assert [(arm["jobs"], arm["measures"][-2]["value"]) for arm in arms_of(world).values()] == [(1, 1)] * 2


def test_the_cache_write_of_an_arm_on_another_model_is_counted(world):
    world.script.wakes("security", "performance")
    begin(world, "security", "model=claude-sonnet-5-6")
    # The first reviews write the rules, which all later ones read.
    for arm in ("new", "control", "new", "control"):
        mr = in_arm(world, arm, 400)
        assert len(requests_of(world, mr)) > 2

    control, new = arms_of(world).values()
    assert new["first_call_write_tokens"] > 1.5 * control["first_call_write_tokens"]
    assert new["measures"][0]["value"] > control["measures"][0]["value"]


def test_promoting_sets_the_arm_for_everyone(world, brief):
    begin(world, "generalist", f"effort=max,prompt={brief}")
    assert "Did you mean" in world.cli("experiment", "promote", "trial", "neww").err

    assert world.cli("experiment", "promote", "trial", "new").status == 0

    [request] = requests_of(world, in_arm(world, "control"))
    assert request.effort == "max"
    assert request.brief.startswith(BRIEF)
    for command in ("show", "history"):
        out = world.cli("config", command).out
        assert f"a prompt of {len(BRIEF)} characters" in out
        assert BRIEF not in out
    assert "promoted new" in world.cli("experiment", "report").out
    assert "promoted already" in world.cli("experiment", "promote", "trial", "control").err


def test_config_set_reads_a_prompt_from_a_file(world, brief):
    world.cli("config", "set", "prompts.security", brief)
    assert world.cli("config", "show", "--format", "json").json["prompts.security"]["value"] == BRIEF


@pytest.mark.parametrize(
    "command", [("experiment", "stop", "trial"), ("config", "set", f"models.{OPUS}.enabled", "false")]
)
def test_an_arm_is_not_used_once_it_is_stopped_or_its_model_is_off(world, command):
    begin(world, "generalist", f"model={OPUS}")
    assert world.cli(*command).status == 0

    [request] = requests_of(world, in_arm(world, "new"))

    assert request.model == "claude-sonnet-5-5"
    assert arms_of(world)["new"]["jobs"] == 0


def test_a_wrong_start_says_what_to_mend(world):
    for options, complaint in {
        "--reviewer securty --arm a:effort=low": "security",
        "--reviewer security --arm a:effort=huge": "effort",
        "--reviewer security --arm a:effort=low,effort=high": "twice",
        "--reviewer security --arm a:prompt=missing.md": "cannot be read",
        "--reviewer security --arm control:effort=low": "is taken",
        "--shadow model=x": "--project",
        "--project acme --shadow day_budget_usd=1": "cannot set",
        "--project acme --shadow model=x --shadow model.a.b=c": "model",
    }.items():
        ran = world.cli("experiment", "start", "trial", *options.split())
        assert (ran.status, complaint in ran.err) == (2, True), ran.err
    assert "No experiments" in world.cli("experiment", "report").out


def simulate(chance, merge_requests, dearer=1.0):
    """The pushes to a merge request share its size and its sloppiness, and so are far from independent."""
    trials = []
    for iid in range(2 * merge_requests):
        arm, factor = ("new", dearer) if iid % 2 else ("control", 1.0)
        size, sloppy = chance.lognormvariate(0, 0.8), chance.betavariate(0.5, 1)
        for _ in range(1 + int(chance.expovariate(0.4))):
            serious = sum(chance.random() < sloppy for _ in range(2))
            acted_on = sum(chance.random() < 0.5 for _ in range(serious))
            cost, seconds = 0.2 * factor * size * chance.uniform(0.8, 1.2), 60 * size**0.5 + chance.random()
            verdict = "minor_issues" if serious else "approved"
            trials.append(ArmJob(arm, "acme/shop", iid, verdict, cost, False, seconds, 0, serious, acted_on))
    return conclusions(compare({"control": {}, "new": {}}, trials))[0]


def test_a_known_difference_is_found():
    chance = random.Random(1)
    assert sum("lower cost" in simulate(chance, 200, dearer=0.5) for _ in range(20)) >= 19


def test_identical_arms_are_seldom_called_different():
    chance = random.Random(2)
    said = [simulate(chance, 40) for _ in range(1_000)]
    assert not any("Too little" in each for each in said)
    assert sum("differs" in each for each in said) <= 50
