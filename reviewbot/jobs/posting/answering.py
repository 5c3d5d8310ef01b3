"""Answers a comment in its own thread, once."""

from reviewbot.core.change_request import Discussion
from reviewbot.core.notes.markers import Answer, marked, read_marker
from reviewbot.forge.base import ChangeRequest


def answers_in(discussion: Discussion, bot: int) -> list[Answer]:
    own = (note for note in discussion.notes if note.author.id == bot)
    return [answer for note in own if (answer := read_marker(note.body, Answer))]


def say(change: ChangeRequest, discussion: Discussion, answer: Answer, text: str) -> None:
    """`discussion` must be freshly read, since that is what keeps a retry from repeating the answer."""
    if answer not in answers_in(discussion, change.forge.bot.id):
        text = change.forge.markup.clipped(text, reserved=len(marked("", answer)))
        change.answer(discussion, marked(text, answer))
