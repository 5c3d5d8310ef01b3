"""The rules for writing on a merge request: notes, threads, drafts and emoji."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.routing import ApiError
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab import note_text, positions
from reviewbot.sandbox.gitlab.notes import Award, Discussion, Draft, Note, QuickAction
from reviewbot.sandbox.gitlab.site import DEVELOPER, User, forbidden

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest

MAX_NOTE_CHARACTERS = 1_000_000
MAX_NOTES = 5_000


def new_discussion(mr: MergeRequest, *, individual: bool, position: Json | None = None) -> Discussion:
    """A discussion that joins the merge request with its first note."""
    name = hashlib.sha1(b"%d" % mr.site.next_id()).hexdigest()
    return Discussion(name, individual, position, position)


def add_system_note(mr: MergeRequest, user: User, body: str, discussion: Discussion | None = None) -> None:
    _append(mr, discussion or new_discussion(mr, individual=True), user, body).system = True


def add_note(
    mr: MergeRequest, user: User, text: str, discussion: Discussion, *, in_review: bool = False
) -> Note | None:
    """Returns None for a text that held only quick actions."""
    if discussion.notes and discussion.notes[0].system:
        raise ApiError(400, "400 Bad request - Replies to system notes are not allowed")
    if sum(len(each.notes) for each in mr.discussions) >= MAX_NOTES:
        raise forbidden()
    body = _accept_text(mr, user, text)
    if not body:
        return None
    was_resolved = discussion.resolved
    if discussion.notes:
        discussion.individual = False
    note = _append(mr, discussion, user, body)
    note.mentions = note_text.find_mentions(body)
    if was_resolved:
        discussion.mark(user, note.created_at)
    if not in_review:
        mr.notifications.append((user.username, "comment"))
    mr.fire_note(note, "create")
    return note


def start_thread(
    mr: MergeRequest, user: User, text: str, position: Json | None, *, in_review: bool = False
) -> Note | None:
    discussion = new_discussion(mr, individual=False, position=position)
    if position:
        positions.require_complete(position)
        if not _has_version(mr, position):
            # GitLab finds this out only after it has saved the note.
            discussion.outdated = True
            add_note(mr, user, text, discussion)
            raise ApiError(500, "500 Internal Server Error")
        discussion.line_code = line_code(mr, position)
        if not discussion.line_code:
            raise positions.invalid_note(positions.BAD_LINE)
        _follow(mr, discussion)
    return add_note(mr, user, text, discussion, in_review=in_review)


def line_code(mr: MergeRequest, position: Json) -> str | None:
    return positions.line_code(mr.project.repository, position) if _has_version(mr, position) else None


def edit_note(mr: MergeRequest, user: User, note: Note, text: str) -> None:
    if note.system or note.author is not user:
        raise forbidden()
    body = _accept_text(mr, user, text)
    if not body:
        delete_note(mr, note)
        return
    if body == note.body:
        return
    note.body = body
    note.mentions = list(dict.fromkeys([*note.mentions, *note_text.find_mentions(body)]))
    note.updated_at = mr.touch()
    note.edited_at = note.updated_at
    mr.fire_note(note, "update")


def delete_note(mr: MergeRequest, note: Note) -> None:
    note.discussion.notes.remove(note)
    if not note.discussion.notes:
        mr.discussions.remove(note.discussion)


def resolve(mr: MergeRequest, user: User, discussion: Discussion, resolved: bool) -> None:
    if discussion.individual or (user is not mr.author and mr.project.level(user) < DEVELOPER):
        raise forbidden()
    discussion.mark(user if resolved else None, mr.touch())
    _announce_if_all_resolved(mr, user)


def _announce_if_all_resolved(mr: MergeRequest, user: User) -> None:
    if not mr.unresolved and any(each.resolved for each in mr.discussions):
        mr.notifications.append((user.username, "all resolved"))
        mr.fire("update", user)


def follow_push(mr: MergeRequest) -> None:
    """Move each thread to the newest version, or outdate it."""
    for thread in mr.threads:
        if thread.outdated:
            continue
        _follow(mr, thread)
        if thread.outdated:
            add_system_note(
                mr, mr.author, f"changed this line in version {len(mr.versions)} of the diff", thread
            )
            if mr.project.resolve_outdated_diff_discussions:
                thread.mark(mr.author, mr.touch())


def publish_review(mr: MergeRequest, user: User) -> None:
    """All of the user's drafts. They are deleted only at the end, so an error leaves notes and drafts both."""
    drafts = [draft for draft in mr.drafts if draft.author is user]
    for draft in drafts:
        publish(mr, draft)
    if drafts:
        mr.drafts = [draft for draft in mr.drafts if draft not in drafts]
        mr.notifications.append((user.username, "review"))
        _announce_if_all_resolved(mr, user)


def publish(mr: MergeRequest, draft: Draft) -> None:
    """A draft on a bad line, or in a deleted thread, just vanishes. One with no position becomes a thread."""
    if draft.reply_to in mr.discussions and draft.reply_to:
        add_note(mr, draft.author, draft.text, draft.reply_to, in_review=True)
        draft.reply_to.mark(draft.author if draft.resolve else None, mr.touch())
    elif not draft.reply_to and (not draft.position or line_code(mr, draft.position)):
        start_thread(mr, draft.author, draft.text, draft.position, in_review=True)


def add_award(mr: MergeRequest, user: User, name: str, note: Note | None) -> Award:
    awards = (note or mr).awards
    if any(award.user is user and award.name == name for award in awards):
        raise ApiError(404, "404 Award Emoji Name has already been taken Not Found")
    awards.append(Award(mr.site.next_id(), name, user, mr.site.now()))
    if note:
        note.updated_at = mr.site.now()
    return awards[-1]


def run_quick_actions(mr: MergeRequest, user: User, text: str) -> str:
    """Record every command, carry out those that change what is modelled here, and return the rest."""
    body, commands = note_text.extract_commands(text)
    for name, argument in commands:
        mr.quick_actions.append(QuickAction(user.username, name, argument))
        if name == "approve" and mr.may_approve(user):
            mr.approve(user)
        elif name == "unapprove" and user.username in mr.approvals:
            mr.unapprove(user)
        elif name == "close" and mr.state == "opened" and mr.project.level(user) >= DEVELOPER:
            mr.close()
        elif (name, argument) == ("submit_review", "requested_changes") or (
            name == "request_changes" and user in mr.reviewers
        ):
            mr.request_changes(user)
    return body


def _accept_text(mr: MergeRequest, user: User, text: str) -> str:
    if not text.strip():
        raise positions.invalid_note(':note=>["can\'t be blank"]')
    if len(text) > MAX_NOTE_CHARACTERS:
        raise positions.invalid_note(f':note=>["is too long (maximum is {MAX_NOTE_CHARACTERS} characters)"]')
    return run_quick_actions(mr, user, text)


def _append(mr: MergeRequest, discussion: Discussion, user: User, body: str) -> Note:
    now = mr.touch()
    if not discussion.notes:
        mr.discussions.append(discussion)
    discussion.notes.append(Note(mr.site.next_id(), discussion, user, body, now, now))
    discussion.notes[-1].internal = discussion.notes[0].internal
    return discussion.notes[-1]


def _has_version(mr: MergeRequest, position: Json) -> bool:
    return any(version.refs.items() <= position.items() for version in mr.versions)


def _follow(mr: MergeRequest, thread: Discussion) -> None:
    if thread.position and not mr.diff_refs.items() <= thread.position.items():
        moved = positions.trace(mr.project.repository, thread.position, mr.diff_refs)
        thread.position, thread.outdated = moved or thread.position, moved is None
