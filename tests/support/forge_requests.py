"""What the bot asks of a forge, by one name for both, so that a test can aim a fault at it."""

from collections.abc import Callable
from typing import NamedTuple


class Route(NamedTuple):
    method: str
    path: str
    when: Callable = lambda request: True


def _graphql(word):
    return Route("POST", "/graphql$", lambda request: word in request.params["query"])


def _review(event):
    return Route("POST", r"/pulls/\d+/reviews$", lambda request: request.params.get("event") == event)


ROUTES = {
    "gitlab": {
        "read anything": Route("GET", "/api/"),
        "read own user": Route("GET", "/user$"),
        "list changes": Route("GET", "/merge_requests$"),
        "read change": Route("GET", r"/merge_requests/\d+$"),
        "read branch": Route("GET", "/repository/branches"),
        "fetch": Route("GET", "/info/refs$"),
        "read commits": Route("GET", r"/merge_requests/\d+/commits$"),
        "read notes": Route("GET", "/discussions$"),
        "begin batch": Route("POST", "/draft_notes$"),
        "publish batch": Route("POST", "/bulk_publish$"),
        "post lone thread": Route("POST", "/discussions$"),
        "post summary": Route("POST", r"/merge_requests/\d+/notes$"),
        "edit summary": Route("PUT", r"/merge_requests/\d+/notes/\d+$"),
        "reply": Route("POST", r"/discussions/\w+/notes$"),
        "resolve": Route("PUT", r"/discussions/\w+$"),
        "approve": Route("POST", "/approve$"),
        "unapprove": Route("POST", "/unapprove$"),
        "request changes": Route("POST", "/graphql$"),
        "set gate": Route("POST", "/statuses/"),
    },
    "github": {
        "read anything": Route("GET", "/api/"),
        "read own user": Route("GET", "/user$"),
        "list changes": Route("GET", "/pulls$"),
        "read change": Route("GET", r"/pulls/\d+$"),
        "read branch": Route("GET", "/branches/"),
        "fetch": Route("GET", "/info/refs$"),
        "read commits": _graphql("commits("),
        "read notes": _graphql("reviewThreads"),
        "begin batch": _review(None),
        "publish batch": Route("POST", r"/reviews/\d+/events$"),
        "post lone thread": Route("POST", r"/pulls/\d+/comments$"),
        "post summary": Route("POST", r"/issues/\d+/comments$"),
        "edit summary": Route("PATCH", r"/issues/comments/\d+$"),
        "reply": _graphql("addPullRequestReviewThreadReply"),
        "resolve": _graphql("esolveReviewThread"),
        "approve": _review("APPROVE"),
        "unapprove": Route("PUT", "/dismissals$"),
        "request changes": _review("REQUEST_CHANGES"),
        "set gate": Route("POST", "/check-runs$"),
    },
}
