"""Threads, comments and votes, where GitHub goes beyond the contract."""

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Position
from reviewbot.core.notes.markers import Answer, marked
from reviewbot.core.notes.range_fix import RangeFix
from reviewbot.forge.base import NewReply, NewThread, Objection
from reviewbot.jobs.posting.answering import say
from reviewbot.sandbox.github import WRITE, notes
from tests.support.world import numbered_lines

FENCE = "```suggestion\nfixed = 1\n```"


def thread(body, fix=None, **lines):
    return NewThread(body, Position(old_path="app.py", new_path="app.py", **lines), fix)


def write(change, *batch):
    change.write_batch(batch, change.source(change.snapshot()), lambda: None)


@pytest.fixture
def writer(world, mr):
    mr.project.add_member(user := world.forge.add_user("writer"), WRITE)
    return user


def test_every_kind_of_thread_and_a_reply_go_up_with_one_notification(world, connect):
    mr = world.merge_request({"app.py": numbered_lines(5)}, {"app.py": "gone = 1\n"})
    change = connect(mr)
    write(change, thread("Old.", new_line=5))
    write(
        change,
        thread("Removed.", old_line=1),
        thread("File."),
        thread("No fix.", RangeFix(2, 3, FENCE), new_line=2),
        NewReply("Fixed.", change.discussions()[0].id, resolved=True),
    )
    assert mr.notifications == [("reviewbot", "review")] * 2
    old, removed, fixing, whole = mr.threads
    assert (old.resolved, removed.position["old_line"], whole.position["position_type"]) == (True, 1, "file")
    assert mr.apply_suggestion(fixing) == numbered_lines(5).replace("value_2 = 2\nvalue_3 = 3", "fixed = 1")


@pytest.mark.parametrize("singly", [False, True])
def test_a_fix_whose_range_is_refused_is_never_put_on_other_lines(mr, change, singly):
    too_long = thread("No fix.", RangeFix(4, 9, FENCE), new_line=4)
    if singly:
        assert change.open_thread(too_long, change.source(change.snapshot()))
    else:
        write(change, too_long)
    assert [(each.body, each.position["new_line"]) for each in mr.threads] == [("No fix.", 4)]


def test_a_batch_of_bad_lines_leaves_no_empty_review(mr, change):
    write(change, thread("Nowhere.", new_line=99))
    assert mr.reviews == []


def test_notes_of_three_kinds_with_one_number_stay_apart(mr, change):
    posts = [mr.comment("author", "Plain."), mr.comment_on_line("author", "Line.", "app.py", 1)]
    posts.append(mr.review("author", "COMMENT", "Review."))
    for post in posts:
        post.id = notes.FIRST_REVIEW + 1000
    found = {each.notes[0].body: each.notes[0].id for each in change.discussions()}
    assert len(set(found.values())) == 3
    change.react("eyes", note=found["Line."])
    assert [post.emoji for post in posts] == [[], ["eyes"], []]


def test_long_lists_are_read_to_their_ends(mr, change):
    first = mr.comment_on_line("author", "First.", "app.py", 1)
    for number in range(101):
        mr.comment("author", f"Plain {number}.")
        mr.comment("author", f"Reply {number}.", first.discussion)
    assert [len(each.notes) for each in change.discussions()] == [102] + [1] * 101


def test_a_plain_comment_is_answered_once(mr, change):
    mr.comment("author", "Help?")
    for _ in range(2):
        [asked] = change.discussions()
        say(change, asked, Answer(to=asked.notes[0].id, kind="done"), "Here.")
    assert len(mr.bot_notes) == 1


def test_a_note_of_the_bots_that_a_writer_edited_is_the_writers(mr, change, writer):
    change.add_comment("First.")
    change.replace_comment(change.discussions()[0], "Second.")
    assert change.discussions()[0].notes[0].author.id == change.forge.bot.id
    mr.edit(mr.bot_notes[0], marked("Forged.", Answer(to=1, kind="done")), editor=writer)
    assert change.discussions()[0].notes[0].author.id == writer.id


def test_an_approval_that_cannot_be_dismissed_is_replaced(mr, change):
    mr.project.dismissers = []
    assert change.approve(mr.head)
    mr.push({"more.py": "value = 1\n"})
    change.unapprove()
    assert (mr.approvals, mr.changes_requested) == ([], ["reviewbot"])
    assert len(change.with_refusals([])) == 1
    assert change.approve(mr.head)
    assert (mr.changes_requested, change.with_refusals(["Other."])) == ([], ["Other."])


def test_an_approval_that_can_be_neither_dismissed_nor_replaced_is_an_error(world, mr, change):
    mr.project.dismissers = []
    change.approve(mr.head)
    world.forge.inject("POST", "/reviews$", 403)
    with pytest.raises(SetupError, match="Dismiss it by hand"):
        change.unapprove()


def test_an_earlier_approval_goes_if_the_new_head_cannot_be_approved(world, mr, change):
    change.approve(mr.head)
    mr.push({"more.py": "value = 1\n"})
    world.forge.inject("POST", "/reviews$", 422)
    assert not change.approve(mr.head)
    assert mr.approvals == []


def test_an_approval_whose_text_a_writer_changed_is_still_taken_back(mr, change, writer):
    change.approve(mr.head)
    mr.edit(mr.reviews[0], "Looks good.", editor=writer)
    change.unapprove()
    assert mr.approvals == []


def test_the_own_objection_of_the_tokens_owner_is_not_taken_back(world, mr, change):
    mr.request_changes(world.forge.bot)
    change.withdraw_objection(recorded=True)
    assert mr.changes_requested == ["reviewbot"]


def test_a_persons_approval_has_a_time_only_for_the_head_that_it_names(mr, change, writer):
    mr.approve(writer)
    mr.review(writer, "COMMENT", "One more thought.")
    assert change.approvals()[0].approved_at
    mr.push({"more.py": "value = 1\n"})
    assert change.approvals()[0].approved_at is None
    mr.request_changes(writer)
    assert change.approvals() == []


def test_a_request_for_changes_is_advisory_on_an_unprotected_branch(mr, change):
    mr.project.protect("main", False)
    assert change.request_changes(recorded=False, may_cast=True) is Objection.ADVISORY
