"""Comments in the conversation and on the diff, and reactions."""

from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import anchors, note_rules
from reviewbot.sandbox.github.api import entities
from reviewbot.sandbox.github.api.routing import ISSUE, PAGING, PULL, REPO, Call, Route
from reviewbot.sandbox.github.note_rules import DIFF_COMMENT
from reviewbot.sandbox.github.notes import Note
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import WRITE, forbidden, invalid, not_found

# The two kinds of comment have the same routes, under `issues` and under `pulls`.
COMMENT = f"{REPO}/(?P<kind>issues|pulls)/comments/:comment"


def _show(mr: PullRequest, note: Note) -> Json:
    shown = entities.review_comment(mr, note) if note.review else entities.issue_comment(mr, note)
    if note.discussion.outdated:
        del shown["line"]  # The REST description allows no null here, unlike those of webhooks and GraphQL.
    return shown


def _find(call: Call, access: str) -> tuple[PullRequest, Note]:
    for mr in call.allowed("pull_requests", access).merge_requests:
        for note in mr.notes_seen_by(call.viewer):
            if (str(note.id), "pulls" if note.review else "issues") == (
                call.names["comment"],
                call.names["kind"],
            ):
                return mr, note
    raise not_found()


def _find_to_change(call: Call) -> tuple[PullRequest, Note]:
    mr, note = _find(call, "write")
    if note.author is not call.user:
        call.allowed("pull_requests", "write", WRITE)
    return mr, note


def _list(call: Call, *, on_diff: bool) -> Reply:
    call.only(*PAGING)
    mr = call.mr
    return call.page(
        [note for note in mr.notes if bool(note.review) == on_diff], lambda note: _show(mr, note)
    )


def create_comment(call: Call) -> Reply:
    call.only("body")
    mr = call.pull("write")
    return reply(_show(mr, note_rules.add_comment(mr, call.user, call.required("body"))), 201)


def create_diff_comment(call: Call) -> Reply:
    call.only("body", "commit_id", "in_reply_to", "subject_type", *anchors.FIELDS)
    mr = call.pull("write")
    if call.params.get("in_reply_to") is not None:
        return _reply_to(call, mr, call.params["in_reply_to"])
    try:
        anchor = note_rules.place(
            mr, note_rules.review_commit(mr, call.required("commit_id"), DIFF_COMMENT), call.params
        )
    except anchors.BadAnchor as reason:
        raise invalid(str(reason), DIFF_COMMENT, "pull_request_review_thread.line") from None
    return reply(_show(mr, note_rules.add_single(mr, call.token, anchor, call.required("body"))), 201)


def create_reply(call: Call) -> Reply:
    call.only("body")
    mr = call.pull("write")
    if call.token.installation:
        raise forbidden(call.token.refusal)
    return _reply_to(call, mr, call.names["comment"])


def _reply_to(call: Call, mr: PullRequest, first: object) -> Reply:
    for thread in mr.threads:
        if str(thread.notes[0].id) == str(first):
            return reply(_show(mr, note_rules.add_single(mr, call.token, thread, call.required("body"))), 201)
    raise invalid("in_reply_to must be the first comment of a thread", DIFF_COMMENT, "in_reply_to")


def edit_comment(call: Call) -> Reply:
    call.only("body")
    mr, note = _find_to_change(call)
    note_rules.edit(mr, call.user, note, call.required("body"))
    return reply(_show(mr, note))


def delete_comment(call: Call) -> Reply:
    mr, note = _find_to_change(call)
    note_rules.delete_note(mr, call.user, note)
    return Reply(204)


def _reacted_to(call: Call, access: str) -> tuple[PullRequest, Note | None]:
    return _find(call, access) if "comment" in call.names else (call.pull(access), None)


def list_reactions(call: Call) -> Reply:
    call.only(*PAGING, "content")
    mr, note = _reacted_to(call, "read")
    awards = [award for award in (note or mr).awards if call.params.get("content") in (None, award.content)]
    return call.page(awards, lambda award: entities.reaction(call.site, award))


def add_reaction(call: Call) -> Reply:
    call.only("content")
    mr, note = _reacted_to(call, "write")
    earlier = list((note or mr).awards)
    award = note_rules.react(mr, call.user, call.required("content"), note)
    return reply(entities.reaction(call.site, award), 200 if award in earlier else 201)


def delete_reaction(call: Call) -> Reply:
    mr, note = _reacted_to(call, "write")
    awards = (note or mr).awards
    for award in awards:
        if str(award.id) == call.names["reaction"] and award.user is call.user:
            awards.remove(award)
            return Reply(204)
    raise not_found()


ROUTES: list[Route] = [
    ("GET", f"{ISSUE}/comments", lambda call: _list(call, on_diff=False)),
    ("POST", f"{ISSUE}/comments", create_comment),
    ("GET", f"{PULL}/comments", lambda call: _list(call, on_diff=True)),
    ("POST", f"{PULL}/comments", create_diff_comment),
    ("POST", f"{PULL}/comments/:comment/replies", create_reply),
    ("GET", COMMENT, lambda call: reply(_show(*_find(call, "read")))),
    ("PATCH", COMMENT, edit_comment),
    ("DELETE", COMMENT, delete_comment),
    *(("GET", f"{target}/reactions", list_reactions) for target in (ISSUE, COMMENT)),
    *(("POST", f"{target}/reactions", add_reaction) for target in (ISSUE, COMMENT)),
    *(("DELETE", f"{target}/reactions/:reaction", delete_reaction) for target in (ISSUE, COMMENT)),
]
