"""Break glass: a person overrides the verdict for one head. It is read from the notes, so CI sees it too."""

from datetime import datetime

from reviewbot.core.change_request import Note, Snapshot
from reviewbot.core.comments import answers
from reviewbot.core.comments.dismissals import People
from reviewbot.core.comments.verdict_commands import break_glass_reason
from reviewbot.core.notes.bot_notes import BotNotes
from reviewbot.core.notes.markers import Answer, marked
from reviewbot.core.notes.terms import Terms
from reviewbot.core.review_state import BreakGlass
from reviewbot.core.verdict.validity import standing_break_glass
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.answering import answers_in, say
from reviewbot.jobs.posting.lookups import read_people


def written_since(note: Note, since: datetime | None) -> bool:
    """`since` is None while the forge has yet to record the head's push."""
    return bool(since and note.created_at and note.created_at > since)


def find_break_glass(
    change: ChangeRequest, bot_notes: BotNotes, snapshot: Snapshot, *, explain: bool = False
) -> BreakGlass | None:
    """With `explain`, those whose attempt does not count are told why."""
    recorded = standing_break_glass(bot_notes.state, snapshot)
    requested = _requested_break_glass(change, bot_notes, snapshot, explain=explain and not recorded)
    # Deleting the comment does not undo it, or the summary and the ledger would disagree.
    if recorded and recorded.note:
        return recorded
    # Release 0.1 named no comment and took prose for a command, so its record alone is not enough.
    if recorded and not requested and explain:
        _announce_lapse(change, bot_notes, recorded)
    return requested


def _requested_break_glass(
    change: ChangeRequest, bot_notes: BotNotes, snapshot: Snapshot, *, explain: bool
) -> BreakGlass | None:
    attempts = [
        (discussion, note, reason)
        for discussion in bot_notes.discussions
        for note in discussion.notes
        if not note.system
        and note.author.id != change.forge.bot.id
        and (reason := break_glass_reason(note.body)) is not None
    ]
    if not attempts or not snapshot.head:
        return None
    since = change.current_since(snapshot)
    people = read_people(change, snapshot)
    # Whoever was told that a comment did nothing can rely on that, whatever role they get later.
    refused = {
        answer.to
        for discussion in bot_notes.discussions
        for answer in answers_in(discussion, change.forge.bot.id)
        if answer.kind == "refusal"
    }
    break_glass = None
    for discussion, note, reason in attempts:
        if note.id in refused or not written_since(note, since) or people.is_bot(note.author):
            continue
        refusal = break_glass_refusal(note, people, change.forge.markup.terms)
        if refusal is None:
            break_glass = break_glass or BreakGlass(
                by=note.author.username,
                reason=answers.INTERNAL_REASON if note.internal and reason else reason,
                note=note.id,
                head=snapshot.head,
                target_branch=snapshot.target_branch,
                base=snapshot.base,
            )
        elif explain:
            say(change, discussion, Answer(to=note.id, kind="refusal"), refusal)
    return break_glass


def break_glass_refusal(note: Note, people: People, terms: Terms) -> str | None:
    """Why a comment in the exact form does not count."""
    if not people.may_overrule(note.author):
        return answers.may_not_break_glass(terms)
    return answers.EDITED if people.was_edited(note) else None


def _announce_lapse(change: ChangeRequest, bot_notes: BotNotes, break_glass: BreakGlass) -> None:
    answer = Answer(to=bot_notes.summaries[0].notes[0].id, kind="refusal")
    if not any(answer in answers_in(discussion, change.forge.bot.id) for discussion in bot_notes.discussions):
        change.add_comment(marked(answers.break_glass_lapsed(break_glass.by), answer))
