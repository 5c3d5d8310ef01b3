"""Reads what a user typed to name one commit or a range of them."""

from typing import NamedTuple

from reviewbot.core.errors import SetupError
from reviewbot.git.checkout import Checkout


class Revisions(NamedTuple):
    # What the commits come after. Empty for a root commit.
    start: str
    tip: str
    # The tip, as it was typed.
    name: str


def find_revisions(checkout: Checkout, text: str) -> Revisions:
    """`A..B` and `A...B` both name the commits of B since it left A."""
    if commit := checkout.resolve(text.removesuffix("^!")):
        return Revisions(_first_parent(checkout, commit), commit, text)
    left, dots, right = text.partition("..." if "..." in text else "..")
    # The empty tree stands for the time before the first commit.
    from_nothing = left == checkout.git.text("hash-object", "-t", "tree", "--stdin")
    start = "" if dots and from_nothing else _commit(checkout, left or "HEAD")
    return Revisions(start, _commit(checkout, right or "HEAD"), right or "HEAD")


def _commit(checkout: Checkout, name: str) -> str:
    if commit := checkout.resolve(name):
        return commit
    raise SetupError(
        f"There is no commit named {name!r} here. Check it, or fetch it first. "
        "For a merge or pull request, give its whole address; for files, use --path."
    )


def _first_parent(checkout: Checkout, commit: str) -> str:
    """Read from the commit itself, since at a shallow clone's edge git shows it as a root."""
    second_line = checkout.git.text("cat-file", "commit", commit).split("\n")[1]
    field, _, parent = second_line.partition(" ")
    if field != "parent":
        return ""
    if not checkout.resolve(parent):
        raise SetupError(f"This shallow clone lacks the parent of {commit[:12]}. Run `git fetch --deepen 1`.")
    return parent
