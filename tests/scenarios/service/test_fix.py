import pytest

from reviewbot.core.comments import answers
from reviewbot.sandbox.messages import Reply
from tests.support.patches import applied
from tests.support.talk import BUG

pytestmark = pytest.mark.both_forges
FIXED = "total = price / max(count, 1)"


def submission(*edits, outcome="answer"):
    edits = [{"path": path, "old": old, "new": new} for path, old, new in edits]
    return Reply(
        tool_calls=[("submit_reply", {"outcome": outcome, "answer": "Guards *zero*.", "edits": edits})]
    )


def test_a_fix_is_one_click_or_a_patch_and_changes_nothing(world, talking):
    talk = talking().open()
    [thread] = talk.mr.threads
    head = talk.mr.head
    assert talk.say("dev", "@reviewbot fix") == [answers.FIX_NEEDS_THREAD]
    assert talk.say("rita", "@reviewbot fix", thread) == [answers.needs_role(world.terms)]

    world.script.ruling = "drop"
    world.script.answers["other"] = submission(("app.py", BUG, FIXED), outcome="concede")
    [said] = talk.say("author", "@reviewbot fix", thread)
    assert said.startswith("Guards *zero*.")
    assert "They ask for a fix" in world.api.calls[-1].request.text
    assert talk.mr.apply_suggestion(thread.notes[-1]) == f"{FIXED}\n"

    world.script.answers["other"] = submission(("app.py", BUG, FIXED), ("README.md", "A shop.", "A store."))
    [said] = talk.say("dev", "@reviewbot how would you do it?", thread)
    before = {"app.py": f"{BUG}\n", "README.md": "A shop.\n"}
    assert applied(said, before) == {"app.py": f"{FIXED}\n", "README.md": "A store.\n"}
    assert (talk.mr.head, thread.resolved, talk.mr.approvals) == (head, False, [])


def test_bad_edits_are_sent_back_and_an_outdated_thread_gets_a_patch(world, talking):
    talk = talking({".env": "A=1\n"}).open()
    [thread] = talk.mr.threads
    talk.mr.push({"app.py": "total = cost / count\n"})
    for path, old in ((".env", "A=1"), ("../README.md", "A shop.")):
        replies = iter([submission((path, old, "B")), submission(("app.py", "total = cost / count", FIXED))])
        world.script.answers["other"] = lambda _, replies=replies: next(replies)
        [said] = talk.say("dev", "@reviewbot fix", thread)
        assert "only a regular file that you can read" in world.api.calls[-1].request.text
        assert applied(said, {"app.py": "total = cost / count\n"}) == {"app.py": f"{FIXED}\n"}
