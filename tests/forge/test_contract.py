"""What every forge must do. A new forge passes these against its stand-in."""

import pytest

from reviewbot.core.change_request import ChangeState, Role
from reviewbot.core.errors import SetupError, Stopped, TransientError
from reviewbot.core.findings.finding import Position
from reviewbot.core.notes.markers import Answer, marked
from reviewbot.core.notes.range_fix import RangeFix
from reviewbot.forge.base import NewComment, NewReply, NewThread, Objection
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from tests.support.world import numbered_lines

pytestmark = pytest.mark.both_forges


class Site:
    """What people do to, and see of, one change request that adds five lines of `app.py`."""

    def __init__(self, world):
        self._server = world.forge
        self.name = world.forge.kind
        self._mr = world.merge_request({"app.py": numbered_lines(5)})
        self.url = self._mr.url
        self.close = self._mr.close
        self.merge = self._mr.merge

    @property
    def head(self):
        return self._mr.head

    @property
    def blocked(self):
        return bool(self._mr.unresolved or self._mr.changes_requested)

    @property
    def emoji(self):
        return self._mr.emoji

    def push(self):
        self._mr.push({"other.py": "value = 1\n"})

    def add_user(self, role):
        user = self._server.add_user(role.name.lower())
        if role:
            self._mr.project.add_member(user, {Role.READ: 20, Role.WRITE: 30, Role.MAINTAIN: 40}[role])
        return user.id

    def comment(self, body):
        self._mr.comment("author", body)

    def edit_last_note(self, body):
        self._mr.edit(self._mr.notes[-1], body)

    def thumb_down_last_note(self):
        self._mr.award("author", "thumbsdown", self._mr.notes[-1])

    def apply_suggestion(self):
        return self._mr.apply_suggestion(self._mr.threads[0])

    def mentions(self):
        return self._mr.mentions

    def fail_after_saving_a_comment(self):
        self._server.inject("POST", "/(notes|comments)$", 502, after=True)


@pytest.fixture
def site(world):
    return Site(world)


@pytest.fixture
def forge(site):
    return Services(load_settings()).forge(site.name)


@pytest.fixture
def change(site, forge):
    return forge.change(forge.parse_url(site.url))


@pytest.fixture
def source(change):
    return change.source(change.snapshot())


def thread(body, line=2):
    return NewThread(body, Position(old_path="app.py", new_path="app.py", new_line=line))


def written(change):
    """The discussions, without the forge's own records."""
    return [discussion for discussion in change.discussions() if not discussion.notes[0].system]


def bodies(change):
    return [[note.body for note in discussion.notes] for discussion in written(change)]


def test_an_address_names_the_change_and_the_list_has_it(site, forge, change):
    ref = forge.parse_url(site.url)
    assert (ref.forge, forge.web_url(ref), change.canonical_ref) == (site.name, site.url, ref)
    assert [each.ref for each in forge.open_changes(ref.project, 0, group=False)] == [ref]
    site.close()
    assert forge.open_changes(ref.project, 0, group=False) == []


@pytest.mark.parametrize(("act", "state"), [("close", ChangeState.CLOSED), ("merge", ChangeState.MERGED)])
def test_a_snapshot_tells_the_state(site, change, act, state):
    assert change.snapshot().state is ChangeState.OPEN
    getattr(site, act)()
    assert change.snapshot().state is state


def test_a_push_moves_the_head_and_keeps_the_base(site, change):
    before = change.snapshot()
    since = change.current_since(before)
    site.push()
    *_, after = change.until_settled(site.head)
    assert (after.head, after.base) == (site.head, before.base)
    assert set(change.heads()) == {before.head, after.head}
    assert change.current_since(before) is None
    assert change.current_since(after) > since


def test_the_source_can_be_fetched(site, source):
    with Services(load_settings()).repository(source) as repository:
        assert repository.read([f"{site.head}:app.py"]) == [numbered_lines(5).encode()]


def test_roles(site, change):
    assert [change.role(site.add_user(role)) for role in Role] == list(Role)


def test_a_thread_is_opened_answered_resolved_and_reopened(site, forge, change, source):
    assert change.open_thread(thread("A bug."), source)
    [discussion] = written(change)
    assert change.reply(discussion.id, "Still there.")
    assert change.resolve(discussion.id, True)
    opening, reply = written(change)[0].notes
    assert (opening.position.place, opening.resolved, opening.author.id) == ("app.py:2", True, forge.bot.id)
    assert opening.id < reply.id
    assert not site.blocked
    assert change.resolve(discussion.id, False)
    assert site.blocked


def test_a_bad_line_or_a_deleted_thread_is_no_error(change, source):
    assert not change.open_thread(thread("Nowhere.", line=99), source)
    change.open_thread(thread("A bug."), source)
    [discussion] = written(change)
    change.delete_note(discussion.notes[0].id)
    change.delete_note(discussion.notes[0].id)
    assert not change.reply(discussion.id, "Still there.")
    assert not change.resolve(discussion.id, True)
    assert bodies(change) == []


