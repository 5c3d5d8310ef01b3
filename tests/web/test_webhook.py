import base64
import hmac
import http.client
import json
import time
from contextlib import closing

import pytest
from sqlalchemy import select

from reviewbot.core.errors import SetupError
from reviewbot.core.inbox_events import ApprovalChange, ChangeEvent
from reviewbot.core.limits import WEBHOOK_BYTES
from reviewbot.forge.gitlab.webhooks.authentication import Credentials
from reviewbot.forge.gitlab.webhooks.payloads import read_payload
from reviewbot.settings import load_settings
from reviewbot.store.schema import Event
from tests.support.web import SECRET, web_app

KEY = b"a signing key of thirty-two byte"
HEAD = "a" * 40
ANN, BOT, BOT_AGAIN = {"username": "ann"}, {"username": "bot"}, {"username": "bot", "re_requested": True}


def payload(action="open", project="acme/shop", changes=None, reviewers=None, **attributes):
    event = {
        "object_kind": "merge_request",
        "user": ANN,
        "project": {"path_with_namespace": project},
        "object_attributes": {"iid": 7, "action": action, "last_commit": {"id": HEAD}, **attributes},
        "changes": changes or {},
        "reviewers": reviewers,
    }
    return json.dumps(event).encode()


def edit(name, previous, current):
    return payload("update", changes={name: {"previous": previous, "current": current}})


def signed(body, age=0, key=KEY):
    sent = str(int(time.time() - age))
    signature = base64.b64encode(hmac.digest(key, f"id-1.{sent}.".encode() + body, "sha256")).decode()
    return {"webhook-id": "id-1", "webhook-timestamp": sent, "webhook-signature": f"v1,b2xk v1,{signature}"}


def stored(web):
    with web.services.db.read() as session:
        return session.scalars(select(Event).order_by(Event.id)).all()


