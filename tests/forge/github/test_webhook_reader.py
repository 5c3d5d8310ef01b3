"""Each payload comes from the stand-in, and is first compared with GitHub's own schema."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.core.inbox_events import (
    WHOLE_PROJECT,
    ApprovalChange,
    ChangeEvent,
    CommentEvent,
    GateEvent,
    MergeGroupEvent,
    PushEvent,
    RefreshEvent,
    RerunEvent,
)
from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.forge.deliveries import MalformedDelivery
from reviewbot.forge.github.note_ids import Kind, note_id
from reviewbot.forge.github.webhooks.reader import GitHubWebhookReader
from reviewbot.sandbox.github import WRITE, GitHubServer, check_events, webhooks
from reviewbot.sandbox.github.checks import Check
from tests.support import github_schemas
from tests.support.github_descriptions import why_unavailable

SECRET = "It's a Secret to Everybody"
READER = GitHubWebhookReader(
    ForgeConfig("work", "github", "https://git.example", webhook_secret=SecretStr(SECRET))
)


@pytest.fixture
def mr(tmp_path):
    with GitHubServer(tmp_path) as server:
        server.install_app()
        project = server.add_project("acme/shop", {"app.py": "a = 1\n"})
        project.add_member(server.add_user("mia"), WRITE)
        server.add_user("renovate", bot=True)
        project.commit("feature", {"app.py": "a = 2\n"})
        yield project.open_merge_request("feature")


def sent(payload, **options):
    if not why_unavailable():
        assert list(github_schemas.in_webhook(payload.event, payload)) == []
    headers, body = webhooks.signed(payload, SECRET, **options)
    return {name.lower(): value for name, value in headers.items()}, body


def read(payload):
    return READER.read(*sent(payload))


def details(payload):
    return [event.details for event in read(payload)]


def last(mr):
    return details(webhooks.of_event(mr.events[-1]))


def change(mr, **more):
    return ChangeEvent(head=mr.head, actor="author", actor_id=mr.author.id, **more)


def test_githubs_own_example_is_authentic_and_nothing_near_it():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert READER.is_authentic({"x-hub-signature-256": signature}, b"Hello, World!")
    assert not READER.is_authentic({"x-hub-signature-256": signature}, b"Hello, World!\n")
    for wrong in ("", "sha256=", signature[7:], signature[:-1], "sha256=\xe9"):
        assert not READER.is_authentic({"x-hub-signature-256": wrong}, b"Hello, World!")
    assert not READER.may_be_authentic({"x-hub-signature": "sha1=0", "x-gitlab-token": SECRET})


def test_a_delivery_names_its_change_and_itself(mr):
    payload = mr.hook("open")
    assert [event.ref for event in read(payload)] == [ChangeRef("work", "acme/shop", 1)]
    assert READER.delivery_id(sent(payload)[0]) == payload.guid


def test_what_may_change_the_diff_is_a_change(mr):
    before = mr.head
    mr.push({"app.py": "a = 3\n"})
    assert last(mr) == [change(mr, previous_head=before)]
    mr.project.set_branch("release", mr.target_tip)
    for act in (
        lambda: mr.retarget("release"),
        lambda: mr.set_draft(False),
        mr.close,
        mr.reopen,
        mr.merge,
    ):
        act()
        assert last(mr) == [change(mr)]
    assert details(mr.hook("unlabeled", changes={"label": "no-review"})) == [change(mr)]


def test_what_leaves_the_diff_alone_is_no_change(mr):
    assert details(mr.hook("edited", changes={"title": {"from": "Old"}})) == []
    assert details(mr.hook("labeled", changes={"label": "bug"})) == []
    mr.set_draft(True)
    assert last(mr) == [GateEvent()]
    asked = mr.hook("update", changes={"reviewers": {"current": [{"username": "reviewbot"}]}})
    assert details(asked) == [change(mr, asked=["reviewbot"], code_changed=False)]


def test_another_bots_push_counts_but_not_its_comment(mr):
    assert details(mr.hook("update", user="renovate"))[0].code_changed
    for bot in ("renovate", "reviewbot"):
        assert details(mr.note_hook(mr.comment(bot, "@reviewbot review"))) == []


def test_only_comments_that_may_be_for_the_bot_are_events(mr):
    assert details(mr.note_hook(mr.comment("mia", "Nice."))) == []
    note = mr.comment("mia", "@reviewbot review")
    assert last(mr) == [CommentEvent(note=note_id(Kind.COMMENT, note.id))]
    on_issue = mr.note_hook(note)
    del on_issue["issue"]["pull_request"]
    assert details(on_issue) == []
    first = mr.comment_on_line("mia", "Why?", "app.py", 1)
    assert last(mr) == []
    answer = mr.comment("author", "Because.", first.discussion)
    assert last(mr) == [CommentEvent(note=note_id(Kind.LINE_COMMENT, answer.id))]


def test_an_edit_is_no_command_but_may_take_one_back(mr):
    note = mr.comment("mia", "Nice.")
    mr.edit(note, "@reviewbot review")
    assert last(mr) == []
    answer = mr.comment("mia", "won't fix", mr.comment_on_line("author", "Why?", "app.py", 1).discussion)
    for note in (answer, mr.comment("mia", "break glass: outage")):
        mr.edit(note, "Never mind.")
        assert last(mr) == [RefreshEvent(actor="mia")]
    mr.delete(answer)
    assert last(mr) == [RefreshEvent(actor="mia")]


def test_a_review_can_be_both_a_vote_and_a_command(mr):
    review = mr.approve("mia", "@reviewbot help")
    command, vote = read(mr.note_hook(review))
    assert command.details == CommentEvent(note=note_id(Kind.REVIEW, review.id))
    assert (vote.details, vote.id, bool(command.id)) == (ApprovalChange(actor="mia"), None, True)
    mr.edit(review, "@reviewbot review")
    assert last(mr) == []
    mr.unapprove("mia", by="author")
    assert last(mr) == [ApprovalChange(actor="author")]
    mr.request_changes("mia")
    assert last(mr) == [ApprovalChange(actor="mia")]
    mr.approve("reviewbot")
    assert last(mr) == []


def test_a_thread_is_resolved_by_people_and_reopened_by_anyone(mr):
    thread = mr.comment_on_line("mia", "Why?", "app.py", 1).discussion
    for who, resolved, heard in (("mia", True, 1), ("renovate", False, 1), ("reviewbot", True, 0)):
        mr.resolve(who, thread, resolved)
        assert last(mr) == [RefreshEvent(actor=who)] * heard


def test_a_push_to_a_branch_but_not_a_tag(mr):
    push = webhooks.of_push(mr.project, mr.project.pushes[0])
    assert [(each.ref.number, each.details) for each in read(push)] == [
        (WHOLE_PROJECT, PushEvent(branch="main"))
    ]
    push["ref"] = "refs/tags/main"
    assert read(push) == []


def test_only_our_own_check_is_run_again(mr):
    site = mr.site
    run = Check(1, True, mr.head, GATE_NAME, site.bot, site.now(), "failure", fields={"external_id": "1"})
    mr.project.checks.written.append(run)
    wanted = RerunEvent(head=mr.head, actor="mia", actor_id=site.user("mia").id)
    for whole_suite, number in ((False, 1), (True, WHOLE_PROJECT)):
        (event,) = read(check_events.rerun(mr, "mia", whole_suite=whole_suite))
        assert (event.ref.number, event.details) == (number, wanted)
    run.name = "tests"
    assert read(check_events.rerun(mr, "mia")) == []


def test_a_merge_group_names_its_last_pull_request(mr):
    payload = check_events.merge_group(mr)
    (event,) = read(payload)
    assert event.ref.number == 1
    assert event.details == MergeGroupEvent(head=payload["merge_group"]["head_sha"], branch="main")


def test_a_hook_that_sends_forms_is_told_so(mr):
    with pytest.raises(MalformedDelivery, match="application/json"):
        READER.read(*sent(mr.hook("open"), as_form=True))


@settings(max_examples=60, derandomize=True)
@given(
    st.sampled_from(["pull_request", "issue_comment", "push", "check_run", "merge_group", "installation"]),
    st.recursive(
        st.none() | st.integers() | st.text(max_size=4),
        lambda inner: st.dictionaries(
            st.sampled_from(["action", "repository", "sender", "installation"]), inner
        ),
    ),
)
def test_a_body_that_is_no_event_gives_nothing_or_a_refusal(event, value):
    body = json.dumps(value).encode()
    try:
        assert READER.read({"x-github-event": event}, body) == []
    except MalformedDelivery as refusal:
        assert "not a GitHub event" in str(refusal)
