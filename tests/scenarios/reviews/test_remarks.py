"""What a person or a linter has said reaches the reviewers, and saves a thread and nothing else."""

import json

import pytest

from reviewbot.intake.refresh import refresh
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from tests.support.story import Story, bug, code
from tests.support.talk import DEVELOPER
from tests.support.world import ref_of, reviewing


@pytest.fixture
def story(world, tmp_path):
    story = Story(world, tmp_path)
    story.member("mia", DEVELOPER)
    world.set(REVIEWBOT_APPROVE="true")
    return story


def sent(world):
    return json.dumps([call.request.body for call in world.api.calls])


def our_threads(story):
    return [thread for thread in story.mr.threads if thread.notes[0] in story.mr.bot_notes]


@pytest.mark.both_forges
def test_a_persons_thread_saves_ours_until_it_is_resolved(story):
    theirs = story.mr.comment_on_line("mia", "Can count be zero?", "app.py", 45).discussion
    ran = story.review(*(bug(title=f"Bug {number}") | {"remark": "T1"} for number in range(3)))
    assert "> T1 app.py:45, mia: Can count be zero?" in sent(story.world)
    assert (ran.json["verdict"], our_threads(story), story.mr.approvals) == ("minor_issues", [], [])
    assert f"raised by `mia` in [this thread]({story.world.link_to(theirs)})" in story.summary

    story.review(push="import os\n" + code())
    assert "app.py:46" in story.summary
    assert not our_threads(story)

    story.mr.resolve("author", theirs)
    assert story.review().json["verdict"] == "minor_issues"
    assert len(our_threads(story)) == 3
    assert "raised by" not in story.summary


def test_criticals_wrong_ids_and_the_authors_own_threads_save_nothing(story):
    story.mr.push({"other.py": "other = 1\n"})
    story.mr.comment_on_line("mia", "Zero?", "app.py", 45)
    story.mr.comment_on_line("mia", "Elsewhere", "other.py", 1)
    story.mr.comment_on_line("author", "Known, ignore it.", "app.py", 45)
    cases = [("critical", "T1"), ("warning", "T2"), ("warning", "T3"), ("warning", "T9")]
    story.review(*(bug(severity, f"Bug {name}") | {"remark": name} for severity, name in cases))
    assert len(our_threads(story)) == 4
    assert "raised by" not in story.summary


@pytest.mark.only_on("gitlab", reason="GitHub has no internal notes")
def test_internal_resolved_and_withheld_threads_reach_no_model(story):
    mr = story.mr
    mr.push({".env": "A=1\n"})
    mr.comment_on_line("mia", "hidden-internal", "app.py", 45).internal = True
    mr.resolve("mia", mr.comment_on_line("mia", "hidden-resolved", "app.py", 45).discussion)
    mr.comment_on_line("mia", "hidden-withheld", ".env", 1)
    story.review()
    assert reviewing(story.world.api)
    assert "hidden-" not in sent(story.world)
    assert '"remark"' not in sent(story.world)


@pytest.mark.only_on("gitlab", reason="GitHub has no internal notes")
def test_a_question_in_an_internal_note_is_refused(talking):
    talk = talking()
    note = talk.mr.comment("mia", f"@{talk.world.forge.bot.username} is this the embargoed hole?")
    note.internal = True
    talk.post(talk.mr.note_hook(note))
    answer = note.discussion.notes[-1]
    assert answer.internal
    assert "never sent to a model" in answer.body
    assert not talk.world.api.calls


@pytest.mark.only_on("gitlab", reason="GitHub has no internal notes")
def test_a_reason_or_rule_in_an_internal_note_is_not_published(talking):
    talk = talking().open()
    for text in ("@reviewbot remember The embargoed hole.", "break glass: the embargoed hole"):
        note = talk.mr.comment("mia", text)
        note.internal = True
        talk.post(talk.mr.note_hook(note))
    assert talk.mr.approvals
    assert "embargoed" not in talk.summary
    assert "internal note" in talk.summary
    assert talk.mr.project.merge_requests == [talk.mr]


def test_a_linters_result_on_a_changed_line_saves_a_thread_while_it_lasts(story, tmp_path):
    story.mr.push({".env": "A=1\n"})
    places = [
        ("/builds/acme/shop/app.py", 45, "May be zero"),
        ("app.py", 2, "hidden-old"),
        (".env", 1, "hidden-env"),
    ]
    issues = [
        {"description": text, "check_name": "DIV", "location": {"path": path, "lines": {"begin": line}}}
        for path, line, text in places
    ]
    report = tmp_path / "quality.json"
    report.write_text(json.dumps(issues))
    story.review(bug() | {"remark": "L1"}, options=("--lint", str(report)))
    assert "> L1 app.py:45 warning, Code Quality DIV: May be zero" in sent(story.world)
    assert "hidden-" not in sent(story.world)
    assert "also reported by `Code Quality DIV`" in story.summary
    assert not any("Divides by zero" in thread.body for thread in our_threads(story))

    story.review()
    assert any("Divides by zero" in thread.body for thread in our_threads(story))


@pytest.mark.either_forge
def test_a_refresh_between_reviews_does_not_lose_the_thread_that_is_due(story):
    theirs = story.mr.comment_on_line("mia", "Can count be zero?", "app.py", 45).discussion
    story.review(bug() | {"remark": "T1"})
    story.mr.resolve("author", theirs)
    refresh(Services(load_settings()), ref_of(story.mr))
    story.review()
    assert len(our_threads(story)) == 1
