import pytest

from reviewbot.sandbox.messages import Reply
from tests.support.world import finding, numbered_lines, role_of, rule, submit


def at(line, severity="warning", title=None, **more):
    return finding("app.py", line, f"value_{line} = {line}", severity, title or f"Bug {line}", **more)


def ruling(number, word="keep", **more):
    return {"finding": number, "ruling": word, **more}


def reviewed(world, findings, answer=None, lines=9):
    mr = world.merge_request({"app.py": numbered_lines(lines)})
    world.script.findings = findings
    if answer:
        world.script.answers["coordinator"] = answer
    return mr, world.review(mr).json


def same_as(number, other):
    return ruling(number, "duplicate", duplicate_of=other)


@pytest.mark.parametrize(
    ("rulings", "left"),
    [
        ([ruling(1, "drop"), ruling(2), ruling(3, severity="suggestion")], {2: "warning", 3: "suggestion"}),
        ([ruling(1, severity="warning"), same_as(2, 1), same_as(3, 2)], {1: "warning"}),
        ([ruling(1, "drop"), same_as(2, 1), ruling(3, severity="critical")], {2: "warning", 3: "critical"}),
        ([same_as(1, 2), ruling(3, "drop")], {1: "critical", 2: "warning"}),
        ([same_as(1, 1), same_as(2, 3), same_as(3, 2)], {1: "critical", 2: "warning", 3: "warning"}),
        (
            [ruling(1), ruling(1, "drop"), ruling(2, "fixed"), ruling(0, "drop"), ruling(9, "drop")],
            {1: "critical", 2: "warning", 3: "warning"},
        ),
    ],
    ids=["drop", "chain", "twin dropped", "twin milder", "circle", "nonsense"],
)
def test_rulings_decide_what_is_posted(world, rulings, left):
    mr, review = reviewed(world, [at(1, "critical"), at(2), at(3)], rule(*rulings))

    assert {item["line"]: item["severity"] for item in review["findings"]} == left
    threads = {thread.position["new_line"] for thread in mr.threads}
    assert threads == {line for line, severity in left.items() if severity != "suggestion"}


def test_a_failed_coordinator_loses_no_finding_and_gives_no_approval(world):
    world.set(REVIEWBOT_APPROVE="true")
    mr, review = reviewed(world, [at(1)], Reply(text="They all look fine."))

    assert (review["verdict"], len(mr.threads), mr.approvals) == ("no_verdict", 1, [])
    assert "The coordinator" in mr.bot_notes[-1].body


def test_a_bad_fix_goes_and_its_finding_stays(world):
    mr, _ = reviewed(world, [at(1, suggestion="value_1 = oops")], rule(ruling(1, bad_fix=True)))
    assert "Bug 1" in mr.threads[0].body
    assert "oops" not in mr.threads[0].body


def test_suggestions_are_capped_and_need_no_coordinator(world):
    invented = finding("app.py", 9, "nowhere()", "suggestion")
    mr, review = reviewed(world, [invented, *(at(line, "suggestion") for line in (1, 1, 2, 3, 4))])

    assert [item["line"] for item in review["findings"]] == [1, 2, 3]
    assert not mr.threads
    assert "coordinator" not in [role_of(call.request) for call in world.api.calls]


def test_an_invented_quote_that_is_ruled_a_suggestion_is_dropped(world):
    _, review = reviewed(world, [finding("app.py", 1, "nowhere()")], rule(ruling(1, severity="suggestion")))
    assert review["findings"] == []


def test_two_bugs_on_one_line_are_two_warnings(world):
    mr, review = reviewed(world, [at(1, title="Overflows"), at(1, title="Leaks")])
    assert (review["verdict"], len(mr.threads)) == ("minor_issues", 2)


def test_two_reviewers_warnings_on_one_line_both_count(world):
    world.script.wakes("security")
    world.set(REVIEWBOT_APPROVE="true")
    world.script.answers["security"] = submit(at(1, title="Leaks"))
    mr, review = reviewed(world, [at(1, title="Overflows")], lines=150)

    assert (review["verdict"], len(mr.threads), mr.approvals) == ("minor_issues", 2, [])
    assert "On the same lines, with the same cause or another: finding 2." in coordinators_text(world)


def test_an_exact_repeat_needs_no_ruling(world):
    world.script.wakes("security")
    world.script.answers["security"] = submit(at(1))
    mr, _ = reviewed(world, [at(1)], lines=150)

    assert len(mr.threads) == 1
    assert "## Finding 2" not in coordinators_text(world)


def test_one_title_with_two_explanations_is_two_findings(world):
    _, review = reviewed(world, [at(1), at(1, explanation="Another cause.")])
    assert review["verdict"] == "minor_issues"


def test_the_coordinator_sees_the_guidance_that_a_finding_rests_on(world):
    config = """instructions = "Money is in cents."
    [extra_reviewers.naming]
    prompt = "naming.md"
    paths = ["*.py"]
    """
    rules = {
        ".reviewbot.toml": config,
        "shop/REVIEW.md": "Values come from settings.\n",
        "naming.md": "No numbers in names.\n",
    }
    world.script.answers["other"] = submit(finding("shop/app.py", 1, "value_1 = 1"))
    world.review(world.merge_request({"shop/app.py": numbered_lines(3)}, rules))

    for words in ("Money is in cents.", "Values come from settings.", "No numbers in names."):
        assert words in coordinators_text(world)


def coordinators_text(world):
    [request] = [call.request for call in world.api.calls if role_of(call.request) == "coordinator"]
    return request.text
