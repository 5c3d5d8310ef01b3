"""A finding is its own until it is fixed or dismissed, whatever else stands on its lines."""

import pytest

from reviewbot.sandbox.gitlab.site import MAINTAINER
from tests.support.story import BUG, CLEAN, Story, bug, code
from tests.support.world import role_of, rule, submit

SAFE, INJECTION = "db.execute(QUERY, [id])", "db.execute(QUERY % id)"
FIX = code("total = price / max(count, 1)")
GUARDED = code(f"assert count > 0\n\n\n{BUG}", at=42)


@pytest.fixture
def story(world, tmp_path):
    world.set(REVIEWBOT_APPROVE="true")
    return Story(world, tmp_path)


def titles(ran):
    return sorted(item["title"] for item in ran.json["findings"])


def texts(story, role):
    return [call.request.text for call in story.world.api.calls if role_of(call.request) == role]


def dismiss(story):
    story.mr.resolve(story.member("mia", MAINTAINER), story.thread)


@pytest.mark.parametrize("options", [(), ("--full",)])
def test_a_dismissal_does_not_cover_another_bug_on_the_edited_line(story, options):
    story.review(bug("critical", "db may be None", SAFE), push=code(SAFE))
    dismiss(story)
    ran = story.review(bug("critical", "SQL injection", INJECTION), push=code(INJECTION), options=options)

    assert (ran.status, titles(ran), story.mr.approvals) == (1, ["SQL injection"], [])
    assert len(story.mr.threads) == 2
    assert "dismissed by a person" in texts(story, "coordinator")[-1]


def test_a_withdrawn_finding_does_not_cover_another_bug_on_its_line(story):
    answers = story.world.script.answers
    answers["coordinator"] = submit()
    story.review(bug("critical", "db may be None", SAFE), push=code(SAFE))
    answers["coordinator"] = rule({"finding": 1, "ruling": "drop"})
    assert story.review().status == 0
    del answers["coordinator"]

    ran = story.review(bug("critical", "SQL injection", INJECTION), push=code(INJECTION))
    assert (ran.status, titles(ran)) == (1, ["SQL injection"])


def test_a_dismissed_long_quote_does_not_cover_the_lines_inside_it(story):
    story.review(bug(quote="\n".join(code().splitlines()[29:60]), line=30))
    dismiss(story)
    inside = [bug(title=f"Bug {n}", quote=f"value_{n} = {n}", line=n) for n in (35, 40)]
    assert story.review(*inside, options=["--full"]).json["verdict"] == "minor_issues"


def test_fixing_a_critical_leaves_the_warning_on_its_line_open(story):
    story.begin()
    ran = story.review(bug("critical", "Leaks the price"), options=["--full"])
    [critical] = [item["key"] for item in ran.json["findings"] if item["severity"] == "critical"]
    story.world.script.ruling = "fixed"
    assert titles(story.review(push=code("total = cost / count"), fixed=[critical])) == ["Divides by zero"]


def test_a_finding_that_is_ruled_to_be_there_still_is_not_fixed(story):
    key = story.begin()
    story.coordinator_joins(key)
    again = bug(title="Count may be 0", quote="total = cost / count")
    assert titles(story.review(again, push=code("total = cost / count"), fixed=[key])) == ["Divides by zero"]


def test_a_relapse_in_other_words_reopens_the_thread_if_the_coordinator_says_so(story):
    key = story.begin()
    story.review(push=FIX, fixed=[key])
    story.coordinator_joins(key)
    story.review(bug(title="Count may be 0", quote="total = cost / count"), push=code("total = cost / count"))

    assert "Fixed earlier" in texts(story, "generalist")[-1]
    assert not story.thread.resolved
    assert "is back" in story.replies[-1]


