"""The comments that a CI job acts on: a request for a review, and break glass. The others need the service."""

from typing import NamedTuple

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Role
from reviewbot.core.comments import answers, commands
from reviewbot.core.comments.verdict_commands import break_glass_reason
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.notes.markers import Answer
from reviewbot.intake.comments import ACKNOWLEDGED
from reviewbot.jobs.posting.answering import say
from reviewbot.jobs.posting.break_glass import break_glass_refusal, written_since
from reviewbot.jobs.posting.lookups import find_comment, read_people
from reviewbot.jobs.services import Services

# What the workflow listens for, whichever account it posts as.
_NAME = "reviewbot"
_REVIEWS = ("review", "full review", "thorough review")


class Asked(NamedTuple):
    request: ReviewRequest
    asker: int


def read_request(services: Services, ref: ChangeRef, note_id: int, request: ReviewRequest) -> Asked | str:
    """`request` as the comment changes it, or else why there is nothing to do."""
    mode = services.policy(ref).mode
    if mode in ("off", "silent"):
        return f"The operator's file sets the mode to {mode}."
    change = services.change(ref)
    found = find_comment(change, note_id)
    if not found or change.forge.is_bot(found[1].author):
        return "The comment is gone, or is a bot's."
    discussion, note = found
    snapshot = change.snapshot()
    people = read_people(change, snapshot)
    terms = change.forge.markup.terms
    # No answer is posted, or anyone could make the bot write.
    if people.role(note.author.id) < Role.WRITE:
        return answers.needs_role(terms)
    refusal = None if snapshot.is_open else answers.not_open(terms)
    if break_glass_reason(note.body) is not None:
        # The job finds the comment for itself, and then calls no model.
        request = request.model_copy(update={"full": False, "depth": None})
        refusal = break_glass_refusal(note, people, terms) or refusal
        if not refusal and not written_since(note, change.current_since(snapshot)):
            refusal = answers.GLASS_TOO_LATE
    else:
        text = commands.own_text(note.body)
        command = commands.command_in(text, _NAME) or commands.command_in(text, change.forge.bot.username)
        if not command or command.verb not in _REVIEWS:
            return "The comment asks for no review. Other commands, and questions, need the service."
        depth = "thorough" if command.verb == "thorough review" else request.depth
        request = request.model_copy(
            update={"full": request.full or command.verb != "review", "depth": depth}
        )
    if refusal:
        if request.post:
            say(change, discussion, Answer(to=note.id, kind="refusal"), refusal)
        return refusal
    if request.post:
        change.react(ACKNOWLEDGED, note=note.id)
    return Asked(request.model_copy(update={"head": snapshot.head}), note.author.id)
