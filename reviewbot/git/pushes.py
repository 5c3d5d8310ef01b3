"""Finds the commits that a push would publish."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewbot.core.errors import SetupError
from reviewbot.git.checkout import Checkout
from reviewbot.git.repository import OBJECT_ID


class RefUpdate(NamedTuple):
    ref: str  # Its name on the remote.
    new: str
    old: str


class UnpushedWork(NamedTuple):
    name: str
    base: str  # The empty tree, if none of the history has been pushed.
    head: str


def parse_updates(text: str) -> list[RefUpdate]:
    """What git gives a pre-push hook, without deletions."""
    updates = []
    for line in filter(None, text.split("\n")):
        fields = line.rsplit(" ", 3)  # The first is as the user typed it, spaces and all.
        if len(fields) != 4 or not (OBJECT_ID.fullmatch(fields[1]) and OBJECT_ID.fullmatch(fields[3])):
            raise SetupError(
                f"Expected LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID from git, not {line[:200]!r}."
            )
        _, new, ref, old = fields
        if new.strip("0"):
            updates.append(RefUpdate(ref, new, old))
    return updates


def unpushed_work(checkout: Checkout, updates: Sequence[RefUpdate]) -> list[UnpushedWork]:
    """A change for each ref with commits that no remote is known to have, and that no earlier change covers."""
    known = {checkout.resolve(update.old) for update in updates if update.old.strip("0")} - {""}
    found = []
    # Branches go first, as they usually hold the tags' commits.
    for update in sorted(updates, key=lambda update: update.ref.startswith("refs/tags/")):
        if update.ref.startswith("refs/notes/") or not (head := _commit(checkout, update.new)):
            continue
        # Every remote counts: a fork lacks commits of its upstream, which are not the pusher's work.
        if commits := checkout.git.text(
            "rev-list", "--boundary", head, "--not", "--remotes", *known, "--"
        ).split():
            parents = [commit[1:] for commit in commits if commit.startswith("-")]
            name = update.ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
            found.append(UnpushedWork(name, _base(checkout, head, parents), head))
            known.add(head)
    return found


def _commit(checkout: Checkout, name: str) -> str:
    """Empty for a tag of a file or a tree."""
    commit = checkout.resolve(name)
    verify = ("rev-parse", "-q", "--verify", "--end-of-options")
    if not (commit or checkout.git.text(*verify, f"{name}^{{object}}", ok=(0, 1, 128))):
        raise SetupError(f"There is no commit named {name!r} here.")
    return commit


def _base(checkout: Checkout, head: str, parents: list[str]) -> str:
    """Which of the published commits that the new ones grow from to compare with."""
    git = checkout.git
    if not parents:
        return git.text("hash-object", "-t", "tree", "--stdin")
    latest = git.text("merge-base", "--independent", *parents).split()
    if len(latest) > 1:
        # After a merge of the default branch, any other base would show that branch's commits as new.
        fork = git.text("merge-base", checkout.default_commit(otherwise=head), head, ok=(0, 1))
        if fork in latest:
            return fork
    return min(latest, key=lambda base: int(git.text("rev-list", "--count", f"{base}..{head}", "--")))