@pytest.mark.parametrize(
    "fix", [FIX, GUARDED, {"checks.py": "assert count > 0\n"}], ids=["edit", "guard", "another file"]
)
def test_forcing_the_blocked_commit_back_opens_its_critical_again(story, fix):
    key, blocked = story.begin("critical"), story.mr.head
    story.world.script.ruling = "fixed"
    assert story.review(push=fix, fixed=[key]).status == 0
    assert story.review(push={"other.py": "other = 1\n"}).status == 0
    story.world.project.set_branch("feature", blocked)

    assert (story.review().status, story.mr.approvals) == (1, [])
    assert f"### {key}: critical" in texts(story, "generalist")[-1]
    assert "Divides by zero, explained." in texts(story, "generalist")[-1]
    assert not story.thread.resolved
    assert story.review().status == 1


@pytest.mark.parametrize(
    ("fix", "back"),
    [
        (FIX, code() + "more = 1\n"),
        (GUARDED, {"app.py": code(), "more.py": "more = 1\n"}),
        (CLEAN + "x = 1\n", code(at=7)),
    ],
    ids=["its line", "its file", "elsewhere in its file"],
)
def test_a_revert_among_other_edits_opens_it_again(story, fix, back):
    key = story.begin("critical")
    story.world.script.ruling = "fixed"
    story.review(push=fix, fixed=[key])
    assert story.review(push=back).status == 1


def test_a_fix_that_kept_the_quoted_line_holds_through_later_edits(story):
    key = story.begin("critical")
    story.world.script.ruling = "fixed"
    story.review(push=GUARDED, fixed=[key])
    assert story.review(push=GUARDED + "more = 1\n").status == 0


def test_the_overview_follows_the_latest_push(story):
    story.review()
    story.world.script.answers["generalist"] = submit(summary="Adds a total and a tax.")
    story.review(push=code() + "tax = 1\n")

    assert "> Changes a few values." in texts(story, "generalist")[-1]
    assert "Adds a total and a tax." in story.summary
    story.review()
    assert "Adds a total and a tax." in story.summary


def with_a_copy(line):
    lines = code(line).splitlines()
    return "\n".join([*lines[:79], BUG, *lines[79:]]) + "\n"


def test_a_dismissal_does_not_cover_a_copy_of_the_code(story):
    story.begin("critical")
    dismiss(story)
    story.review(push=code(f"{BUG}  # checked"))
    assert story.review(bug("critical", line=80), push=with_a_copy(f"{BUG}  # checked")).status == 1


def test_a_bug_that_comes_back_in_two_places_is_two_findings(story):
    story.review(push=FIX, fixed=[story.begin()])
    ran = story.review(bug(), bug(line=80), push=with_a_copy(BUG))
    assert [item["line"] for item in ran.json["findings"]] == [45, 80]


def test_another_bot_dismisses_nothing_by_resolving(story):
    story.begin("critical")
    story.mr.project.add_member(story.world.forge.add_user("linter", bot=True), MAINTAINER)
    story.mr.resolve("linter", story.thread)
    assert story.review().status == 1


@pytest.mark.either_forge
def test_a_critical_is_not_fixed_by_the_code_in_which_it_was_raised(story):
    key = story.begin("critical")
    story.world.script.ruling = "fixed"
    assert story.review(fixed=[key], options=["--full"]).status == 1


@pytest.mark.either_forge
def test_with_the_coordinator_off_a_reviewer_closes_a_fixed_critical(story):
    story.world.turn_off("coordinator")
    assert story.review(push=FIX, fixed=[story.begin("critical")]).status == 0


@pytest.mark.either_forge
def test_a_withdrawn_critical_is_raised_again_once_the_code_has_changed(story):
    answers = story.world.script.answers
    answers["coordinator"] = submit()
    story.review(bug("critical"), push={"guard.py": "assert count\n"})
    answers["coordinator"] = rule({"finding": 1, "ruling": "drop"})
    story.review()
    del answers["coordinator"]

    assert story.review(bug("critical"), options=["--full"]).status == 0
    assert story.review(bug("critical"), push={"guard.py": "pass\n"}).status == 1
