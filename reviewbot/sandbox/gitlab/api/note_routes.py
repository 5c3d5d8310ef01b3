"""Routes for notes, discussions, drafts and emoji."""

from functools import partial

from reviewbot.sandbox.forge.routing import ApiError, Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab import note_rules, positions
from reviewbot.sandbox.gitlab.api import entities
from reviewbot.sandbox.gitlab.api.routing import MERGE_REQUEST, Call, Route
from reviewbot.sandbox.gitlab.notes import Award, Discussion, Draft, Note
from reviewbot.sandbox.gitlab.site import MAINTAINER, forbidden, not_found, unauthorized

NOTES, DISCUSSIONS, DRAFTS = (f"{MERGE_REQUEST}/{name}" for name in ("notes", "discussions", "draft_notes"))
COMMANDS_ONLY = {"commands_changes": {}, "summary": ["Commands applied"]}


def _discussion(call: Call) -> Discussion:
    return call.find("discussion", call.mr.discussions)


def _note(call: Call) -> Note:
    return call.find("note", _discussion(call).notes if "discussion" in call.names else call.mr.all_notes)


def _position(call: Call) -> Json | None:
    return None if call.params.get("position") is None else positions.read_position(call.params["position"])


def list_notes(call: Call) -> Reply:
    left_out = {"only_comments": True, "only_activity": False}.get(call.params.get("activity_filter", ""))
    notes = [note for note in call.mr.all_notes if note.system is not left_out]
    return call.page(call.sort(notes), partial(entities.note, call.mr))


def create_note(call: Call) -> Reply:
    mr = call.mr
    discussion = (
        _discussion(call) if "discussion" in call.names else note_rules.new_discussion(mr, individual=True)
    )
    note = note_rules.add_note(mr, call.user, call.required("body"), discussion)
    if note is None:
        return reply(COMMANDS_ONLY, 202)
    note.internal = call.flag("internal") or discussion.notes[0].internal
    return reply(entities.note(mr, note), 201)


def edit_note(call: Call) -> Reply:
    note = _note(call)
    if "discussion" in call.names and "resolved" in call.params:
        if "body" in call.params:
            raise ApiError(400, "body, resolved are mutually exclusive", "error")
        note_rules.resolve(call.mr, call.user, note.discussion, call.flag("resolved"))
    else:
        note_rules.edit_note(call.mr, call.user, note, call.required("body"))
    return reply(entities.note(call.mr, note))


def delete_note(call: Call) -> Reply:
    note = _note(call)
    if note.system or (note.author is not call.user and call.project.level(call.user) < MAINTAINER):
        raise forbidden()
    note_rules.delete_note(call.mr, note)
    return Reply(204)


def create_discussion(call: Call) -> Reply:
    note = note_rules.start_thread(call.mr, call.user, call.required("body"), _position(call))
    return reply(entities.discussion(call.mr, note.discussion), 201) if note else reply(COMMANDS_ONLY, 202)


def resolve_discussion(call: Call) -> Reply:
    call.required("resolved")
    note_rules.resolve(call.mr, call.user, _discussion(call), call.flag("resolved"))
    return reply(entities.discussion(call.mr, _discussion(call)))


def _drafts(call: Call) -> list[Draft]:
    return [draft for draft in call.mr.drafts if draft.author is call.user]


def create_draft(call: Call) -> Reply:
    mr, parent = call.mr, call.params.get("in_reply_to_discussion_id")
    reply_to = next((discussion for discussion in mr.discussions if discussion.id == parent), None)
    if parent and not reply_to:
        raise not_found("Discussion")
    text, resolve = call.required("note"), call.flag("resolve_discussion")
    mr.drafts.append(Draft(call.site.next_id(), call.user, text, _position(call), reply_to, resolve))
    return reply(entities.draft(mr, mr.drafts[-1]), 201)


def edit_draft(call: Call) -> Reply:
    draft = call.find("draft", _drafts(call))
    draft.text, draft.position = call.params.get("note", draft.text), _position(call)
    return reply(entities.draft(call.mr, draft))


def delete_draft(call: Call) -> Reply:
    call.mr.drafts.remove(call.find("draft", _drafts(call)))
    return Reply(204)


def publish_drafts(call: Call) -> Reply:
    mr = call.mr
    note_rules.publish_review(mr, call.user)
    if not call.site.has_review_options:
        return Reply(204)
    if call.params.get("note"):
        mr.comment(call.user, call.params["note"])
    if call.params.get("reviewer_state") == "requested_changes":
        mr.request_changes(call.user)
    elif call.params.get("reviewer_state") == "reviewed":
        mr.withdraw_change_request(call.user)
    return Reply(204)


def _awards(call: Call) -> list[Award]:
    return _note(call).awards if "note" in call.names else call.mr.awards


def create_award(call: Call) -> Reply:
    note = _note(call) if "note" in call.names else None
    award = note_rules.add_award(call.mr, call.user, call.required("name"), note)
    return reply(entities.award(call.site, award), 201)


def delete_award(call: Call) -> Reply:
    award = call.find("award", _awards(call))
    if award.user is not call.user:
        raise unauthorized()
    _awards(call).remove(award)
    return Reply(204)


ROUTES: list[Route] = [
    ("GET", NOTES, list_notes),
    ("GET", DISCUSSIONS, lambda call: call.page(call.mr.discussions, partial(entities.discussion, call.mr))),
    ("POST", DISCUSSIONS, create_discussion),
    (
        "GET",
        f"{DISCUSSIONS}/:discussion",
        lambda call: reply(entities.discussion(call.mr, _discussion(call))),
    ),
    ("PUT", f"{DISCUSSIONS}/:discussion", resolve_discussion),
    ("GET", DRAFTS, lambda call: reply([entities.draft(call.mr, draft) for draft in _drafts(call)])),
    ("POST", DRAFTS, create_draft),
    ("PUT", f"{DRAFTS}/:draft", edit_draft),
    ("DELETE", f"{DRAFTS}/:draft", delete_draft),
    ("POST", f"{DRAFTS}/bulk_publish", publish_drafts),
]
for notes in (NOTES, f"{DISCUSSIONS}/:discussion/notes"):
    ROUTES += [
        ("POST", notes, create_note),
        ("GET", f"{notes}/:note", lambda call: reply(entities.note(call.mr, _note(call)))),
        ("PUT", f"{notes}/:note", edit_note),
        ("DELETE", f"{notes}/:note", delete_note),
    ]
for emoji in (f"{MERGE_REQUEST}/award_emoji", f"{NOTES}/:note/award_emoji"):
    ROUTES += [
        ("GET", emoji, lambda call: call.page(_awards(call), partial(entities.award, call.site))),
        ("POST", emoji, create_award),
        ("DELETE", f"{emoji}/:award", delete_award),
    ]
