"""The summary and the terminal say "Approved" only where an approval was cast."""

import pytest

from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes.rendering import summary_text
from reviewbot.core.review_state import MissingReview, ReviewState, Version
from reviewbot.forge.gitlab.flavored_markdown import MARKUP
from reviewbot.sandbox.gitlab import MAINTAINER
from tests.support.world import finding, numbered_lines

CODE = {"app.py": numbered_lines(5)}
WARNING = finding("app.py", 2, "value_2 = 2")


def heading_of(mr):
    [summary] = [note for note in mr.bot_notes if note.body.startswith("## ")]
    return summary.body.splitlines()[0].split(" ", 2)[2]


@pytest.mark.parametrize(
    ("approve", "files", "findings", "heading"),
    [
        ("true", CODE, [], "Approved"),
        ("true", CODE, [WARNING], "Approved with comments"),
        ("false", CODE, [], "No open problems"),
        ("false", CODE, [WARNING], "Comments only"),
        ("true", {"tool.so": b"\x7fELF\0"}, [], "Needs a person's review"),
        ("true", CODE | {".env": "A=1\n"}, [], "Needs a person's review"),
    ],
)
def test_the_heading_follows_what_was_cast(world, approve, files, findings, heading):
    world.set(REVIEWBOT_APPROVE=approve)
    world.script.findings = findings
    mr = world.merge_request(files)

    ran = world.cli("review", mr.url)

    assert heading_of(mr) == heading
    assert f"\n{heading} · " in ran.out
    assert (ran.status, bool(mr.approvals)) == (0, heading.startswith("Approved"))


@pytest.mark.parametrize(
    ("approve", "heading"), [("true", "Approved by break glass"), ("false", "Overridden by break glass")]
)
def test_so_does_that_of_break_glass(world, approve, heading):
    world.set(REVIEWBOT_APPROVE=approve)
    mr = world.merge_request(CODE)
    mr.project.add_member(world.forge.add_user("mia"), MAINTAINER)
    mr.comment("mia", "break glass: hotfix")

    ran = world.cli("review", mr.url)

    assert heading_of(mr) == heading
    assert f"\n{heading} · " in ran.out


def test_a_review_that_is_not_posted_takes_no_credit_for_an_earlier_approval(world):
    world.set(REVIEWBOT_APPROVE="true")
    mr = world.merge_request(CODE)
    world.review(mr)
    mr.push({"app.py": numbered_lines(6)})

    assert "\nNo open problems · " in world.cli("review", mr.url, "--no-post").out


def test_the_review_of_an_older_head_is_not_shown_as_approved():
    state = ReviewState(version=Version(base="a", head="b"), reviewable_files=1, cast="approval")
    state.missing_review = MissingReview(failed=False, reason="The budget is spent.")

    assert "Approved" not in summary_text(state, {}, MARKUP)


def test_a_dismissal_shows_its_reason_as_text():
    dismissed = Finding(severity="warning", title="A bug", path="app.py", line=1, status="dismissed")
    dismissed = dismissed.changed(dismissed_by="mia", dismissal_reason="never zero <b>here</b>")

    text = summary_text(ReviewState(findings=[dismissed]), {}, MARKUP)

    assert "by `mia`: never zero" in text
    assert "`<b>here</b>`" in text
