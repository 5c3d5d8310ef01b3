"""A review goes up as drafts that are published together, so that it sends one notification."""

import pytest

from reviewbot.sandbox.gitlab import note_rules
from reviewbot.sandbox.gitlab.notes import Draft
from tests.scenarios.reviews.test_posting import BUGS, assert_posted_once, summary
from tests.support.world import finding, numbered_lines

DRAFT, PUBLISH = ("POST", "/draft_notes$"), ("POST", "/bulk_publish$")
ONE_REVIEW = [("reviewbot", "review")]


@pytest.fixture
def mr(world):
    world.script.findings = BUGS
    return world.merge_request({"app.py": numbered_lines(5)})


def own_draft(world, mr):
    """What a person who runs reviewbot with their own token has written and not yet sent."""
    mr.drafts.append(Draft(world.gitlab.site.next_id(), world.gitlab.bot, "Unsure.", None, None, False))


@pytest.mark.parametrize("mode", ["premium", "free", "old"])
def test_a_first_review_sends_one_notification_and_only_its_findings_stay_open(world, mr, mode):
    world.gitlab.site.mode = mode
    world.review(mr)
    assert_posted_once(world, mr)
    assert (mr.notifications, mr.unresolved, mr.drafts) == (ONE_REVIEW, mr.threads, [])


def test_a_clean_review_is_one_plain_comment(world, mr):
    world.script.findings = []
    world.review(mr)
    assert (mr.notifications, mr.unresolved) == ([("reviewbot", "comment")], [])


def test_fixes_and_new_findings_go_out_together(world, mr):
    world.script.findings = [bug | {"severity": "warning"} for bug in BUGS]
    world.script.fixed = [each["key"] for each in world.review(mr).json["findings"]]
    mr.resolve("author", mr.threads[0])
    mr.push({"app.py": numbered_lines(5, "other")})
    world.script.findings = [finding("app.py", 5, "other_5 = 5", title="Third")]
    world.review(mr)
    assert [thread.resolved for thread in mr.threads] == [True, True, False]
    assert all("Fixed" in thread.notes[-1].body for thread in mr.threads[:2])
    assert mr.notifications == ONE_REVIEW * 2


@pytest.mark.parametrize(("status", "after"), [(429, False), (500, False), (500, True)])
@pytest.mark.parametrize("route", [DRAFT, PUBLISH, ("GET", "/draft_notes$"), ("PUT", r"/discussions/\w+$")])
def test_a_fault_repeats_nothing_and_loses_nothing(world, mr, route, status, after):
    world.gitlab.inject(*route, status, times=6 if status == 429 else 2, after=after)
    assert world.review(mr).status == 1
    assert_posted_once(world, mr)
    assert (mr.notifications, mr.unresolved, mr.drafts) == (ONE_REVIEW, mr.threads, [])


@pytest.mark.parametrize(("status", "after"), [(404, False), (500, False), (500, True)])
@pytest.mark.parametrize("route", [DRAFT, PUBLISH])
def test_a_lasting_fault_in_drafts_loses_no_thread_and_leaves_no_draft(world, mr, route, status, after):
    world.gitlab.inject(*route, status, times=None, after=after)
    assert world.review(mr).status == 1
    assert_posted_once(world, mr)
    assert not mr.drafts


def test_a_draft_that_vanishes_on_a_bad_line_is_whole_in_the_summary(world, mr, monkeypatch):
    line_code = note_rules.line_code
    monkeypatch.setattr(
        note_rules, "line_code", lambda mr, at: None if at["new_line"] == 1 else line_code(mr, at)
    )
    assert world.review(mr).status == 1
    assert (len(mr.threads), mr.notifications) == (1, ONE_REVIEW)
    assert BUGS[0]["explanation"] in summary(mr)


def test_drafts_that_another_job_deleted_are_not_lost(world, mr):
    world.gitlab.before(*PUBLISH, lambda: mr.drafts.clear())
    world.review(mr)
    assert_posted_once(world, mr)


@pytest.mark.parametrize("still_running", [False, True])
def test_publishing_that_breaks_off_doubles_no_thread(world, mr, still_running):
    def publish_the_first():
        first, second = mr.drafts[:2]
        note_rules.publish(mr, first)
        if still_running:
            world.gitlab.before(*PUBLISH, lambda: note_rules.publish(mr, second))

    world.gitlab.before(*PUBLISH, publish_the_first)
    world.gitlab.inject(*PUBLISH, 504)
    world.review(mr)
    assert_posted_once(world, mr)


@pytest.mark.parametrize("findings", [[], BUGS])
def test_the_drafts_of_a_dead_job_are_never_published(world, mr, findings):
    world.script.findings = [finding("app.py", 5, "value_5 = 5", title="Stale")]
    for route in (PUBLISH, ("DELETE", "/draft_notes/"), ("POST", "/(discussions|notes)$")):
        world.gitlab.inject(*route, 403, times=None)
    assert world.review(mr).status > 1
    assert mr.drafts
    world.gitlab.clear_faults()
    mr.push({"app.py": numbered_lines(4)})
    world.script.findings = findings
    world.review(mr)
    assert (len(mr.threads), mr.drafts) == (len(findings), [])
    assert not any("Stale" in note.body for note in mr.notes)


@pytest.mark.parametrize("meanwhile", [False, True])
def test_a_persons_own_drafts_are_neither_published_nor_deleted(world, mr, meanwhile):
    if meanwhile:
        world.gitlab.before(*DRAFT, lambda: own_draft(world, mr))
    else:
        own_draft(world, mr)
    world.review(mr)
    assert_posted_once(world, mr)
    assert [draft.text for draft in mr.drafts] == ["Unsure."]


def test_a_summary_that_a_dead_job_left_open_is_resolved_by_the_next(world, mr):
    world.gitlab.inject("PUT", r"/discussions/\w+$", 500, times=None)
    world.review(mr)
    assert mr.unresolved != mr.threads
    world.gitlab.clear_faults()
    world.review(mr)
    assert mr.unresolved == mr.threads


def test_a_thread_that_a_person_opened_under_the_summary_stays_open(world, mr):
    world.script.findings = []
    world.review(mr)
    thread = mr.comment("author", "Wait for me.", mr.bot_notes[0].discussion).discussion
    world.review(mr, "--full")
    assert mr.unresolved == [thread]
