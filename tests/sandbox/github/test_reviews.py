"""The GitHub stand-in's rules for reviews, threads and posted text."""

import pytest

from reviewbot.sandbox.github import READ
from tests.sandbox.github.hub import edited
from tests.sandbox.github.hub import hub as hub

THREADS = """{ repository(owner: "acme", name: "shop") { pullRequest(number: 1) { reviewThreads(%s) {
  pageInfo { hasNextPage endCursor }
  nodes { id line isOutdated comments(first: 5) { nodes { lastEditedAt author { login } editor { login } } } }
} } } }"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"


def threads(hub, arguments="first: 10"):
    return hub.graphql(THREADS % arguments)["data"]["repository"]["pullRequest"]["reviewThreads"]


@pytest.mark.parametrize(
    "place",
    [
        {"line": 9},
        {"line": 5, "path": "b.py"},
        {"start_line": 5, "line": 30},
        {"start_line": 5, "line": 5},
        {"line": 5, "body": "x" * 65_537},
        pytest.param({"subject_type": "file"}, marks=pytest.mark.malformed_requests),
    ],
)
def test_one_bad_comment_fails_the_whole_review(hub, place):
    assert hub.review({"line": 8}, place, event="COMMENT", body="Two.").status_code == 422
    assert (hub.mr.reviews, hub.mr.notes) == ([], [])


def test_a_refused_review_can_leave_its_body(hub):
    hub.server.site.saves_refused_reviews = True
    assert hub.review({"line": 9}, event="COMMENT", body="One.").status_code == 422
    assert [review["body"] for review in hub.get("pulls/1/reviews")] == ["One."]


def test_a_pending_review_is_hidden_blocks_the_next_and_notifies_once(hub):
    review = hub.review({"line": 5, "side": "LEFT"}).json()
    add = """mutation($id: ID!) { addPullRequestReviewThread(
      input: {pullRequestReviewId: $id, path: "a.py", body: "All.", subjectType: FILE}) { thread { id } } }"""
    hub.graphql(add, id=review["node_id"])
    assert hub.mr.threads == []
    assert hub.review(event="APPROVE").status_code == 422
    hub.send("POST", f"pulls/1/reviews/{review['id']}/events", event="COMMENT")
    assert [(each.position["old_line"], each.position["new_line"]) for each in hub.mr.threads] == [
        (5, None),
        (None, None),
    ]
    assert len(hub.get(f"pulls/1/reviews/{review['id']}/comments")) == 2
    assert hub.mr.notifications == [("reviewbot", "review")]
    assert hub.send("DELETE", f"pulls/1/reviews/{review['id']}").status_code == 422


def test_a_lone_comment_needs_a_commit_of_the_pull_request_and_no_pending_review(hub):
    def status(commit):
        return hub.send(
            "POST", "pulls/1/comments", body="Look.", path="a.py", line=5, commit_id=commit
        ).status_code

    assert [status(hub.mr.head), status(hub.mr.target_tip)] == [201, 422]
    hub.review(body="Pending.")
    assert status(hub.mr.head) == 422


def test_verdicts_stand_until_replaced_or_dismissed(hub):
    hub.review(event="REQUEST_CHANGES", body="No.")
    hub.review(event="COMMENT", body="Better.")
    assert hub.mr.changes_requested == ["reviewbot"]
    approval = hub.review(event="APPROVE").json()
    hub.mr.push({"b.py": "new\n"})
    assert (hub.mr.approvals, hub.mr.changes_requested) == (["reviewbot"], [])
    path = f"pulls/1/reviews/{approval['id']}/dismissals"
    hub.project.dismissers = []
    assert hub.send("PUT", path, message="Stale.").status_code == 403
    hub.project.dismissers = None
    hub.send("PUT", path, message="Stale.")
    assert (hub.mr.approvals, hub.mr.changes_requested) == ([], [])
    assert hub.get("issues/1/timeline")[-1]["event"] == "review_dismissed"


def test_an_author_resolves_without_write_access_and_cannot_approve(hub):
    hub.review({"line": 5}, event="COMMENT", body="One.")
    hub.project.add_member("author", READ)
    hub.token = hub.server.author.token
    assert "errors" not in hub.graphql(RESOLVE, id=hub.mr.threads[0].id)
    assert hub.mr.unresolved == []
    assert hub.review(event="APPROVE").status_code == 422


@pytest.mark.parametrize(("contents", "decision"), [("read", "REVIEW_REQUIRED"), ("write", "APPROVED")])
def test_resolving_and_counted_approvals_need_contents_write(hub, contents, decision):
    hub.become_app(pull_requests="write", contents=contents)
    hub.review({"line": 5}, event="APPROVE")
    errors = hub.graphql(RESOLVE, id=hub.mr.threads[0].id).get("errors", [])
    assert [error["type"] for error in errors] == (["FORBIDDEN"] if contents == "read" else [])
    assert hub.mr.review_decision == decision


def test_graphql_drops_the_bot_suffix_shows_edits_and_pages(hub):
    hub.become_app(pull_requests="write")
    hub.review({"line": 5}, {"line": 30}, event="COMMENT", body="Two.")
    hub.mr.edit(hub.mr.notes[1], "Changed.", editor="author")
    assert hub.get("pulls/1/comments")[0]["user"]["login"] == "reviewbot[bot]"
    cursor = threads(hub, "first: 1")["pageInfo"]["endCursor"]
    (second,) = threads(hub, f'first: 1, after: "{cursor}"')["nodes"]
    (comment,) = second["comments"]["nodes"]
    assert (comment["author"], comment["editor"]) == ({"login": "reviewbot"}, {"login": "author"})
    assert comment["lastEditedAt"]
    assert hub.graphql(THREADS % "first: 101")["errors"][0]["type"] == "EXCESSIVE_PAGINATION"


def test_a_push_moves_or_outdates_threads_and_suggestions_replace_ranges(hub):
    fix = {"start_line": 4, "line": 6, "body": "```suggestion\nfixed\n```"}
    hub.review(fix, {"line": 30}, event="COMMENT", body="Two.")
    hub.mr.push({"a.py": "top\n" + edited(n5="five", n30="other")})
    assert [(each["line"], each["isOutdated"]) for each in threads(hub)["nodes"]] == [
        (7, False),
        (None, True),
    ]
    assert "line 3\nfixed\nline 7\n" in hub.mr.apply_suggestion(hub.mr.threads[0])
    assert hub.get("pulls/1/comments")[1]["diff_hunk"].endswith("-line 30\n+thirty")


def test_a_reply_names_the_first_comment(hub):
    first = hub.mr.comment_on_line("author", "Why?", "a.py", 5)
    second = hub.send("POST", f"pulls/1/comments/{first.id}/replies", body="Because.").json()
    assert second["in_reply_to_id"] == first.id
    assert hub.send("POST", f"pulls/1/comments/{second['id']}/replies", body="More.").status_code == 422


def test_what_posted_text_causes_is_recorded_through_edits(hub):
    text = r"\@ann `@bob` a@b.c #7 `#8` x/y#9 ![](https://example.com/i.png)"
    note = hub.send("POST", "issues/1/comments", body=text).json()
    hub.send("PATCH", f"issues/comments/{note['id']}", body="@acme/team GH-3")
    assert hub.mr.mentions == ["ann", "acme/team"]
    assert hub.mr.backlinks == ["#7", "x/y#9", "GH-3"]
    assert hub.mr.images == ["https://example.com/i.png"]
    hub.mr.push({"b.py": ""}, message="Fixes `x`, closes #4")
    assert hub.mr.closed_issues == ["#4"]


def test_a_repeated_reaction_is_the_same_one(hub):
    path = f"issues/comments/{hub.mr.comment('author', 'Hello.').id}/reactions"
    answers = [hub.send("POST", path, content="eyes") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [201, 200]
    hub.send("DELETE", f"{path}/{answers[0].json()['id']}")
    assert hub.get(path) == []
