"""Where anyone can open a change, only people with write access can have money spent on it."""

from reviewbot.core.change_request import Role, Snapshot
from reviewbot.core.notes.markers import Answer, marked
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.answering import answers_in

BY_A_STRANGER = "a writer must ask, as its author has no write access"
# It answers the change itself, and no note.
_HOW_TO_ASK = Answer(to=0, kind="refusal")


def may_spend(change: ChangeRequest, snapshot: Snapshot, asker: int | None = None) -> bool:
    """`asker` is the id of whoever asked for this very review or reply."""
    if snapshot.by_installed_bot or not change.is_public:
        return True
    return any(change.role(user) >= Role.WRITE for user in {snapshot.author.id, asker} if user is not None)


def say_how_to_ask(change: ChangeRequest, *, by_rerun: bool = False) -> None:
    """Once for each change."""
    bot = change.forge.bot
    if any(_HOW_TO_ASK in answers_in(discussion, bot.id) for discussion in change.discussions()):
        return
    terms = change.forge.markup.terms
    how = "run the review's CI job again" if by_rerun else f"comment `@{bot.username} review`"
    text = (
        f"The author has no write access to this {terms.project}, so I review and reply only when a "
        f"{terms.writer} asks. To review the latest push, a {terms.writer} can {how}. "
        f"Dismissing a finding also takes a {terms.writer}."
    )
    change.add_comment(marked(text, _HOW_TO_ASK))
