import pytest

from tests.support.story import BUG, CLEAN, Story, bug, code
from tests.support.world import rule, submit

FIX = code("total = price / max(count, 1)")
ELSEWHERE = {"other.py": "other = 1\n"}


@pytest.fixture
def story(world, tmp_path):
    return Story(world, tmp_path)


def places(ran):
    return [(item["path"], item["line"]) for item in ran.json["findings"]]


def die_before_the_summary(story, *findings, **details):
    story.world.fail(("begin batch", "post summary", "edit summary"), 403, times=None)
    assert story.review(*findings, **details).status > 1
    story.world.forge.clear_faults()


@pytest.mark.parametrize("line", [BUG, "total = net_price / count"], ids=["untouched", "edited"])
def test_a_finding_that_is_ruled_a_rewording_keeps_its_thread(story, line):
    story.coordinator_joins(story.begin())
    ran = story.review(bug(title="Count may be 0", quote=line, line=46), push="import os\n" + code(line))
    assert places(ran) == [("app.py", 46)]
    assert not story.replies
    assert "0 new, 0 fixed, 1 still open" in story.summary


@pytest.mark.parametrize(
    ("push", "place"),
    [
        (code(at=10), ("app.py", 10)),
        ({"app.py": CLEAN, "sums.py": f"import os\n{BUG}\n"}, ("sums.py", 2)),
        (FIX, ("app.py", 45)),
        (CLEAN + "more = 1\n", ("app.py", 45)),
    ],
    ids=["moved", "moved to another file", "edited", "vanished"],
)
def test_changed_code_calls_for_a_check_and_silence_is_no_fix(story, push, place):
    story.begin("critical")
    seen = []
    story.world.script.answers["generalist"] = lambda request: seen.append(request.text) or submit()
    ran = story.review(push=push)
    assert (ran.status, places(ran)) == (1, [place])
    assert "so check it" in seen[0]
    assert not story.thread.resolved


def test_a_new_bug_in_the_fix_gets_its_own_thread(story):
    key = story.begin()
    story.review(
        bug(title="Rounds down", quote="total = price // n"), push=code("total = price // n"), fixed=[key]
    )
    assert [thread.resolved for thread in story.mr.threads] == [True, False]


def test_a_fix_is_answered_and_a_relapse_reopens_the_thread(story):
    key = story.begin()
    assert story.review(push=FIX, fixed=[key]).json["verdict"] == "approved"
    assert story.thread.resolved
    assert "0 new, 1 fixed, 0 still open" in story.summary
    story.review(bug(), push=code())
    assert "**Back:**" in story.summary
    assert places(story.review(push=ELSEWHERE)) == [("app.py", 45)]
    assert not story.thread.resolved
    assert [("Fixed" in text, "is back" in text) for text in story.replies] == [(True, False), (False, True)]


def test_a_guard_that_a_push_took_back_is_raised_once(story):
    guard = "assert count > 0"
    story.review(push=code(f"{guard}\n{BUG}"))
    ran = story.review(bug(title="The guard is gone", quote=guard), push=code())
    story.coordinator_joins(ran.json["findings"][0]["key"])
    ran = story.review(bug(title="Nothing checks count", quote=guard), push=ELSEWHERE)
    assert [item["title"] for item in ran.json["findings"]] == ["The guard is gone"]
    story.review(push=code(f"{guard}\n{BUG}"), fixed=[ran.json["findings"][0]["key"]])
    assert story.thread.resolved


@pytest.mark.parametrize(("severity", "kept"), [("suggestion", []), ("warning", [("app.py", 45)])])
def test_no_new_suggestion_on_reviewed_code_but_a_lowered_warning(story, severity, kept):
    story.review()
    story.world.script.answers["coordinator"] = rule(
        {"finding": 1, "ruling": "keep", "severity": "suggestion"}
    )
    ran = story.review(
        bug(severity), bug("suggestion", quote="more = 1", line=92), push=code() + "more = 1\n"
    )
    assert places(ran) == [*kept, ("app.py", 92)]


def test_a_thread_outlives_a_job_that_died_before_the_summary(story):
    die_before_the_summary(story, bug("critical"))
    ran = story.review(push="import os\n" + code())
    assert (ran.status, places(ran)) == (1, [("app.py", 46)])
    assert story.world.link_to(story.thread) in story.summary


