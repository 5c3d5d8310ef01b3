"""Turns the work in a checkout into commits in a repository of our own."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reviewbot.core import limits
from reviewbot.core.errors import SetupError
from reviewbot.git.bare import git_in
from reviewbot.git.checkout import Checkout
from reviewbot.git.revisions import find_revisions
from reviewbot.git.subprocesses import Git, GitError

UNCOMMITTED = "Uncommitted work"
STAGED = "Staged work"


@dataclass(frozen=True)
class LocalChange:
    git_dir: Path
    name: str
    base: str
    head: str
    target: str
    branch: str
    title: str
    description: str
    # The working tree, if that is what was taken, and its files that were left out.
    root: Path | None
    untracked: list[str]
    # If asked for: a commit of the work with its untracked files, to read rules from.
    own_rules: str
    origin: str
    # The top of the working tree, whatever was taken. None in a bare repository.
    top: Path | None
    clone: Path
    # The local branch that the work is on. Empty if it is on none.
    on_branch: str
    # The head, or the commit that uncommitted work starts from.
    commit: str


class _Span(NamedTuple):
    fork: str
    tip: str
    # The commit whose rules are trusted.
    target: str
    # What the user called the tip. Empty for the branch that is checked out.
    name: str


def snapshot(
    cwd: Path,
    scratch: Path,
    base: str | None,
    head: str | None,
    *,
    untracked: bool = False,
    own_rules: bool = False,
    revision: str | None = None,
    staged: bool = False,
) -> LocalChange:
    """The work since `head` left `base`. With no head, that is the tracked files on disk, or all if `untracked`.

    In their place, `revision` takes a commit or a range, and `staged` the index against HEAD.
    """
    try:
        checkout = Checkout.find(cwd)
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        git_dir = Path(tempfile.mkdtemp(suffix=".git", dir=scratch.resolve()))
        checkout.share_objects(git_dir)
        git = git_in(git_dir)
        if revision:
            span = _revision_span(checkout, git, revision)
        elif staged:
            span = _staged_span(checkout, git)
        else:
            span = _branch_span(checkout, git, base, head)
        root = None if head or revision or staged else checkout.root
        return _snapshot(checkout, git_dir, span, root, untracked, own_rules)
    except GitError as error:  # No retry will mend a local repository.
        raise SetupError(f"git could not read the repository at {cwd}: {error.detail}") from None


def _branch_span(checkout: Checkout, git: Git, base: str | None, head: str | None) -> _Span:
    tip = _resolve(checkout, head, "--head") if head else checkout.resolve("HEAD")
    if not tip:
        raise SetupError("This branch has no commits yet. `git add` your work, and pass --staged.")
    target = _resolve(checkout, base, "--base") if base else checkout.default_commit()
    fork = _merge_base(git, target, tip)
    if head and fork == tip != target:
        raise _nothing_ahead(head, base or "the default branch")
    return _Span(fork, tip, target, head or "")


def _revision_span(checkout: Checkout, git: Git, revision: str) -> _Span:
    start, tip, name = find_revisions(checkout, revision)
    fork = _merge_base(git, start, tip) if start else _empty_commit(git)
    if fork == tip != start:
        raise _nothing_ahead(name, revision.partition("..")[0] or "HEAD")
    return _Span(fork, tip, checkout.default_commit(otherwise=fork), name)


def _nothing_ahead(head: str, base: str) -> SetupError:
    """Its change would be empty, and so pass for reviewed."""
    return SetupError(
        f"Every commit of {head} is already in {base}, so there is nothing to compare. "
        "Name a base that is older than the work, as in OLD..NEW."
    )


def _staged_span(checkout: Checkout, git: Git) -> _Span:
    if not checkout.root:
        raise SetupError("--staged needs a working tree, and there is none here.")
    fork = checkout.resolve("HEAD") or _empty_commit(git)
    with tempfile.TemporaryDirectory(dir=git.cwd.parent) as stage:
        tree = checkout.write_index(checkout.root, git.cwd, Path(stage))
    tip = git.text("commit-tree", "-m", STAGED, "-p", fork, tree)
    return _Span(fork, tip, checkout.default_commit(otherwise=fork), "")


def _empty_commit(git: Git) -> str:
    """What a first commit is compared with."""
    return git.text("commit-tree", "-m", "Nothing", git.text("mktree"))


def _snapshot(
    checkout: Checkout, git_dir: Path, span: _Span, root: Path | None, untracked: bool, own_rules: bool
) -> LocalChange:
    fork, tip, target, head = span
    scratch = git_dir.parent
    git = git_in(git_dir)
    title, description = _describe(git, fork, tip)
    left_out: list[str] = []
    if root:
        with tempfile.TemporaryDirectory(dir=scratch) as stage:
            tree, left_out = checkout.write_working_tree(root, git_dir, Path(stage), untracked)
        if tree != git.text("rev-parse", f"{tip}^{{tree}}"):
            tip = git.text("commit-tree", "-m", UNCOMMITTED, "-p", tip, tree)
            title = title or UNCOMMITTED
    rules = tip if own_rules else ""
    if own_rules and root and left_out:
        with tempfile.TemporaryDirectory(dir=scratch) as stage:
            tree, _ = checkout.write_working_tree(root, git_dir, Path(stage), untracked=True)
        rules = git.text("commit-tree", "-m", UNCOMMITTED, "-p", tip, tree)
    if checkout.partial:
        _require_blobs(git, fork, tip)
    branch = head or checkout.branch()
    return LocalChange(
        git_dir,
        checkout.name,
        fork,
        tip,
        target,
        branch,
        title or branch,
        description,
        root,
        left_out,
        rules,
        checkout.origin,
        checkout.root,
        checkout.common_dir,
        checkout.branch_of(span.tip, head) if head else checkout.git.text("branch", "--show-current"),
        span.tip if head else checkout.resolve("HEAD"),
    )


def _resolve(checkout: Checkout, ref: str, option: str) -> str:
    if commit := checkout.resolve(ref):
        return commit
    raise SetupError(f"There is no commit named {ref!r} here. Check {option}, or fetch it first.")


def _merge_base(git: Git, target: str, tip: str) -> str:
    if fork := git.text("merge-base", target, tip, ok=(0, 1)):
        return fork
    if (git.cwd / "shallow").exists():
        raise SetupError("This shallow clone ends before the branches part. Run `git fetch --unshallow`.")
    raise SetupError("The base and the head have no history in common. Name another base: --base REF.")


def _describe(git: Git, fork: str, tip: str) -> tuple[str, str]:
    """The first commit's subject is the title, and the rest of the messages the description."""
    log = git.text("log", "-z", "--reverse", "--no-merges", "--format=%B", f"{fork}..{tip}", "--")
    messages = [message.strip() for message in log.split("\0") if message.strip()]
    title, _, description = "\n\n".join(messages[: limits.COMMIT_MESSAGES]).partition("\n")
    return title.strip(), description.strip()


def _require_blobs(git: Git, fork: str, tip: str) -> None:
    try:
        git.run("diff-tree", "-r", "--shortstat", fork, tip)
    except GitError:
        raise SetupError(
            f"This partial clone lacks files of the change. Run `git diff --stat {fork[:12]}` to fetch them."
        ) from None
