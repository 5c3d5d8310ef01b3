"""`describe` writes into a part of the description."""

import pytest

from reviewbot.sandbox.messages import Reply
from reviewbot.store.scheduling import queue
from tests.support.world import ref_of


def describer_says(world, summary, meanwhile=lambda: None):
    def answer(request):
        meanwhile()
        files = [{"path": "app.py", "change": "Divides."}, {"path": ".env", "change": "A guess."}]
        return Reply(tool_calls=[("submit_description", {"summary": summary, "files": files})])

    world.script.answers["other"] = answer


def ask(talk, user="dev"):
    return talk.say(user, f"@{talk.world.forge.bot.username} describe")


@pytest.mark.both_forges
def test_only_our_part_is_written_and_replaced(world, talking):
    talk = talking()
    mr = talk.mr
    mr.push({".env": "PASSWORD=swordfish\n"})
    describer_says(world, "First.", lambda: setattr(mr, "description", "Edited meanwhile.  "))

    assert ask(talk, "rita") and not world.api.calls
    assert ask(talk) == []
    talk.post(mr.note_hook(talk.note))
    assert mr.description.startswith("Edited meanwhile.  \n\n<!--")
    assert "- `app.py`: Divides.\n\n### Not read\n\n- `.env`: " in mr.description

    mr.description += "\n\nBelow."
    describer_says(world, "Second.")
    ask(talk)
    edit = {"body": {"from": ""}} if ref_of(mr).forge == "github" else {"description": {"previous": ""}}
    action = "edited" if ref_of(mr).forge == "github" else "update"
    talk.post(mr.hook(action, changes=edit))

    assert mr.description.startswith("Edited meanwhile.  \n\n<!--")
    assert mr.description.endswith("-->\n\nBelow.")
    assert "Second." in mr.description and "First." not in mr.description
    assert ["swordfish" in call.request.text for call in world.api.calls] == [False, False]
    db = talk.service.services.db
    assert not queue.history(db, ref_of(mr))
    assert queue.spent_on(db, ref_of(mr)) == pytest.approx(world.api.bill)


@pytest.mark.only_on("gitlab", reason="quick actions")
def test_the_authors_quick_action_is_not_run_in_our_name(world, talking):
    talk = talking()
    talk.mr.description = "Mine.\n\n/approve"
    describer_says(world, "It divides.")

    [answer] = ask(talk)

    assert "quick action" in answer and "It divides." in answer
    assert (talk.mr.description, talk.mr.quick_actions) == ("Mine.\n\n/approve", [])


@pytest.mark.only_on("github", reason="its limit on a description is low")
def test_a_full_description_a_failure_and_the_limit_are_each_answered(world, talking):
    talk = talking(REVIEWBOT_REPLIES_PER_MERGE_REQUEST=2)
    talk.mr.description = "x" * 65_500
    describer_says(world, "It divides.")
    assert "no room" in ask(talk)[0]

    world.script.answers["other"] = Reply(text="No.")
    assert "No description was written" in ask(talk)[0]
    assert "2 descriptions" in ask(talk)[0]
    assert talk.mr.description == "x" * 65_500


def test_a_change_that_no_model_may_see_calls_none(world, talking):
    talk = talking(rule='never_send = ["app.py"]')

    ask(talk)

    assert "No changed file could be read.\n\n### Not read\n\n- `app.py`" in talk.mr.description
    assert not world.api.calls
