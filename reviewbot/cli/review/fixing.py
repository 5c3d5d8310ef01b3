"""`review --fix`: shows each fix as a diff, and writes the chosen ones to the work tree."""

import sys
from pathlib import Path

from rich.console import Console
from rich.prompt import Confirm

from reviewbot.cli.review.review_options import Format, Options
from reviewbot.cli.terminal import console, plain
from reviewbot.core.errors import SetupError
from reviewbot.core.findings.edits import Edit, NotApplied, edit_of
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.notes import wording
from reviewbot.core.review_state import ReviewState
from reviewbot.git import work_tree
from reviewbot.git.checkout import Checkout


def require_fixable(options: Options, *, local: bool) -> None:
    """Asked before the review is paid for."""
    if not local:
        raise SetupError("--fix is for local work. Check the branch out, and give --base, not an address.")
    if options.dry_run:
        raise SetupError("--dry-run finds nothing to fix. Leave out one of --fix and --dry-run.")
    if not (options.yes or (sys.stdin.isatty() and _console(options).file.isatty())):
        raise SetupError("--fix needs a terminal to ask in. Add --yes to apply every fix.")
    if not Checkout.find(Path.cwd()).root:
        raise SetupError("--fix needs a work tree. Run it in a checkout.")


def offer_fixes(state: ReviewState, options: Options) -> None:
    out = _console(options)
    checkout = Checkout.find(Path.cwd())
    fixes = [(finding, edit) for finding in in_order(state.open) if (edit := edit_of(finding))]
    made: list[Edit] = []
    for number, (finding, edit) in enumerate(fixes, 1):
        out.print(plain(f"\nFix {number} of {len(fixes)}: {finding.title}", "bold"))
        try:
            moved = edit.after(made)
            work_tree.check(checkout, moved)
            _print_diff(out, moved)
            if options.yes or Confirm.ask("Apply it?", console=out, default=False):
                work_tree.write(checkout, moved)
                made.append(edit)
        except NotApplied as reason:
            out.print(plain(f"Skipped {edit.path}:{edit.first}: {reason}.", "yellow"), soft_wrap=True)
        except (EOFError, KeyboardInterrupt):
            out.line()
            break
    closing = [f"Applied {len(made)} of {len(fixes)}." if fixes else "There is no fix to apply."]
    if made:
        closing.append("The edits are not staged, and have not been reviewed.")
    if rest := len(state.open) - len(fixes):
        closing.append(f"Left to fix by hand: {wording.count(rest, 'finding')}.")
    out.print("\n" + " ".join(closing))


def _console(options: Options) -> Console:
    return console(stderr=options.format != Format.TEXT)


def _print_diff(out: Console, edit: Edit) -> None:
    old = edit.old.split("\n")
    new = edit.new.split("\n")
    rows = [
        (f"--- a/{edit.path}", "dim"),
        (f"+++ b/{edit.path}", "dim"),
        (f"@@ -{edit.first},{len(old)} +{edit.first},{len(new)} @@", "cyan"),
        *((f"-{line}", "red") for line in old),
        *((f"+{line}", "green") for line in new),
    ]
    for text, style in rows:
        out.print(plain(text, style), soft_wrap=True)
