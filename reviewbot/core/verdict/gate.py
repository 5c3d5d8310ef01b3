"""The gate: a check on the head commit that a project can require before a merge."""

from collections.abc import Mapping
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from reviewbot.core.change_request import Snapshot
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.outcome import earns_approval, verdict_of
from reviewbot.core.verdict.validity import describes, standing_break_glass
from reviewbot.core.verdict.verdicts import Verdict

# Projects require the check by this name, so it never changes.
GATE_NAME = "reviewbot"


class GateState(IntEnum):
    """The least of several decides for all."""

    FAIL = 0
    PENDING = 1
    PASS = 2


class Gate(NamedTuple):
    state: GateState
    # Why, and what to do. Our own words only, short enough for a commit status.
    text: str


class Progress(Enum):
    """Of the latest job for the change as it is now."""

    IDLE = auto()
    UNDER_WAY = auto()
    HELD = auto()
    FAILED = auto()


def gate_of(
    state: ReviewState, snapshot: Snapshot, progress: Progress, skipped: str | None, bot: str
) -> Gate:
    """`skipped` says why the change gets no review unless someone asks for one."""
    ask = f"Comment `@{bot} review`."
    missing = state.missing_review
    if snapshot.is_draft:
        return Gate(GateState.PENDING, "It is a draft. Mark it as ready.")
    if standing_break_glass(state, snapshot):
        return Gate(GateState.PASS, "Someone broke glass, which overrides the verdict.")
    current = describes(state, snapshot)
    if progress is Progress.UNDER_WAY:
        return Gate(GateState.PENDING, "The review is under way.")
    if progress is Progress.HELD:
        return Gate(GateState.PENDING, "The review waits for a budget or a model. The summary says which.")
    if progress is Progress.FAILED or (current and missing and missing.failed):
        return Gate(GateState.FAIL, f"The review did not finish. {ask}")
    if skipped and not current:
        return Gate(GateState.PENDING, f"Not reviewed: {skipped}. {ask}")
    if missing or not current:
        return Gate(GateState.PENDING, f"This version has no review yet. {ask}")
    return _of_verdict(state.model_copy(update={"break_glass": None}), ask)


def _of_verdict(state: ReviewState, ask: str) -> Gate:
    if earns_approval(state):
        return Gate(GateState.PASS, "The review found nothing that holds the merge back.")
    verdict = verdict_of(state)
    if verdict == Verdict.SIGNIFICANT_CONCERNS:
        why = "A critical finding is open. Fix it, or have it dismissed."
    elif verdict == Verdict.MINOR_ISSUES:
        why = "Warnings are open. Fix or dismiss them."
    elif state.needs_person:
        why = (
            "Some files were not read. Someone with write access, not the author, must read them and approve."
        )
    elif verdict == Verdict.NO_VERDICT:
        why = f"The review gave no verdict, and the summary says why. {ask}"
    else:
        why = "There was nothing to review. To merge all the same, comment `break glass: REASON`."
    return Gate(GateState.FAIL, why)


def shared_gate(gates: Mapping[str, Gate]) -> Gate:
    """For changes with one head, by their labels. A forge keeps a check for each commit, not for each change."""
    label, worst = min(gates.items(), key=lambda item: (item[1].state, item[0]))
    if len(gates) == 1 or worst.state is GateState.PASS:
        return worst
    return Gate(worst.state, f"{label} has this same commit and has not passed. Settle it, or close it.")


def queue_gate(gates: Mapping[str, Gate]) -> Gate:
    """For the changes in a merge queue's commit. It is never pending, which would hold up the whole queue."""
    if not gates:
        return Gate(GateState.FAIL, "The merge queue could not be read. Check that the bot may read it.")
    for label, gate in gates.items():
        if gate.state is not GateState.PASS:
            return Gate(GateState.FAIL, f"{label} has not passed. {gate.text}")
    return Gate(GateState.PASS, "Every change in this group has passed.")