def test_a_fix_outlives_a_job_that_died_before_the_summary(story):
    key = story.begin()
    story.world.fail("resolve", 403)
    die_before_the_summary(story, push=FIX, fixed=[key])
    assert not places(story.review())
    assert story.thread.resolved
    assert len(story.replies) == 1
    assert "1 fixed" in story.summary


def test_a_dead_jobs_fix_does_not_cover_a_push_that_undid_it(story):
    key = story.begin("critical")
    story.world.script.ruling = "fixed"
    die_before_the_summary(story, push=FIX, fixed=[key])
    assert story.thread.resolved
    assert story.review(push=code()).status == 1
    assert not story.thread.resolved


@pytest.mark.parametrize("route", ["reply", "resolve"])
def test_a_write_that_failed_after_it_was_saved_is_not_repeated(story, route):
    key = story.begin()
    story.world.fail(route, 502, after=True)
    assert story.review(push=FIX, fixed=[key]).status == 0
    assert (story.thread.resolved, len(story.replies)) == (True, 1)


@pytest.mark.parametrize(("route", "status"), [("reply", 500), ("reply", 404), ("resolve", 500)])
def test_a_failing_thread_spares_the_summary_and_is_mended_later(story, route, status):
    key = story.begin()
    story.world.fail(route, status, times=None)
    assert story.review(push=FIX, fixed=[key]).status == 0
    assert "1 fixed" in story.summary
    story.world.forge.clear_faults()
    story.review()
    assert (story.thread.resolved, len(story.replies)) == (True, 1)


def test_the_bots_own_resolution_never_dismisses_a_relapse(story):
    story.review(push=FIX, fixed=[story.begin()])
    story.world.fail("resolve", 403)
    assert story.review(bug("critical"), push=code()).status == 1
    assert story.review().status == 1
    assert not story.thread.resolved


def test_a_stale_approval_goes_before_any_model_call(story):
    story.world.set(REVIEWBOT_APPROVE="true")
    story.review()
    assert story.mr.approvals
    seen = []
    story.world.script.answers["generalist"] = lambda _: seen.append(list(story.mr.approvals)) or submit()
    story.review(push=ELSEWHERE)
    assert seen == [[]]
    assert story.mr.approval_log[-1] == ("approve", story.mr.head)


def test_the_change_request_stands_until_the_coordinator_confirms_the_fix(story):
    story.world.set(REVIEWBOT_APPROVE="true")
    key = story.begin("critical")
    assert story.review(push=FIX, fixed=[key]).status == 1
    assert story.mr.changes_requested
    assert not story.thread.resolved
    story.world.set(REVIEWBOT_APPROVE=None)
    story.world.script.ruling = "fixed"
    assert story.review(push=ELSEWHERE, fixed=[key]).status == 0
    assert not story.mr.changes_requested
    assert story.thread.resolved


def test_peoples_own_threads_labels_and_description_are_left_alone(story):
    key, mr = story.begin(), story.mr
    mr.labels, mr.description = ["bug"], "Mine."
    if story.world.forge.kind == "github":  # Only a comment on the diff starts a thread.
        theirs = mr.comment_on_line(mr.author, story.thread.body, "app.py", 45).discussion
    else:
        theirs = mr.comment(mr.author, story.thread.body).discussion
    mr.comment(mr.author, "A copy, marker and all.", theirs)
    story.review(push=FIX, fixed=[key])
    assert mr.threads[0].resolved
    assert (len(theirs.notes), theirs.resolved, mr.labels, mr.description) == (2, False, ["bug"], "Mine.")


@pytest.mark.parametrize(
    ("push", "expected"),
    [
        (FIX, (True, False)),
        (code().replace("value_10 = 10", "value_10 = 0"), (False, True)),
        (code().replace("value_80 = 80", "value_80 = 0"), (False, True)),
        (code().replace("value_25 = 25", "value_25 = 0"), (False, False)),
    ],
    ids=["its lines", "35 above", "36 below", "20 above"],
)
def test_each_push_records_whether_a_finding_was_acted_on(story, push, expected):
    key = story.begin()
    job = story.review(push=push).json["id"]
    (seen,) = story.world.cli("show", job, "--format", "json").json["observations"]
    assert (seen["key"], seen["lines_changed"], seen["control_changed"]) == (key, *expected)
