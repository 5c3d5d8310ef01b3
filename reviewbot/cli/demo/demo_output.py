"""What the demo prints around its review."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel

from reviewbot.cli.terminal import console, plain, printable
from reviewbot.core.notes import wording
from reviewbot.core.notes.terms import Terms
from reviewbot.core.review_state import Receipt
from reviewbot.core.reviewers import label
from reviewbot.store.schema import FindingRow

_WIDEST = 100
# What only a forge can draw or hide: folds, markers, one-click fixes and links within the page.
_FOR_A_TERMINAL = (
    (r"<details><summary>(.*)</summary>", r"**▾ \1**"),
    (r"</details>|<!-- reviewbot:.* -->", ""),
    (r"(?m)^```suggestion.*\n *(.*)\n```$", r"One-click fix: `\1`"),
    (r" · \[thread\]\(#\w+\)", ""),
)


def print_opening(change: str, forge: str) -> None:
    out = _console()
    out.print(plain(f"Reviewing {change}", "bold"))
    out.print(
        f"The pipeline is the real one, but {forge} and the model's API are stand-ins on this machine. "
        "The model's answers are recorded, not live."
    )


def print_note(body: str, position: Mapping[str, Any] | None) -> None:
    for pattern, replacement in _FOR_A_TERMINAL:
        body = re.sub(pattern, replacement, body)
    title = f"Thread on {position['new_path']}:{position['new_line']}" if position else "Summary note"
    text = Markdown(printable(body))
    _console().print("", Panel(text, title=plain(title, "bold"), title_align="left", border_style="dim"))


def print_closing(findings: Sequence[FindingRow], receipt: Receipt, terms: Terms) -> None:
    out = _console()
    out.print(plain(f"\nWhat the coordinator kept off the {terms.change}", "bold"))
    for row in findings:
        if row.status == "dropped":
            out.print(plain(f"{row.title} ({label(row.reviewer)})"))
            out.print(Padding(plain(row.reason, "dim"), (0, 2), expand=False))
    out.print(plain(f"\nCost: {wording.cost(receipt)}", "bold"))
    out.print(
        "That is the stand-in's token count at list prices; a live model also bills its thinking. "
        "The answers were recorded, nothing was spent, and nothing left this machine.\n\n"
        "Next, in a repository of your own: reviewbot review --dry-run"
    )


def _console() -> Console:
    out = console()
    out.width = min(out.width, _WIDEST)
    return out
