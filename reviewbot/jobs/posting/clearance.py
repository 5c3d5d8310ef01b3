"""A person's approval stands in for the reading of unread files. It is read from the forge, so CI sees it too."""

from reviewbot.core.change_request import Snapshot
from reviewbot.core.notes.bot_notes import BotNotes
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.lookups import read_people


def find_clearer(change: ChangeRequest, bot_notes: BotNotes, snapshot: Snapshot, state: ReviewState) -> str:
    """The user name of a writer who approved the very change that `state` describes. Empty if none did."""
    if not state.unread or (state.version, state.target_branch) != (snapshot.version, snapshot.target_branch):
        return ""
    excluded = (snapshot.author.id, change.forge.bot.id)
    approvals = [approval for approval in change.approvals() if approval.user.id not in excluded]
    # An approval can outlive a push, so only its time ties it to a head.
    since = change.current_since(snapshot) if approvals else None
    if since is None:
        return ""
    people = read_people(change, snapshot)
    for approval in approvals:
        given = approval.approved_at
        user = approval.user
        if given and given > since and not people.is_bot(user) and people.may_overrule(user):
            return user.username
    return ""
