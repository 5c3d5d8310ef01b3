"""Shows which of a change's files were not read in full, and what can be done about them."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console

from reviewbot.cli.terminal import plain
from reviewbot.core.notes import wording
from reviewbot.core.review_state import ReviewState, Skipped

_SHOWN = 20


def coverage_json(state: ReviewState) -> dict[str, Any]:
    return {
        "needs_person": state.needs_person,
        "cleared_by": state.cleared_by or None,
        "not_reviewed": [item.model_dump() for item in state.not_reviewed],
        "digested": [{"path": path, "kind": kind} for path, kind in state.digested.items()],
    }


def print_coverage(out: Console, state: ReviewState) -> None:
    listed = [*state.unread, *state.left_out]
    if listed:
        out.print(plain("\nNot reviewed", "bold"))
        _print_files(out, listed)
    advice = [wording.clearance(state, str), wording.waiver_advice(state, str)]
    if state.needs_person and not state.break_glass:
        advice.insert(0, f"A person must review {wording.unread_files(state)}.")
    for sentence in filter(None, advice):
        # Unwrapped, so that a pattern can be copied.
        out.print(plain(sentence), soft_wrap=True)
    brief = [wording.digests(state, str), _waived(state.waived)]
    if any(brief):
        out.print(plain("\n" + "\n".join(filter(None, brief)), "dim"))


def _print_files(out: Console, skipped: Sequence[Skipped]) -> None:
    for item in skipped[:_SHOWN]:
        out.print(plain(f"  {item.path}: {item.reason}"))
    if len(skipped) > _SHOWN:
        out.print(f"  and {len(skipped) - _SHOWN:,} more, which --format json lists")


def _waived(waived: Sequence[Skipped]) -> str:
    names = wording.by_label({item.path: item.reason for item in waived}, str)
    return f"Waived: {names}." if waived else ""