@pytest.fixture
def web(monkeypatch, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('[[projects]]\nmatch = "vault"\nmode = "off"\n')
    monkeypatch.setenv("GITLAB_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("GITLAB_TOKEN", "dummy-token")
    monkeypatch.delenv("GITHUB_URL")
    monkeypatch.setenv("REVIEWBOT_CONFIG", str(rules))
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SECRET", SECRET)
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SIGNING_TOKEN", f"whsec_{base64.b64encode(KEY).decode()}")
    with web_app() as web:
        yield web


CHANGES = {
    **{action: payload(action) for action in ("open", "reopen", "close", "merge")},
    "push": payload("update", oldrev="b" * 40),
    "ready": edit("draft", True, False),
    "ready by title": edit("title", "Draft: Refunds", "Refunds"),
    "ready by bracket": edit("title", "[draft] Refunds", "Refunds"),
    "target": edit("target_branch", "main", "release"),
    "label removed": edit("labels", [{"title": "skip"}], [{"title": "other"}]),
    "reopened with old reviewers": payload("reopen", reviewers=[BOT]),
}
NOTHING = {
    "test button": payload(None),
    "empty update": payload("update"),
    "title": edit("title", "Drafting refunds", "Refunds"),
    "still a draft": edit("title", "Draft: One", "Draft: Two"),
    "made a draft": edit("draft", False, True),
    "description": edit("description", "", "More"),
    "label added": edit("labels", [], [{"title": "bug"}]),
    "reviewer removed": edit("reviewers", [ANN, BOT], [BOT]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_may_need_a_review_is_a_change(name):
    change = ChangeEvent(head=HEAD, actor="ann", previous_head="b" * 40 if name == "push" else None)
    assert read_payload(CHANGES[name]) == ("acme/shop", 7, change, None)


@pytest.mark.parametrize("action", ["approval", "approved", "unapproval", "unapproved"])
def test_an_approval_given_or_taken_back_is_looked_into(action):
    assert read_payload(payload(action)) == ("acme/shop", 7, ApprovalChange(actor="ann"), None)


@pytest.mark.parametrize("name", NOTHING)
def test_other_edits_are_nothing(name):
    assert read_payload(NOTHING[name]) is None


@pytest.mark.parametrize(
    ("body", "code_changed"),
    [
        (edit("reviewers", [ANN], [ANN, BOT]), False),
        (edit("reviewers", [ANN, BOT], [ANN, BOT_AGAIN]), False),
        (payload("update", changes={"reviewers": [[BOT], [BOT_AGAIN]]}), False),
        (payload("update", changes={"reviewers": [[], [BOT]]}, oldrev="b" * 40), True),
        (payload("open", reviewers=[BOT]), True),
    ],
    ids=["new", "again", "again as a pair", "with a push", "on opening"],
)
def test_reviewers_who_were_just_asked_are_named(body, code_changed):
    change = read_payload(body).details
    assert (change.asked, change.code_changed) == (["bot"], code_changed)


@pytest.mark.parametrize("hook", ["Merge Request Hook", "System Hook"])
def test_an_event_is_stored_before_the_answer(web, hook):
    assert web.post({"X-Gitlab-Token": SECRET, "X-Gitlab-Event": hook}, data=payload()).status_code == 202
    assert [(event.project, event.number, event.details["head"]) for event in stored(web)] == [
        ("acme/shop", 7, HEAD)
    ]


def test_a_repeated_delivery_is_stored_once(web):
    for header in ({"webhook-id": "one"}, {"Idempotency-Key": "one"}, {"Idempotency-Key": "two"}, {}, {}):
        assert web.post({"X-Gitlab-Token": SECRET, **header}, data=payload()).status_code == 202
    assert [event.delivery for event in stored(web)] == ["gitlab:one", "gitlab:two", None, None]


def test_only_the_token_or_a_fresh_signature_is_let_in(web):
    body = payload()
    strangers = [
        {},
        {"X-Gitlab-Token": SECRET[:-1]},
        {"X-Gitlab-Token": "é"},
        signed(body, key=b"another"),
        signed(payload("close")),
        signed(body, age=600),
        signed(body, age=-600),
        signed(body) | {"webhook-id": "id-2"},
        signed(body) | {"webhook-timestamp": "9" * 5_000},
        signed(body) | {"webhook-timestamp": "soon"},
    ]
    assert {web.post(headers, data=body).status_code for headers in strangers} == {401}
    assert not stored(web)
    assert web.post(signed(body, age=60), data=body).status_code == 202


def test_a_credential_that_is_not_set_matches_nothing(monkeypatch):
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SECRET", SECRET)
    assert not Credentials(load_settings().known_forges["gitlab"]).is_signed(signed(b"{}", key=b""), b"{}")
    monkeypatch.delenv("REVIEWBOT_WEBHOOK_SECRET")
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SIGNING_TOKEN", "whsec_a2V5")
    assert not Credentials(load_settings().known_forges["gitlab"]).has_token({"x-gitlab-token": ""})


def test_a_mangled_signing_token_is_refused_at_the_start(monkeypatch):
    monkeypatch.setenv("REVIEWBOT_WEBHOOK_SIGNING_TOKEN", "whsec_not base64")
    with pytest.raises(SetupError, match="Paste it again"):
        Credentials(load_settings().known_forges["gitlab"])


def test_unused_events_and_projects_that_are_off_get_a_success(web):
    others = [
        b'{"object_kind": "note", "object_attributes": {"id": 1}}',
        b'{"object_kind": "push"}',
        b'{"event_name": "user_create"}',
    ]
    for body in (*others, payload("update"), payload(project="vault/keys")):
        answer = web.post(data=body)
        assert (answer.status_code, answer.json()) == (200, {"status": "ignored"})
    assert not stored(web)


def test_malformed_bodies_are_refused(web):
    bodies = [
        *(b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"object_kind": "merge_request"}'),
        *(payload(iid=iid) for iid in (0, 2**31, "seven", True)),
        payload(project="https://example.invalid/acme/shop"),
        payload(last_commit={"id": "--upload-pack"}),
        payload(reviewers=[{"username": "a\0b"}]),
        payload("update", changes={"reviewers": [[], [], []]}),
    ]
    assert [web.post(data=body).status_code for body in bodies] == [400] * len(bodies)
    assert web.post({"X-Gitlab-Token": SECRET, "webhook-id": "x" * 3_000}, data=payload()).status_code == 400
    assert not stored(web)


def test_a_body_declared_too_large_is_refused_unread(web):
    with closing(http.client.HTTPConnection("127.0.0.1", web.port, timeout=30)) as connection:
        connection.request(
            "POST", "/webhook", headers={"X-Gitlab-Token": SECRET, "Content-Length": WEBHOOK_BYTES + 1}
        )
        assert connection.getresponse().status == 413


def test_the_limit_holds_for_a_chunked_body(web):
    largest = payload().ljust(WEBHOOK_BYTES)
    assert web.post(data=iter([largest, b" "])).status_code == 413
    assert web.post(data=iter([largest])).status_code == 202


def test_an_event_that_cannot_be_stored_gets_503(web):
    web.break_database()
    assert web.post(data=payload()).status_code == 503


def test_there_are_no_api_pages(web):
    assert {web.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")} == {404}
