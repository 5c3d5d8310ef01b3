"""`reviewbot hook run`: from what git is about to do to an exit status."""

import os
import sys
from pathlib import Path

from reviewbot.cli.exits import Exit
from reviewbot.cli.review.review_options import Options
from reviewbot.cli.terminal import say
from reviewbot.core.errors import SetupError, Stopped, TransientError
from reviewbot.git.hooks import hooked_checkout
from reviewbot.git.pushes import RefUpdate, parse_updates, unpushed_work


def run_hook(hook: str) -> Exit:
    try:
        status = _review_staged() if hook == "pre-commit" else _review_push()
    except (SetupError, TransientError, Stopped) as error:
        say(f"reviewbot: {error}")
        status = Exit.of_error(error)
    if status != Exit.OK:
        action = hook.removeprefix("pre-")
        reason = (
            "the review has significant concerns" if status == Exit.CONCERNS else "it was not fully reviewed"
        )
        sys.stdout.flush()
        say(f"reviewbot stopped the {action}: {reason}. To {action} anyway: git {action} --no-verify")
    return status


def _review_staged() -> Exit:
    hooked_checkout(Path.cwd())
    return _review(Options(staged=True))


def _review_push() -> Exit:
    pushed = unpushed_work(hooked_checkout(Path.cwd()), _updates())
    if not pushed:
        say("reviewbot: This push has no new commits to review.")
    for work in pushed:
        sys.stdout.flush()
        say(f"reviewbot: Reviewing the new commits of {work.name}.")
        # git pushes all of the refs or none, so the rest would be paid for in vain.
        if status := _review(Options(revision=f"{work.base}..{work.head}")):
            return status
    return Exit.OK


def _updates() -> list[RefUpdate]:
    env = os.environ
    if env.get("PRE_COMMIT"):
        # The framework has read standard input. It names no commits when the push holds the very first one.
        head = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        return [
            RefUpdate(env.get("PRE_COMMIT_REMOTE_BRANCH", head), head, env.get("PRE_COMMIT_FROM_REF", ""))
        ]
    if sys.stdin.isatty():
        raise SetupError("git runs this, and gives it the refs to push. By hand, use `reviewbot review`.")
    return parse_updates(sys.stdin.buffer.read().decode(errors="replace"))


def _review(options: Options) -> Exit:
    # Imported late, so that a push with nothing to review is quick.
    from reviewbot.cli.review.review_run import review_change
    from reviewbot.settings import load_settings

    return review_change(load_settings(), options)
