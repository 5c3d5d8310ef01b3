"""Brings the gate into line with what the forge says now, so no caller can write an older result."""

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.errors import TransientError
from reviewbot.core.job_states import JobState
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.gate import Gate, GateState, Progress, gate_of, shared_gate
from reviewbot.core.verdict.validity import describes
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.job_history import is_current
from reviewbot.jobs.memory import remembered_notes
from reviewbot.jobs.posting.break_glass import find_break_glass
from reviewbot.jobs.posting.clearance import find_clearer
from reviewbot.jobs.services import Services
from reviewbot.jobs.starting import posted_state
from reviewbot.jobs.strangers import BY_A_STRANGER, may_spend
from reviewbot.store import feedback
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job

_LOOKS = 4
_PROGRESS = {
    JobState.QUEUED: Progress.UNDER_WAY,
    JobState.RUNNING: Progress.UNDER_WAY,
    JobState.HELD: Progress.HELD,
    JobState.FAILED: Progress.FAILED,
}


def has_gate(services: Services, ref: ChangeRef) -> bool:
    """Makes no request."""
    policy = services.policy(ref)
    if policy.mode in ("off", "silent"):
        return False
    choices = (policy.gate, services.settings.gate, services.forge(ref.forge).gates_by_default)
    return next(choice for choice in choices if choice is not None)


def update_gate(services: Services, ref: ChangeRef, own_job: Job | None = None) -> None:
    """`own_job` is one that this process runs, which no service knows of."""
    if not has_gate(services, ref):
        return
    # Another process may write at the same moment. Whoever writes last looks again, and mends it.
    for _ in range(_LOOKS):
        if not _write(services, ref, own_job):
            return
    raise TransientError("The gate kept changing while it was being set.")


def _write(services: Services, ref: ChangeRef, own_job: Job | None) -> bool:
    """Whether anything had to be written."""
    change = services.change(ref)
    snapshot = change.snapshot()
    if not (head := snapshot.head):
        return False
    if own_job and not (is_current(own_job, snapshot) and own_job.request["head"] in (None, head)):
        return False  # The job for the newer version knows more.
    gates = {ref: gate_of_change(services, change, snapshot, own_job)} if snapshot.is_open else {}
    changes = {ref: change}
    # Others can only lower it, and may have been waiting for this one to pass or close.
    if all(gate.state is GateState.PASS for gate in gates.values()):
        for other in changes_at(services, ref, head):
            if other.number == ref.number:
                continue
            changes[other] = services.change(other)
            theirs = changes[other].snapshot()
            if theirs.check_scope == snapshot.check_scope:
                gates[other] = gate_of_change(services, changes[other], theirs)
    if not gates:
        return False
    gate = shared_gate({label_of(services, each): gate for each, gate in gates.items()})
    return sum(changes[each].checks.report(head, gate) for each in gates) > 0


def changes_at(services: Services, ref: ChangeRef, head: str) -> list[ChangeRef]:
    """The project's open changes that have this head."""
    listed = services.forge(ref.forge).open_changes(ref.project, 0, group=False)
    return [snapshot.ref for snapshot in listed if snapshot.head == head]


def label_of(services: Services, ref: ChangeRef) -> str:
    assert ref.number is not None
    return services.forge(ref.forge).markup.change_label(ref.number)


def gate_of_change(
    services: Services, change: ChangeRequest, snapshot: Snapshot, own_job: Job | None = None
) -> Gate:
    """What people did is read afresh, as the summary may not show it yet."""
    ref = snapshot.ref
    history = [own_job] if own_job else queue.history(services.db, ref)
    progress = Progress.IDLE
    if history and is_current(history[0], snapshot):
        progress = _PROGRESS.get(history[0].state, Progress.IDLE)
    # While a review is under way only break glass can pass it, and the service records each use as a job.
    may_be_overridden = own_job or any(job.override_by and job.head == snapshot.head for job in history)
    if progress is Progress.UNDER_WAY and not may_be_overridden:
        return gate_of(ReviewState(), snapshot, progress, None, change.forge.bot.username)
    bot_notes = remembered_notes(services, ref, change)
    state = posted_state(change, bot_notes, snapshot)
    state.break_glass = find_break_glass(change, bot_notes, snapshot)
    state.cleared_by = find_clearer(change, bot_notes, snapshot, state)
    skipped = None
    if progress is Progress.IDLE and not describes(state, snapshot):
        if not may_spend(change, snapshot):
            skipped = BY_A_STRANGER
        elif feedback.paused(services.db, ref):
            skipped = "it is paused"
        else:
            skipped = services.policy(ref).skips(snapshot)
    return gate_of(state, snapshot, progress, skipped, change.forge.bot.username)
