"""Ways to keep or get an approval that nothing supports any more."""

import pytest
from sqlalchemy import update

from reviewbot.core.job_states import JobState
from reviewbot.intake import refresh
from reviewbot.sandbox.gitlab import DEVELOPER
from reviewbot.store import jobs
from reviewbot.store.schema import Job
from tests.scenarios.service.test_disputes import dispute
from tests.scenarios.service.test_second_thoughts import dismissed_by_resolving, pushed, refreshed
from tests.support.talk import BUG

pytestmark = pytest.mark.either_forge
GUARDED = f"count = count or 1\n{BUG}\n"


def test_a_thread_is_reopened_while_the_change_is_closed(talking):
    talk = dismissed_by_resolving(talking().open())
    talk.mr.close()
    talk.mr.resolve("mia", talk.mr.threads[0], False)
    talk.mr.reopen()
    talk.post(talk.mr.hook("reopen"))
    assert not talk.mr.approvals


def test_a_push_after_the_project_is_turned_off(talking, tmp_path):
    talk = dismissed_by_resolving(talking().open())
    (tmp_path / "rules.toml").write_text('[[projects]]\nmatch = "acme"\nmode = "off"\n')
    talk.push()
    assert not talk.mr.approvals


def test_a_job_approves_and_fails_and_the_blocked_commit_is_forced_back(world, talking):
    talk = talking().open()
    blocked = talk.mr.head
    talk.say("author", "@reviewbot pause")
    talk.mr.push({"app.py": GUARDED})
    world.script.findings = []
    world.script.fixed = [row.key for row in jobs.findings_of(talk.service.db, 1)]
    world.script.ruling = "fixed"
    talk.say("dev", "@reviewbot review")
    assert talk.mr.approvals
    with talk.service.db.write() as session:
        session.execute(update(Job).where(Job.head == talk.mr.head).values(state=JobState.FAILED))

    world.project.set_branch("feature", blocked)
    talk.post(talk.mr.hook("update"))
    assert not talk.mr.approvals


def test_a_concession_on_a_push_that_nobody_reviewed_is_followed_by_a_revert(world, talking):
    talk = talking().open()
    world.script.findings = []
    talk.say("author", "@reviewbot pause")
    pushed(talk, GUARDED)
    dispute(talk, "dev", "concede", "drop")
    pushed(talk, f"{BUG}\n")
    talk.say("author", "@reviewbot resume")
    assert not talk.mr.approvals


def test_an_empty_push_is_called_a_fix(talking):
    talk = talking().open()
    pushed(talk, f"{BUG}\n")
    assert "stays open" in dispute(talk, "author", "fixed", "fixed")[0]
    assert not talk.mr.approvals


def test_break_glass_was_refused_and_its_writer_is_promoted(talking):
    talk = talking().open()
    talk.say("rita", "break glass")
    talk.mr.project.add_member("rita", DEVELOPER)
    refreshed(talk)
    assert not talk.mr.approvals
    talk.say("rita", "break glass")
    assert talk.mr.approvals


def test_break_glass_is_deleted_before_it_is_recorded(world, talking, monkeypatch):
    talk = talking()
    world.script.findings = []
    talk.open().say("author", "@reviewbot pause")
    talk.push()
    note, find = talk.mr.comment("dev", "break glass"), refresh.find_break_glass

    def found_and_deleted(*arguments, **options):
        found = find(*arguments, **options)
        talk.mr.delete(note)
        return found

    monkeypatch.setattr(refresh, "find_break_glass", found_and_deleted)
    refreshed(talk)
    assert not talk.mr.approvals
