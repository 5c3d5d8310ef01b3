"""What differs between GitLab's tiers and versions, and what a review can do without."""

import pytest

from reviewbot.core.notes.markers import read_marker
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.gitlab.api_models import MergeRequest
from reviewbot.sandbox.gitlab import note_rules
from reviewbot.sandbox.gitlab.api import entities
from tests.scenarios.reviews.test_posting import BUGS, assert_posted_once, summary
from tests.support.world import numbered_lines


@pytest.fixture
def mr(world):
    world.set(REVIEWBOT_APPROVE="true")
    world.script.findings = BUGS
    return world.merge_request({"app.py": numbered_lines(5)})


@pytest.mark.parametrize(
    ("mode", "cast", "blocks"),
    [("premium", "change_request", True), ("free", "change_request", False), ("old", None, False)],
)
def test_changes_are_requested_once_and_the_summary_says_if_that_does_not_block(
    world, mr, mode, cast, blocks
):
    world.gitlab.site.mode = mode
    assert [world.review(mr).status, world.review(mr, "--full").status] == [1, 1]
    assert summary(mr).count("does not block the merge") == (not blocks)
    assert read_marker(summary(mr), ReviewState).cast == cast
    assert [note.body for note in mr.all_notes].count("requested changes") == bool(cast)


@pytest.mark.parametrize("mode", ["premium", "free", "old"])
def test_a_request_for_changes_goes_with_its_finding(world, mr, mode):
    world.gitlab.site.mode = mode
    world.script.fixed = [world.review(mr).json["findings"][0]["key"]]
    world.set(REVIEWBOT_APPROVE=None)
    mr.push({"app.py": numbered_lines(5).replace("value_1 = 1", "value_1 = 0")})
    world.script.findings, world.script.ruling = [], "fixed"
    assert world.review(mr).status == 0
    assert not mr.changes_requested
    assert "does not block" not in summary(mr)


def test_no_summary_claims_an_approval_before_it_stands(world, mr):
    world.script.findings = []
    world.gitlab.inject("POST", "/approve$", 500, times=None)
    world.review(mr)
    assert (mr.approvals, read_marker(summary(mr), ReviewState).cast) == ([], None)
    world.gitlab.clear_faults()
    world.review(mr)
    assert (mr.approvals, read_marker(summary(mr), ReviewState).cast) == (["reviewbot"], "approval")


@pytest.mark.parametrize("status", [403, 404, 500])
def test_votes_that_cannot_be_counted_keep_their_last_count(world, mr, status):
    world.review(mr)
    mr.award("author", "thumbsdown", mr.threads[0].notes[0])
    world.review(mr)
    world.gitlab.inject("GET", "/award_emoji$", status, times=None)
    assert world.review(mr, "--full").status == 1
    assert [each.thumbs_down for each in read_marker(summary(mr), ReviewState).findings] == [1, 0]


def test_a_refusal_that_cannot_be_posted_spares_the_review(world, mr):
    mr.comment(world.gitlab.add_user("guest"), "break glass")
    world.gitlab.inject("POST", r"/discussions/\w+/notes$", 500, times=None)
    assert world.review(mr).status == 1
    assert_posted_once(world, mr)


def test_a_summary_that_is_deleted_at_the_last_moment_is_written_again(world, mr):
    world.review(mr)
    world.gitlab.before("PUT", r"/notes/\d+$", lambda: note_rules.delete_note(mr, mr.bot_notes[-1]))
    assert world.review(mr, "--full").status == 1
    assert_posted_once(world, mr)


@pytest.mark.parametrize("missing", ["draft", "work_in_progress"])
def test_either_field_tells_a_draft(mr, missing):
    for title, expected in (("Draft: A change", True), ("A change", False)):
        mr.title = title
        answer = entities.merge_request(mr)
        del answer[missing]
        assert MergeRequest.model_validate(answer).is_draft == expected
