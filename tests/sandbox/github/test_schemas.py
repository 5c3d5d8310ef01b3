"""The comparison with GitHub's descriptions passes what is right, and names what is wrong."""

import graphql
import pytest

from tests.support.github_descriptions import why_unavailable
from tests.support.github_schemas import in_graphql_schema, in_query, in_reply, in_request, in_webhook

REVIEWS = "/repos/acme/shop/pulls/1/reviews"
REACTIONS = "/repos/acme/shop/issues/1/reactions"
COMMENT = {"path": "a.py", "body": "No.", "line": 3, "side": "RIGHT"}
REACTION = {"id": 1, "node_id": "R_1", "user": None, "content": "eyes", "created_at": "2026-01-01T00:00:00Z"}
QUERY = """query($number: Int!) { repository(owner: "acme", name: "shop") { pullRequest(number: $number) {
    author { ... on Bot { databaseId } } reviewThreads(first: 1) { nodes { isResolved } } } } }"""


@pytest.fixture(autouse=True)
def descriptions():
    if reason := why_unavailable():
        pytest.skip(reason)


def only(mismatches):
    (mismatch,) = mismatches
    return mismatch


def test_what_is_right_passes():
    assert not list(in_request("POST", REVIEWS, {}, {"event": "COMMENT", "comments": [COMMENT]}))
    assert not list(in_request("GET", "/repos/acme/shop/contents/docs/a.md", {"ref": "main"}, None))
    assert not list(in_request("GET", REVIEWS, {"per_page": "100"}, None))
    assert not list(in_reply("POST", REACTIONS, 201, REACTION))
    assert not list(in_reply("POST", REACTIONS, 502, {"message": "Bad gateway"}))
    assert not list(in_query(QUERY, {"number": 1}))
    assert not list(in_webhook("ping", {"zen": "Keep it simple."}))


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "named"),
    [
        ("POST", REVIEWS, {}, {"event": "APPROVED"}, "'APPROVED' is not one of"),
        ("POST", REVIEWS, {}, {"commit": "abc"}, "unknown key $.commit"),
        (
            "POST",
            REVIEWS,
            {},
            {"comments": [COMMENT | {"subject_type": "file"}]},
            "$.comments[].subject_type",
        ),
        ("POST", REVIEWS, {}, {"comments": [COMMENT | {"line": None}]}, "$.comments[].line"),
        ("POST", REACTIONS, {}, {}, "'content' is a required property"),
        ("GET", REVIEWS, {"perpage": "100"}, None, "unknown parameter 'perpage'"),
        ("GET", "/repos/acme/shop/pulls", {"state": "opened"}, None, "'opened' is not one of"),
        ("DELETE", REVIEWS, {}, None, "no such route"),
    ],
)
def test_a_wrong_request(method, path, query, body, named):
    assert named in only(in_request(method, path, query, body))


@pytest.mark.parametrize(
    ("status", "changed", "named"),
    [
        (201, {"id": "1"}, "$.id"),
        (201, {"created_at": "2026-01-01 00:00:00 UTC"}, "$.created_at"),
        (201, {"emoji": "eyes"}, "unknown key $.emoji"),
        (202, {}, "GitHub answers 200, 201"),
    ],
)
def test_a_wrong_reply(status, changed, named):
    assert named in only(in_reply("POST", REACTIONS, status, REACTION | changed))


def test_a_wrong_webhook():
    assert "no such event" in only(in_webhook("pull_request", {"action": "open"}))
    assert "'pull_request' is a required" in "".join(in_webhook("pull_request", {"action": "opened"}))


def test_a_wrong_query():
    assert "'resolved'" in only(in_query(QUERY.replace("isResolved", "resolved"), {"number": 1}))
    assert "'$number'" in only(in_query(QUERY, {"number": "1"}))


def test_a_wrong_graphql_schema():
    schema = graphql.build_schema("type Query { viewer: User! } type User { id: ID! login: String }")
    assert "User.login: String" in only(in_graphql_schema(schema))
