"""The rules for writing on a pull request: comments, reviews, threads and reactions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import anchors, note_text
from reviewbot.sandbox.github.anchors import Anchor
from reviewbot.sandbox.github.notes import (
    FIRST_ISSUE_COMMENT,
    FIRST_REVIEW,
    FIRST_REVIEW_COMMENT,
    REACTIONS,
    Award,
    Discussion,
    Note,
    Post,
    Review,
)
from reviewbot.sandbox.github.site import Token, User, forbidden, invalid

if TYPE_CHECKING:
    from reviewbot.sandbox.github.pull_request import PullRequest

MAX_CHARACTERS = 65_536
DIFF_COMMENT = "PullRequestReviewComment"
STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def accept_text(text: object, resource: str | None = None, *, may_be_blank: bool = False) -> str:
    if not isinstance(text, str):
        raise invalid("Body is not a string", resource, "body")
    if not may_be_blank and not text.strip():
        raise invalid("Body cannot be blank", resource, "body")
    if len(text) > MAX_CHARACTERS:
        raise invalid(f"Body is too long (maximum is {MAX_CHARACTERS} characters)", resource, "body")
    return text


def record_text(mr: PullRequest, author: User, text: str) -> None:
    mr.effects.append((author, note_text.effects(text)))


def add_comment(mr: PullRequest, user: User, text: object) -> Note:
    body = accept_text(text, "IssueComment")
    discussion = Discussion(f"comment-{mr.site.next_id()}")
    note = Note(FIRST_ISSUE_COMMENT + mr.site.next_id(), user, body, mr.touch(), discussion)
    discussion.all_notes.append(note)
    mr.discussions.append(discussion)
    record_text(mr, user, body)
    mr.notifications.append((user.username, "comment"))
    mr.fire("issue_comment", "created", user, note)
    return note


def review_commit(mr: PullRequest, commit: object, resource: str | None = None) -> str:
    """Without a commit it is the newest head, whatever the reviewer read."""
    if commit is None:
        return mr.head
    heads = [version.refs["head_sha"] for version in mr.versions]
    if commit not in heads and commit not in [sha for sha, _, _ in mr.commits]:
        raise invalid("The commitOID is not part of the pull request", resource)
    return str(commit)


def place(mr: PullRequest, commit: str, sent: Json) -> Anchor:
    repository = mr.project.repository
    base = mr.diff_refs["base_sha"] if commit == mr.head else repository.merge_base(mr.target_tip, commit)
    return anchors.place(repository, base, commit, sent)


def start_review(
    mr: PullRequest, user: User, commit: str, body: str = "", resource: str | None = None
) -> Review:
    if any(review.pending and review.author is user for review in mr.reviews):
        raise invalid("User can only have one pending review per pull request", resource)
    mr.reviews.append(Review(FIRST_REVIEW + mr.site.next_id(), user, body, mr.site.now(), commit))
    return mr.reviews[-1]


def start_thread(mr: PullRequest, review: Review, anchor: Anchor, text: object) -> Note:
    thread = Discussion(f"PRRT_{mr.site.next_id()}", anchor, anchor)
    note = add_to_thread(mr, review, thread, text)
    mr.discussions.append(thread)
    follow(mr, thread)
    return note


def add_to_thread(mr: PullRequest, review: Review, thread: Discussion, text: object) -> Note:
    if not review.pending:
        raise invalid("Review has already been submitted")
    number = FIRST_REVIEW_COMMENT + mr.site.next_id()
    thread.all_notes.append(Note(number, review.author, accept_text(text), mr.site.now(), thread, review))
    return thread.all_notes[-1]


def add_single(mr: PullRequest, token: Token, where: Anchor | Discussion, text: object) -> Note:
    """A lone comment on the diff, or a reply. GitHub wraps each in a review with no body."""
    body = accept_text(text, DIFF_COMMENT)
    if isinstance(where, Anchor):
        review = start_review(mr, token.user, where.commit, resource=DIFF_COMMENT)
        note = start_thread(mr, review, where, body)
    else:
        review = start_review(mr, token.user, mr.head, resource=DIFF_COMMENT)
        note = add_to_thread(mr, review, where, body)
    submit(mr, token, review, "COMMENT", kind="comment")
    return note


def check_verdict(mr: PullRequest, token: Token, event: object, *, says_something: bool) -> None:
    if not isinstance(event, str) or event not in STATES:
        raise invalid("Variable $event of type PullRequestReviewEvent was provided invalid value")
    if event != "COMMENT" and token.user is mr.author:
        raise invalid(
            f"Review Can not {'approve' if event == 'APPROVE' else 'request changes on'} your own pull request"
        )
    if event == "APPROVE" and not token.may_approve:
        raise invalid("GitHub Actions is not permitted to approve pull requests.")
    if event != "APPROVE" and not says_something:
        raise invalid("Review You need to leave a comment indicating the requested changes.")


def submit(
    mr: PullRequest, token: Token, review: Review, event: str, body: str = "", kind: str = "review"
) -> None:
    if not review.pending:
        raise invalid("Can not submit a review that is not pending")
    notes, user = mr.notes_of(review), review.author
    check_verdict(mr, token, event, says_something=bool((body or review.body).strip() or notes))
    was_approving = user.username in mr.approvals
    review.body, review.state, review.submitted_at = body or review.body, STATES[event], mr.touch()
    review.counts = token.can_push(mr.project)
    if event == "APPROVE":
        mr.approval_log.append(("approve", review.commit))
    elif was_approving and event == "REQUEST_CHANGES":
        mr.approval_log.append(("unapprove", mr.head))
    if user in mr.reviewers:
        mr.reviewers.remove(user)
    for post in (review, *notes):
        record_text(mr, user, post.body)
    mr.notifications.append((user.username, kind))
    mr.fire("pull_request_review", "submitted", user, review)
    for note in notes:
        mr.fire("pull_request_review_comment", "created", user, note)


def discard(mr: PullRequest, review: Review) -> None:
    if not review.pending:
        raise invalid("Can not delete a non-pending pull request review")
    for note in mr.notes_of(review):
        delete_note(mr, review.author, note)
    mr.reviews.remove(review)


def dismiss(mr: PullRequest, user: User, review: Review, message: str) -> None:
    state = review.state
    if state not in ("APPROVED", "CHANGES_REQUESTED"):
        raise invalid(f"Can not dismiss a {state.lower()} pull request review")
    if state == "APPROVED" and review in mr.verdicts:
        mr.approval_log.append(("unapprove", mr.head))
    review.state = "DISMISSED"
    record_text(mr, user, message)
    mr.touch()
    mr.fire("pull_request_review", "dismissed", user, review, {"state": state.lower(), "message": message})


def edit(mr: PullRequest, user: User, post: Note | Review, text: object) -> None:
    previous, body = post.body, accept_text(text, type(post).__name__)
    if isinstance(post, Review) and not previous and not post.pending:
        raise invalid("Could not edit a review with a missing body.")
    if body == previous:
        return
    post.body = body
    if post.visible_to(None):
        post.edited_at, post.editor = mr.touch(), user
        record_text(mr, user, body)
        mr.fire(_event_name(post), "edited", user, post, {"changes": {"body": {"from": previous}}})


def delete_note(mr: PullRequest, user: User, note: Note) -> None:
    if note.visible_to(None):
        mr.fire(_event_name(note), "deleted", user, note)
    note.discussion.all_notes.remove(note)
    if not note.discussion.all_notes:
        mr.discussions.remove(note.discussion)


def may_resolve(mr: PullRequest, token: Token) -> bool:
    may_write = token.allows(mr.project, "pull_requests", "write")
    return may_write and (token.can_push(mr.project) or (token.user is mr.author and not token.installation))


def resolve(mr: PullRequest, token: Token, thread: Discussion, resolved: bool) -> None:
    if thread.individual or not may_resolve(mr, token):
        raise forbidden(token.refusal)
    if thread.resolved != resolved:
        thread.resolved_by = token.user if resolved else None
        mr.fire("pull_request_review_thread", "resolved" if resolved else "unresolved", token.user, thread)


def react(mr: PullRequest, user: User, content: object, post: Post | None) -> Award:
    """Reacting again gives the first reaction. It fires no event and changes no `updated_at`."""
    if not isinstance(content, str) or content not in REACTIONS:
        raise invalid("content is not included in the list", "Reaction", "content")
    awards = (post or mr).awards
    if not any(award.user is user and award.content == content for award in awards):
        awards.append(Award(mr.site.next_id(), content, user, mr.site.now()))
    return next(award for award in awards if award.user is user and award.content == content)


def follow(mr: PullRequest, thread: Discussion) -> None:
    """Move a thread to the newest version, or outdate it."""
    anchor, base = thread.anchor, mr.diff_refs["base_sha"]
    if anchor and not thread.outdated and (anchor.base, anchor.commit) != (base, mr.head):
        moved = anchors.trace(mr.project.repository, anchor, base, mr.head)
        thread.anchor, thread.outdated = moved or anchor, moved is None


def _event_name(post: Note | Review) -> str:
    if isinstance(post, Review):
        return "pull_request_review"
    return "pull_request_review_comment" if post.review else "issue_comment"
