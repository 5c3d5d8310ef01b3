"""What a run does on a change besides its review: it turns strangers away in CI, and keeps the gate."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reviewbot.cli.review.target import Target
from reviewbot.cli.terminal import printable
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.job_states import JobState, Origin
from reviewbot.core.review_state import Receipt, ReviewState
from reviewbot.core.verdict.validity import describes
from reviewbot.jobs.gate import has_gate, update_gate
from reviewbot.jobs.posting.lookups import read_notes
from reviewbot.jobs.posting.summary_writer import stop_claiming_approval
from reviewbot.jobs.services import Services
from reviewbot.jobs.strangers import BY_A_STRANGER, may_spend, say_how_to_ask
from reviewbot.store import jobs
from reviewbot.store.schema import Job


def turned_away(services: Services, target: Target) -> bool:
    """A person who runs the command by hand has asked."""
    ref = target.ref
    if target.origin != Origin.CI or services.policy(ref).mode == "off":
        return False
    change = services.change(ref)
    snapshot = change.snapshot()
    if may_spend(change, snapshot, target.asker):
        return False
    print(f"No review of {services.naming.label(ref)}: {BY_A_STRANGER}.", file=sys.stderr)
    if target.request.post and snapshot.is_open:
        earlier = read_notes(change).state or ReviewState()
        approves = services.policy(ref).mode == "approve" or earlier.cast == "approval"
        if approves and not describes(earlier, snapshot):
            change.unapprove()
            stop_claiming_approval(change)
        show_gate(services, ref)
        say_how_to_ask(change, by_rerun=not (target.ci_run and target.ci_run.takes_comments))
    return True


def show_gate(services: Services, ref: ChangeRef, job: Job | None = None) -> None:
    """Never at the cost of the review."""
    try:
        if has_gate(services, ref):
            services.forge(ref.forge).retrying(lambda: update_gate(services, ref, job))
    except (SetupError, TransientError) as error:
        print(printable(f"The gate was not set. {error}"), file=sys.stderr)


@contextmanager
def gate_following(services: Services, job: Job) -> Iterator[None]:
    """Pending while the job runs."""
    if job.number is None or not job.request["post"] or not has_gate(services, job.ref):
        yield
        return
    show_gate(services, job.ref, job)
    before = _posted_receipt(services, job.ref)
    try:
        yield
    finally:
        ended = jobs.get(services.db, job.id) or job
        # Another run may have posted a review of the same head meanwhile, which this one's failure leaves alone.
        failed = ended.state == JobState.FAILED
        if not failed or _posted_receipt(services, job.ref) in (None, before):
            show_gate(services, job.ref, ended)
        else:
            show_gate(services, job.ref)


def _posted_receipt(services: Services, ref: ChangeRef) -> Receipt | None:
    with suppress(SetupError, TransientError):
        state = read_notes(services.change(ref)).state
        return state.receipt if state and state.version else None
    return None
