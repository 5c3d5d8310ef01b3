"""All that has been written on a pull request, and what it caused."""

from reviewbot.sandbox.github.note_text import Effects
from reviewbot.sandbox.github.notes import Award, Discussion, Note, Review
from reviewbot.sandbox.github.site import Site, User


class Conversation:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.discussions: list[Discussion] = []
        self.reviews: list[Review] = []
        self.awards: list[Award] = []
        self.approval_log: list[tuple[str, str]] = []
        # What the participants were mailed about: who wrote, and "comment" or "review".
        self.notifications: list[tuple[str, str]] = []
        # Of every text that was ever visible, with who wrote it.
        self.effects: list[tuple[User, Effects]] = []
        # GitHub has none. It is here so that one test can check either stand-in.
        self.quick_actions: list[object] = []

    def notes_seen_by(self, user: User | None) -> list[Note]:
        """Oldest first. The bodies of reviews are not among them."""
        with self.site.lock:
            notes = (note for each in self.discussions for note in each.notes_seen_by(user))
            return sorted(notes, key=lambda note: note.created_at)

    def notes_of(self, review: Review) -> list[Note]:
        return [note for note in self.notes_seen_by(review.author) if note.review is review]

    @property
    def notes(self) -> list[Note]:
        return self.notes_seen_by(None)

    @property
    def bot_notes(self) -> list[Note]:
        return [note for note in self.notes if note.author is self.site.bot]

    @property
    def threads(self) -> list[Discussion]:
        with self.site.lock:
            return [each for each in self.discussions if each.anchor and each.notes]

    @property
    def unresolved(self) -> list[Discussion]:
        return [thread for thread in self.threads if not thread.resolved]

    @property
    def emoji(self) -> list[str]:
        return [award.name for award in self.awards]

    @property
    def verdicts(self) -> list[Review]:
        """Each reviewer's last approval or change request, unless dismissed. Comments and pushes lift none."""
        with self.site.lock:
            last = {each.author: each for each in self.reviews if each.state not in ("PENDING", "COMMENTED")}
            return [review for review in last.values() if review.state != "DISMISSED"]

    @property
    def approvals(self) -> list[str]:
        return [review.author.username for review in self.verdicts if review.state == "APPROVED"]

    @property
    def changes_requested(self) -> list[str]:
        return [review.author.username for review in self.verdicts if review.state == "CHANGES_REQUESTED"]

    @property
    def review_decision(self) -> str:
        """Under a rule that requires one approval."""
        states = {review.state for review in self.verdicts if review.counts}
        return next(
            (state for state in ("CHANGES_REQUESTED", "APPROVED") if state in states), "REVIEW_REQUIRED"
        )

    @property
    def mentions(self) -> list[str]:
        """Whom the bot's texts would have notified, in any of their edits."""
        return list(dict.fromkeys(name for each in self._bot_effects for name in each.mentions))

    @property
    def backlinks(self) -> list[str]:
        """The issues and pull requests on which the bot's texts would have left a reference."""
        return list(dict.fromkeys(link for each in self._bot_effects for link in each.backlinks))

    @property
    def images(self) -> list[str]:
        """The addresses that showing the bot's texts would have loaded."""
        return list(dict.fromkeys(image for each in self._bot_effects for image in each.images))

    @property
    def _bot_effects(self) -> list[Effects]:
        return [effects for author, effects in self.effects if author is self.site.bot]
