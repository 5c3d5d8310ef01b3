from reviewbot.core.comments import answers
from reviewbot.store import job_search, jobs, setting_changes
from tests.support.talk import BUG
from tests.support.world import ref_of


def stored_finding(talk):
    [row] = jobs.findings_of(talk.service.db, talk.service.jobs[0].id)
    return row


def test_a_concession_resolves_the_thread_and_updates_the_verdict(world, talking):
    talk = talking().open()
    [thread] = talk.mr.threads
    talk.responder_says("concede", "You are right.")
    world.script.ruling = "drop"
    assert talk.say("dev", "The count is never zero.", thread) == ["You are right."]
    asked = world.api.calls[-2].request.text
    assert BUG in asked and "The count is never zero." in asked
    assert (thread.resolved, talk.mr.approvals, talk.mr.changes_requested) == (True, ["reviewbot"], [])
    assert stored_finding(talk).status == "withdrawn"

    reply = talk.service.jobs[-1]
    assert reply.cost_usd > 0
    assert "reply" in world.cli("jobs").out and "· reply" in world.cli("show", reply.id).out
    blocked = job_search.JobFilter(verdict="significant_concerns")
    assert job_search.merge_requests(talk.service.db, blocked) == [ref_of(talk.mr)]
    lines = talk.web.get("/metrics").text.splitlines()
    assert len({line.split()[-1] for line in lines if line.startswith("reviewbot_last_hour_job_sec")}) == 1


def test_it_explains_once_and_stops_at_the_threads_limit(talking):
    talk = talking(REVIEWBOT_REPLIES_PER_THREAD=2).open()
    [thread] = talk.mr.threads
    talk.responder_says("hold", "An empty cart has none.")
    said = [talk.say("author", "It is fine.", thread) for _ in range(4)]
    assert said == [["An empty cart has none."], [], [answers.thread_limit(talk.world.terms)], []]
    assert (thread.resolved, talk.mr.approvals, len(talk.service.jobs)) == (False, [], 3)


def test_questions_are_answered_as_text_for_those_who_may_ask(talking):
    talk = talking(REVIEWBOT_REPLIES_PER_MERGE_REQUEST=1)
    question = "@reviewbot what does this do?"
    talk.responder_says("answer", "It divides, @mia.\n/approve")
    assert talk.say("rita", question) == [answers.needs_role(talk.world.terms)]
    assert not talk.say("linter", question)
    assert talk.say("dev", question)[0].startswith("It divides")
    assert (talk.emoji, talk.mr.quick_actions, talk.mr.mentions) == (["eyes"], [], [])
    assert talk.say("dev", question) == [answers.change_limit(talk.world.terms)]


def test_a_reply_that_fails_or_waits_for_budget_says_so(world, talking):
    talk = talking().open()
    summary = talk.summary
    world.api.inject(400, times=None)
    assert talk.say("dev", "@reviewbot why?")[0].startswith(answers.NO_ANSWER)
    setting_changes.override(talk.service.db, "day_budget_usd", "0.0001", "ana")
    assert "is spent" in talk.say("dev", "@reviewbot why?")[0]
    assert talk.summary == summary
    assert talk.say("dev", "@reviewbot cancel") == [answers.NOTHING_TO_CANCEL]
    talk.mr.close()
    talk.post(talk.mr.hook("close"))
    assert talk.service.jobs[-1].state == "cancelled"


def test_dismissals_and_votes_are_stored_with_the_finding(talking):
    talk = talking().open()
    [thread] = talk.mr.threads
    for user in ("rita", "author"):
        talk.say(user, "won't fix", thread)
        assert (stored_finding(talk).status, talk.mr.approvals) == ("open", [])
    talk.say("dev", "@reviewbot dismiss it is safe", thread)
    assert (talk.mr.approvals, len(talk.service.jobs)) == (["reviewbot"], 1)
    talk.mr.award("dev", "thumbsdown", thread.notes[0])
    talk.mr.merge()
    talk.post(talk.mr.hook("merge"))
    row = stored_finding(talk)
    assert (row.status, row.dismissed_by, row.thumbs_down) == ("dismissed", "dev", 1)


def test_a_mention_needs_no_spaces_around_it(world, talking):
    talk = talking()
    talk.responder_says("answer", "因为除数为零。")
    assert talk.say("dev", "请问@reviewbot这段代码安全吗")[0].startswith("因为除数为零。")
    assert sum(call.usage.cache_write_tokens for call in world.api.calls) <= 25_000
