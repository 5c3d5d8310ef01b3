"""Break glass: a person overrides the verdict for one head. It is read from the notes, so CI sees it too."""

from datetime import datetime
from typing import TYPE_CHECKING

from reviewbot.core import answers, limits
from reviewbot.core.markers import Answer
from reviewbot.core.merge_request import MergeRequest, Note
from reviewbot.core.secrets import mask
from reviewbot.core.speech import glass_reason
from reviewbot.core.state import Override
from reviewbot.core.threads import Board
from reviewbot.pipeline.talk import say

if TYPE_CHECKING:
    from reviewbot.gitlab.merge_request import MergeRequestApi


def written_since(note: Note, since: datetime | None) -> bool:
    """`since` is None while GitLab has yet to record the head's push."""
    return bool(since and note.created_at and note.created_at > since)


def find_override(
    api: "MergeRequestApi", board: Board, request: MergeRequest, *, explain: bool = False
) -> Override | None:
    """With `explain`, those who tried and may not are told why."""
    bot = api.gitlab.bot
    attempts = [
        (discussion, note, reason)
        for discussion in board.discussions
        for note in discussion.notes
        if not note.system
        and note.author.id != bot.id
        and (reason := glass_reason(note.body, bot.username)) is not None
    ]
    # Deleting the comment does not undo it, or the summary and the ledger would disagree.
    known = board.state.override if board.state else None
    override = (
        known if known and (known.head, known.target_branch) == (request.sha, request.target_branch) else None
    )
    if not attempts or not request.sha:
        return override
    since, people = api.current_since(request), api.people(request)
    for discussion, note, reason in attempts:
        if not written_since(note, since) or api.gitlab.is_bot(note.author):
            continue
        if people.may_overrule(note.author):
            override = override or Override(
                by=note.author.username,
                reason=limits.clip(mask(reason), limits.RULE_CHARS),
                head=request.sha,
                target_branch=request.target_branch,
            )
        elif explain:
            say(api, discussion, Answer(to=note.id, kind="refusal"), answers.MAY_NOT_BREAK_GLASS)
    return override
