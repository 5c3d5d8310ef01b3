"""What a release left unfinished goes on after the upgrade."""

import pytest
from sqlalchemy import update

from reviewbot.sandbox.forges import FORGE_STAND_INS
from reviewbot.sandbox.messages import Reply
from reviewbot.store import feedback, jobs
from reviewbot.store.schema import Job
from tests.releases import dumps, story
from tests.support.service import wait_until
from tests.support.talk import BUG, is_summary, merge_request_with_people
from tests.support.world import calls_by, finding, ref_of, submit

pytestmark = pytest.mark.xdist_group("fleet")
RECORDED_NOTES = [
    (release.name, forge)
    for release in dumps.RELEASES
    for forge in FORGE_STAND_INS
    if story.notes_file(release, forge).exists()
]


def only(rows, **values):
    [row] = [row for row in rows if values.items() <= row.items()]
    return row


def ended(db, row):
    wait_until(lambda: jobs.get(db, row["id"]).finished_at)
    return jobs.get(db, row["id"])


def recorded_changes(world, first, release):
    world.set(REVIEWBOT_SIGNING_KEY=story.SIGNING_KEY)
    changes = story.open_changes(world, first)
    story.replay(world, changes, story.notes_file(release, world.forge.kind))
    return changes


def the_review_in_flight_goes_on_from_its_last_call(world, stored, service, mr):
    running = only(stored["jobs"], state="running")
    job = ended(service.db, running)

    assert (job.state, job.verdict) == ("done", "significant_concerns"), job.detail
    assert job.cost_usd > running["cost_usd"]
    [thread] = mr.threads
    assert "Divides by zero" in thread.notes[0].body
    [call] = calls_by(world.api, "generalist")
    assert call.request.turn == 1
    [said] = [turn["content"] for turn in call.request.body["messages"] if turn["role"] == "assistant"]
    run = only(stored["runs"], job_id=running["id"], reviewer="generalist")
    conversation = only(stored["documents"], name=f"conversation:{run['id']}")
    assert said[-1]["name"] == "read_files"
    assert said[-1]["id"] in conversation["body"]


def waiting_jobs_run_once_the_budget_is_raised(world, stored, service, asked, late):
    held = only(stored["jobs"], state="held")
    shadow = only(stored["jobs"], state="queued", kind="shadow")
    reply = only(stored["jobs"], state="queued", kind="reply")
    # The stored override holds the reply too, now that it is its turn.
    wait_until(lambda: {jobs.get(service.db, row["id"]).state for row in (held, reply)} == {"held"})
    answer = {"outcome": "answer", "answer": "Yes, for an empty cart."}
    world.script.answers = {"other": Reply(tool_calls=[("submit_reply", answer)])}
    world.script.findings = []

    assert world.cli("config", "unset", "day_budget_usd").status == 0

    assert [ended(service.db, row).state for row in (held, shadow, reply)] == ["done"] * 3
    assert "Yes, for an empty cart." in asked.discussion.notes[-1].body
    assert (late.head, jobs.get(service.db, held["id"]).verdict) == (held["head"], "approved")
    [summary] = late.bot_notes
    assert "waiting" not in summary.body
    assert "claude-sonnet-5-6" in {call.request.model for call in calls_by(world.api, "generalist")}


def push_beside_the_open_finding(world, mr):
    """The reviewer raises it again. Returns a check that it stayed open in its old thread."""
    before = list(mr.bot_notes)
    world.script.findings = [finding("app.py", 1, BUG, "critical", "Divides by zero")]
    mr.push({"app.py": f"{BUG}\nrounded = round(total)\n"})

    def check():
        assert mr.bot_notes == before
        assert [thread.resolved for thread in mr.threads] == [False, True]
        [summary] = filter(is_summary, mr.bot_notes)
        assert summary.body.count("- Divides by zero") == 1
        assert "Leaks a file" not in summary.body

    return check


def a_push_keeps_its_finding_its_arm_and_the_overridden_model(world, stored, service, mr):
    assert feedback.paused(service.db, ref_of(mr))
    check = push_beside_the_open_finding(world, mr)

    service.tell(
        mr, actor="dev", actor_id=world.forge.site.user("dev").id, asked=[world.forge.site.bot.username]
    )
    service.settle()

    check()
    job = service.jobs[-1]
    assert (job.head, job.verdict) == (mr.head, "significant_concerns"), job.detail
    [lead] = [
        run
        for run in world.cli("show", job.id, "--format", "json").json["runs"]
        if run["reviewer"] == "generalist"
    ]
    assert (lead["model"], lead["effort"]) == ("claude-opus-5-5", "max")
    arms = world.cli("experiment", "report", "trial", "--format", "json").json["arms"]
    assert sum(arm["jobs"] for arm in arms) == len(stored["enrolments"]) + 2


def test_an_installation_carries_on(world, release, stored, start):
    first, second, late = recorded_changes(world, merge_request_with_people(world), release)
    [asked] = second.notes
    reply = only(stored["jobs"], state="queued", kind="reply")
    with world.db.write() as session:
        # The stand-in numbers the comment afresh.
        request = jobs.get(world.db, reply["id"]).request
        request["question"] |= {"discussion": asked.discussion.id, "note": asked.id}
        session.execute(update(Job).where(Job.id == reply["id"]).values(request=request))
    world.script.answers["generalist"] = submit(finding("cart.py", 1, BUG, "critical", "Divides by zero"))

    service = start()

    the_review_in_flight_goes_on_from_its_last_call(world, stored, service, second)
    waiting_jobs_run_once_the_budget_is_raised(world, stored, service, asked, late)
    a_push_keeps_its_finding_its_arm_and_the_overridden_model(world, stored, service, first)


@pytest.mark.parametrize(("version", "forge_kind"), RECORDED_NOTES)
def test_a_review_carries_on_from_the_notes_alone(world, version, start):
    [release] = [each for each in dumps.RELEASES if each.name == version]
    mr, _, _ = recorded_changes(world, merge_request_with_people(world), release)
    check = push_beside_the_open_finding(world, mr)

    service = start()
    service.tell(mr)
    service.settle()

    check()
    [job] = service.jobs
    # Release 0.1 signed no note, so the whole change is read again.
    assert (job.verdict, job.lines) == ("significant_concerns", 3 if version == "0.1" else 1)