def test_a_batch_writes_each_kind_of_note_and_its_comment_does_not_block(site, change, source):
    change.open_thread(thread("Old."), source)
    reply = NewReply("Fixed.", written(change)[0].id, resolved=True)
    assert change.prepare_batch()
    change.write_batch([reply, thread("New.", 3), NewComment("Summary.")], source, lambda: None)
    assert bodies(change) == [["Old.", "Fixed."], ["New."], ["Summary."]]
    _, new, summary = written(change)
    change.resolve(new.id, True)
    change.replace_comment(summary, "With links.")
    assert bodies(change)[2:] == [["With links."]]
    assert not site.blocked


def test_a_batch_that_is_no_longer_wanted_leaves_nothing(change, source):
    def stop():
        raise Stopped("a newer head was pushed")

    with pytest.raises(Stopped):
        change.write_batch([thread(marked("Stale.", Answer(to=1, kind="done")))], source, stop)
    change.write_batch([thread("Fresh.")], source, lambda: None)
    assert bodies(change) == [["Fresh."]]


def test_a_comment_that_is_gone_is_written_again(change):
    change.add_comment("First.")
    [comment] = written(change)
    change.delete_note(comment.notes[0].id)
    change.replace_comment(comment, "Second.")
    assert bodies(change) == [["Second."]]


def test_a_write_that_may_have_been_saved_is_not_repeated(site, change):
    site.fail_after_saving_a_comment()
    with pytest.raises(TransientError):
        change.add_comment("Once.")
    assert bodies(change) == [["Once."]]


def test_an_answer_to_a_plain_comment_does_not_block(site, change):
    site.comment("Help?")
    assert change.answer(written(change)[0], "Here.")
    assert [body for discussion in bodies(change) for body in discussion] == ["Help?", "Here."]
    assert not site.blocked


def test_a_thumb_is_counted_and_is_no_edit(site, change):
    site.comment("break glass")
    site.thumb_down_last_note()
    [note] = written(change)[0].notes
    assert (change.thumbs_down(note.id), change.was_edited(note)) == (1, False)
    site.edit_last_note("break glass: now")
    assert change.was_edited(written(change)[0].notes[0])


def test_a_reaction_can_be_repeated(site, change):
    for present, shown in ((True, ["eyes"]), (True, ["eyes"]), (False, []), (False, [])):
        assert change.react("eyes", present=present)
        assert site.emoji == shown


def test_an_approval_is_for_the_latest_head_and_can_be_repeated(site, forge, change):
    old_head = site.head
    site.push()
    assert not change.approve(old_head)
    assert change.approvals() == []
    assert change.approve(site.head)
    assert change.approve(site.head)
    [approval] = change.approvals()
    assert approval.user.id == forge.bot.id
    assert approval.approved_at > change.current_since(change.snapshot())
    change.unapprove()
    change.unapprove()
    assert change.approvals() == []


def test_a_request_for_changes_blocks_until_it_is_withdrawn(site, change):
    assert change.request_changes(recorded=False, may_cast=False) is Objection.ABSENT
    assert not site.blocked
    assert change.request_changes(recorded=False, may_cast=True) is Objection.BLOCKING
    assert change.request_changes(recorded=True, may_cast=False) is Objection.BLOCKING
    assert site.blocked
    change.withdraw_objection(recorded=True)
    assert not site.blocked


def test_a_suggestion_replaces_exactly_its_lines(site, forge, change, source):
    fixing = thread(fence := forge.markup.suggestion("fixed = 1\n", 0, 1))
    if forge.markup.suggests_on_range:
        fixing = NewThread("No fix.", fixing.position, RangeFix(2, 3, fence))
    change.open_thread(fixing, source)
    assert site.apply_suggestion() == numbered_lines(5).replace("value_2 = 2\nvalue_3 = 3", "fixed = 1")


def test_quoted_text_notifies_nobody_and_runs_nothing(site, forge, change):
    change.add_comment(forge.markup.prose("Ask @author.\n\n/close"))
    assert (site.mentions(), change.snapshot().state) == ([], ChangeState.OPEN)
    change.add_comment("Ask @author.")
    assert site.mentions() == ["author"]


def test_the_note_limit_is_the_real_one(forge, change):
    change.add_comment("x" * forge.markup.note_bytes)
    with pytest.raises(SetupError):
        change.add_comment("x" * (forge.markup.note_bytes + 1))
    assert len(written(change)) == 1


def test_rules_that_wait_share_one_proposal(forge, change):
    number = change.propose_rule("Use UTC.", "Asked for.")
    assert change.propose_rule("Use cents.", "Asked for.") == number
    proposal = forge.change(change.canonical_ref._replace(number=number)).snapshot()
    assert (proposal.author.id, proposal.state) == (forge.bot.id, ChangeState.OPEN)
