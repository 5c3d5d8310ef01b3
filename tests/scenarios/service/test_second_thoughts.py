"""An approval goes when what it rested on is taken back."""

from reviewbot.core.notes.markers import marked, read_marker
from reviewbot.core.review_state import ReviewState
from reviewbot.intake.refresh import refresh
from reviewbot.intake.sweep import sweep
from reviewbot.jobs.review import review_job
from tests.scenarios.service.test_disputes import dispute
from tests.support.notes import unsigned
from tests.support.talk import BUG
from tests.support.world import ref_of


def refreshed(talk):
    refresh(talk.service.services, ref_of(talk.mr))
    talk.service.wake()
    talk.service.settle()


def dismissed_by_resolving(talk):
    talk.mr.resolve("dev", talk.mr.threads[0])
    refreshed(talk)
    assert talk.mr.approvals
    return talk


def pushed(talk, text):
    talk.mr.push({"app.py": text})
    talk.post(talk.mr.hook("update"))


def test_editing_a_dismissal_away(talking):
    talk = talking().open()
    talk.say("dev", "@reviewbot dismiss never zero", talk.mr.threads[0])
    assert talk.mr.approvals
    talk.mr.edit(talk.note, "I was wrong, it is real.")
    talk.post(talk.mr.note_hook(talk.note, "update"))
    assert not talk.mr.approvals


def test_reopening_a_thread_with_a_comment(talking):
    talk = dismissed_by_resolving(talking().open())
    talk.mr.resolve("mia", talk.mr.threads[0], False)
    talk.responder_says("nothing")
    talk.say("mia", "Reopening: this is real.", talk.mr.threads[0])
    assert not talk.mr.approvals


def test_the_sweep_finds_a_thread_that_was_reopened_in_silence(talking):
    talk = dismissed_by_resolving(talking().open())
    talk.mr.resolve("mia", talk.mr.threads[0], False)
    sweep(talk.service.services, 0)
    talk.service.settle()
    assert not talk.mr.approvals


def test_reopening_a_thread_while_a_review_is_held(talking):
    talk = dismissed_by_resolving(talking(REVIEWBOT_DAY_BUDGET_USD="0.000001").open())
    talk.say("dev", "@reviewbot full review")
    talk.mr.resolve("mia", talk.mr.threads[0], False)
    refreshed(talk)
    assert not talk.mr.approvals
    assert "waiting" in talk.summary


def test_reverting_the_guard_that_a_concession_rested_on(world, talking):
    talk = talking().open()
    world.script.findings = []
    pushed(talk, f"count = count or 1\n{BUG}\n")
    dispute(talk, "dev", "fixed", "drop")
    assert talk.mr.approvals
    pushed(talk, f"{BUG}\n")
    assert not talk.mr.approvals


def test_a_concession_holds_for_the_code_that_it_was_about(world, talking):
    talk = talking().open()
    world.script.findings = []
    dispute(talk, "dev", "concede", "drop")
    pushed(talk, "total = 0\n")
    pushed(talk, f"{BUG}\n")
    assert talk.mr.approvals


def test_a_lapsed_override_of_the_first_release_gets_the_review_that_it_skipped(world, talking):
    talk = talking()
    note = talk.mr.comment("dev", "break glass")
    talk.open()
    note.body = "Break glass is NOT justified here."
    [summary] = [each for each in talk.mr.bot_notes if read_marker(each.body, ReviewState)]
    state = read_marker(summary.body, ReviewState)
    state.break_glass.note = state.break_glass.base = None
    summary.body = unsigned(marked("Approved by break glass", state))
    refreshed(talk)
    assert (talk.mr.approvals, len(talk.mr.threads)) == ([], 1)


def test_break_glass_that_is_edited_away_before_the_job_posts(world, talking, monkeypatch):
    talk = talking()
    note, publish = talk.mr.comment("dev", "break glass"), review_job.publish

    def edited_first(*arguments):
        talk.mr.edit(note, "Sorry, wrong merge request.")
        return publish(*arguments)

    monkeypatch.setattr(review_job, "publish", edited_first)
    talk.open()
    assert not talk.mr.approvals
    assert "No verdict" in talk.summary
