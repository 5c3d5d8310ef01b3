"""Reviews: making, submitting, editing, deleting and dismissing them."""

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import anchors, note_rules
from reviewbot.sandbox.github.api import entities
from reviewbot.sandbox.github.api.routing import PAGING, PULL, Call, Route
from reviewbot.sandbox.github.notes import Note, Review
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import ADMIN, WRITE, forbidden, invalid, not_found

REVIEW = f"{PULL}/reviews/:review"


def _find(call: Call, access: str) -> tuple[PullRequest, Review]:
    mr = call.pull(access)
    for review in mr.reviews:
        if str(review.id) == call.names["review"] and review.visible_to(call.viewer):
            return mr, review
    raise not_found()


def _body(call: Call) -> str:
    return note_rules.accept_text(call.params.get("body") or "", may_be_blank=True)


def list_reviews(call: Call) -> Reply:
    call.only(*PAGING)
    mr = call.mr
    return call.page(
        [each for each in mr.reviews if each.visible_to(call.viewer)], lambda each: entities.review(mr, each)
    )


def create_review(call: Call) -> Reply:
    """All or nothing. The refusal of a bad line does not say which comment has it."""
    call.only("commit_id", "event", "body", "comments")
    mr, body, event = call.pull("write"), _body(call), call.params.get("event")
    commit = note_rules.review_commit(mr, call.params.get("commit_id"))
    comments: list[Json] = call.params.get("comments") or []
    for comment in comments:
        if "subject_type" in comment:
            raise invalid("Field subjectType is not defined on DraftPullRequestReviewThread")
        if set(comment) - {"body", *anchors.FIELDS}:
            raise Unsupported
        note_rules.accept_text(comment.get("body"))
    if event is not None:
        note_rules.check_verdict(mr, call.token, event, says_something=bool(body.strip()))
    try:
        placed = [(note_rules.place(mr, commit, comment), comment["body"]) for comment in comments]
    except anchors.BadAnchor as reason:
        if call.site.saves_refused_reviews:
            _save(call, note_rules.start_review(mr, call.user, commit, body))
        raise invalid(str(reason)) from None
    review = note_rules.start_review(mr, call.user, commit, body)
    for anchor, text in placed:
        note_rules.start_thread(mr, review, anchor, text)
    return _save(call, review)


def _save(call: Call, review: Review) -> Reply:
    if event := call.params.get("event"):
        note_rules.submit(call.mr, call.token, review, event)
    return reply(entities.review(call.mr, review))


def submit_review(call: Call) -> Reply:
    call.only("event", "body")
    mr, review = _find(call, "write")
    note_rules.submit(mr, call.token, review, call.required("event"), _body(call))
    return reply(entities.review(mr, review))


def edit_review(call: Call) -> Reply:
    call.only("body")
    mr, review = _find(call, "write")
    if review.author is not call.user:
        call.allowed("pull_requests", "write", WRITE)
    note_rules.edit(mr, call.user, review, call.required("body"))
    return reply(entities.review(mr, review))


def delete_review(call: Call) -> Reply:
    mr, review = _find(call, "write")
    note_rules.discard(mr, review)
    return reply(entities.review(mr, review))


def dismiss_review(call: Call) -> Reply:
    call.only("message", "event")
    mr, review = _find(call, "write")
    project = call.allowed("pull_requests", "write", WRITE)
    listed = project.dismissers is None or call.user in project.dismissers
    if mr.target_branch in project.protected and not listed and project.level(call.user) < ADMIN:
        raise forbidden("You are not allowed to dismiss reviews on this protected branch.")
    note_rules.dismiss(mr, call.user, review, note_rules.accept_text(call.required("message")))
    return reply(entities.review(mr, review))


def review_comments(call: Call) -> Reply:
    """This older route gives only `position`, and no line or side."""
    call.only(*PAGING)
    mr, review = _find(call, "read")

    def show(note: Note) -> Json:
        shown = entities.review_comment(mr, note)
        return {
            key: value for key, value in shown.items() if not key.endswith(("line", "side", "subject_type"))
        }

    return call.page(mr.notes_of(review), show)


ROUTES: list[Route] = [
    ("GET", f"{PULL}/reviews", list_reviews),
    ("POST", f"{PULL}/reviews", create_review),
    ("GET", REVIEW, lambda call: reply(entities.review(*_find(call, "read")))),
    ("PUT", REVIEW, edit_review),
    ("DELETE", REVIEW, delete_review),
    ("POST", f"{REVIEW}/events", submit_review),
    ("PUT", f"{REVIEW}/dismissals", dismiss_review),
    ("GET", f"{REVIEW}/comments", review_comments),
]
