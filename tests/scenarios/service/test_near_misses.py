from reviewbot.core.comments import answers
from tests.support.talk import GUEST
from tests.support.talk import parsed as parsed


def test_a_near_miss_changes_nothing_and_gets_the_exact_form_once(talking):
    talk = talking().open()
    [thread] = talk.mr.threads
    talk.responder_says("nothing")
    for text, place, form in (
        ("Break glass is NOT justified here. Fix the critical first.", None, "`break glass: REASON`"),
        ("@reviewbot break glass", None, "`break glass: REASON`"),
        ("@reviewbot dismiss it is fine", None, "`@reviewbot dismiss REASON`"),
        ("@reviewbot dismiss", thread, "`@reviewbot dismiss REASON`"),
        ("won't fix", thread, "`@reviewbot dismiss REASON`"),
        ("Real bug. If we ship, we won't fix it in time. Blocker.", thread, "`@reviewbot dismiss REASON`"),
    ):
        [hint] = talk.say("dev", text, place)
        assert form in hint
        assert (talk.mr.approvals, talk.mr.changes_requested) == ([], ["reviewbot"])
    notes = len(talk.mr.bot_notes)
    talk.post(talk.mr.note_hook(talk.note))
    assert len(talk.mr.bot_notes) == notes


def test_an_author_who_disputes_a_finding_gets_the_models_reply_too(talking):
    talk = talking().open()
    [thread] = talk.mr.threads
    talk.responder_says("answer", "An empty cart has none.")
    hint, reply = talk.say("author", "Won't fix, the count is never zero.", thread)
    assert ("dismiss REASON" in hint, reply) == (True, "An empty cart has none.")
    said = talk.say("author", "@reviewbot dismiss the count is never zero", thread)
    assert said == [answers.may_not_dismiss(talk.world.terms), "An empty cart has none."]
    assert not talk.mr.approvals


def test_a_command_that_was_edited_before_it_was_read_is_refused(talking):
    talk = talking().open()
    for text in ("break glass", "@reviewbot dismiss it is fine"):
        note = talk.mr.comment("dev", "Looking.", talk.mr.threads[0])
        talk.mr.edit(note, text)
        talk.post(talk.mr.note_hook(note))
        assert not talk.mr.approvals
        assert note.discussion.notes[-1].body.startswith(answers.EDITED)


def test_a_guests_text_does_not_reach_the_parser(world, talking, parsed):
    talk = talking().open()
    talk.mr.project.add_member(world.forge.add_user("gus"), GUEST)
    assert not talk.say("gus", ", " * 10_000, talk.mr.threads[0])
    assert talk.say("gus", "@reviewbot help") == [answers.needs_role(world.terms)]
    talk.mr.project.add_member("author", GUEST)
    assert talk.say("author", "@reviewbot pause") == [answers.needs_role(world.terms)]
    talk.say("dev", "@reviewbot cancel")
    assert set(parsed) == {"@reviewbot cancel"}


def test_an_answer_leaves_no_thread_to_resolve(talking):
    talk = talking()
    assert talk.say("dev", "@reviewbot help")
    assert not talk.mr.unresolved
