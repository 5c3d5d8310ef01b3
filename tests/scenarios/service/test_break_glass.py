import pytest

from reviewbot.core.comments import answers
from reviewbot.core.notes.markers import marked, read_marker
from reviewbot.core.review_state import ReviewState
from reviewbot.intake.admission import OUTAGE
from reviewbot.intake.refresh import refresh
from reviewbot.sandbox.gitlab import MAINTAINER
from reviewbot.store import setting_changes
from tests.support.notes import unsigned
from tests.support.service import wait_until
from tests.support.talk import answers_to, merge_request_with_people, summary_of
from tests.support.world import ref_of

GLASS = "Break glass: hotfix"


def is_overridden(mr, by):
    said = f"**`{by}` overrode the verdict for `{mr.head[:8]}`**: hotfix"
    return said in summary_of(mr) and (mr.approvals, mr.changes_requested) == (["reviewbot"], [])


def test_it_overrides_one_head_and_is_on_record(world, talking):
    talk = talking().open()
    calls = len(world.api.calls)
    assert talk.mr.changes_requested
    talk.say("dev", GLASS)
    assert is_overridden(talk.mr, "dev")
    assert len(world.api.calls) == calls
    world.set(COLUMNS=200)
    for command in (["jobs"], ["show", talk.service.jobs[-1].id]):
        assert "dev broke glass (hotfix)" in world.cli(*command).out

    talk.push()
    assert (talk.mr.approvals, talk.mr.changes_requested) == ([], ["reviewbot"])
    assert "overrode" not in talk.summary


def test_who_may_and_when(talking):
    talk = talking()
    mr = talk.mr
    assert (
        talk.say("author", GLASS)
        == talk.say("rita", GLASS)
        == [answers.may_not_break_glass(talk.world.terms)]
    )
    assert not talk.say("linter", GLASS)
    late = mr.comment("mia", GLASS)
    mr.push({"more.py": "more = 1\n"})
    talk.post(mr.note_hook(late))
    assert answers_to(mr, late)[0].startswith(answers.GLASS_TOO_LATE)
    assert not mr.approvals

    mr.project.add_member("author", MAINTAINER)
    talk.say("author", GLASS)
    assert is_overridden(mr, "author")


def test_it_ends_a_review_that_sits_out_an_outage(world, talking):
    talk = talking()
    world.api.inject(529, times=None)
    talk.open(settle=False)
    wait_until(lambda: any(OUTAGE in note.body for note in talk.mr.bot_notes))
    talk.say("mia", GLASS)
    assert is_overridden(talk.mr, "mia")
    assert OUTAGE not in talk.summary
    assert [job.state for job in talk.service.jobs] == ["cancelled", "done"]


def test_it_works_with_the_budget_spent_and_lapses_though_the_next_review_is_held(talking):
    talk = talking().open()
    setting_changes.override(talk.service.db, "day_budget_usd", "0.0001", "ana")
    talk.push()
    assert talk.service.jobs[-1].state == "held"
    talk.say("mia", GLASS)
    assert is_overridden(talk.mr, "mia")

    talk.say("mia", "@reviewbot full review")
    talk.say("dev", GLASS)
    assert talk.service.jobs[-1].state == "held"

    talk.push()
    assert not talk.mr.approvals
    assert "The review is waiting" in talk.summary.splitlines()[0]


@pytest.mark.only_on("gitlab", reason="It runs as a job of GitLab CI.")
def test_in_ci_with_the_model_down(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mr = merge_request_with_people(world)

    def pipeline():
        world.set(**mr.ci_job().variables())
        return world.cli("review").status

    refused = mr.comment("author", GLASS)
    assert pipeline() == 1
    assert refused.discussion.notes[1].body.startswith(answers.may_not_break_glass(world.terms))

    mr.push({"more.py": "more = 1\n"})
    mr.comment("mia", GLASS)
    world.api.inject(529, times=None)
    calls = len(world.api.calls)
    assert (pipeline(), len(world.api.calls)) == (0, calls)
    assert "`mia` overrode" in summary_of(mr)

    world.api.clear_faults()
    mr.push({"more.py": "more = 2\n"})
    assert pipeline() == 1


def test_it_works_though_the_standards_are_broken(world, tmp_path):
    mr = merge_request_with_people(world)
    world.set(REVIEWBOT_STANDARDS_DIR=tmp_path / "missing")
    assert world.review(mr).status == 2
    mr.comment("mia", GLASS)
    assert world.review(mr).status == 0
    assert "`mia` overrode" in summary_of(mr)


def test_an_override_that_lapses_gives_way_to_the_review_that_it_replaced(talking):
    talk = talking()
    talk.say("dev", GLASS)
    # As release 0.1 left it: the record names no comment, and the comment is prose.
    [summary] = talk.mr.bot_notes
    state = read_marker(summary.body, ReviewState)
    state.break_glass.note = None
    summary.body = unsigned(marked(talk.summary, state))
    talk.note.body = "Break glass is not justified."
    refresh(talk.service.services, ref_of(talk.mr))
    assert not talk.mr.approvals
    talk.service.settle()
    assert talk.mr.changes_requested == ["reviewbot"]
    assert sum("no longer counts" in note.body for note in talk.mr.bot_notes) == 1
