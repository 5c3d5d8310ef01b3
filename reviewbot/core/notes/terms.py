"""A forge's own words for what every forge has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    """Each noun is singular, takes "a", and is written as inside a sentence."""

    change: str
    project: str
    # A person with `Role.WRITE`, and that role's name.
    writer: str
    write_role: str
    # A person with `Role.MAINTAIN`.
    maintainer: str
    # What to do for another review.
    ask_again: str

    @property
    def overrider(self) -> str:
        """Who may break glass, or dismiss a binding finding."""
        return f"a {self.maintainer}, or a {self.writer} who is not the author and has not pushed"
