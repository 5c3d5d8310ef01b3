"""A new, full review that an operator asks for."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.errors import SetupError, Stopped, TransientError
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import JobState, Origin
from reviewbot.core.review_state import Depth
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.intake.gates import schedule_gate
from reviewbot.jobs.job_history import asked_thorough
from reviewbot.jobs.review.prepare import plan_request
from reviewbot.jobs.runner.likely_cost import estimate
from reviewbot.jobs.services import Services
from reviewbot.jobs.strangers import may_spend
from reviewbot.store import job_search
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job

_AT_ONCE = 8
_SAMPLE = 20


def look_up(services: Services, ref: ChangeRef) -> Snapshot:
    _refuse_if_off(services, ref)
    change = services.change(ref)
    # An address can spell the project in another case, or by a name that it once had.
    canonical = change.canonical_ref
    _refuse_if_off(services, canonical)
    return change.snapshot().model_copy(update={"ref": canonical})


def _refuse_if_off(services: Services, project: ChangeRef) -> None:
    if services.policy(project).mode == "off":
        raise SetupError(
            f"Reviews of {project._replace(number=None)} are turned off in the operator's file, REVIEWBOT_CONFIG."
        )


def select_open(services: Services, wanted: job_search.JobFilter) -> tuple[list[Snapshot], list[str]]:
    """The open merge requests whose latest job matches, and what was left out, with the reason."""
    refs = job_search.merge_requests(services.db, wanted)
    chosen = set(refs)
    projects = dict.fromkeys(ref._replace(number=None) for ref in refs)
    left_out = []

    def needs_no_asking(snapshot: Snapshot) -> bool:
        try:
            if may_spend(services.change(snapshot.ref), snapshot):
                return True
            why = "its author has no write access. Name its address to review it."
        except SetupError as error:
            why = str(error)
        left_out.append(f"Left out {services.naming.label(snapshot.ref)}: {why}")
        return False

    def still_open(place: ChangeRef) -> list[Snapshot]:
        try:
            _refuse_if_off(services, place)
            found = services.forge(place.forge).open_changes(place.project, 0, group=False)
        except SetupError as error:
            left_out.append(f"Left out {place}: {error}")
            return []
        return [snapshot for snapshot in found if snapshot.ref in chosen and needs_no_asking(snapshot)]

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        still = [each for found in pool.map(still_open, projects) for each in found]
    return still, sorted(left_out)


def likely_cost(services: Services, candidates: Sequence[Snapshot], depth: Depth | None) -> tuple[float, int]:
    """USD for all, and the number of plans behind it. A plan takes a fetch, so many are sampled."""

    def cost(candidate: Snapshot) -> float | None:
        request = ReviewRequest(post=False, full=True, depth=depth or _owed_depth(services, candidate.ref))
        try:
            made = plan_request(services, candidate.ref, request)
        except (SetupError, TransientError, Stopped):
            return None
        return estimate(made.plan, made.first_round, services.settings.catalogue)

    size = min(_SAMPLE, len(candidates))
    sample = [candidates[step * len(candidates) // size] for step in range(size)]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        costs = [usd for usd in pool.map(cost, sample) if usd is not None]
    return (fmean(costs) * len(candidates) if costs else 0), len(costs)


def _owed_depth(services: Services, ref: ChangeRef) -> Depth | None:
    """A thorough review that still waits, or that gave no verdict, is queued again as one."""
    latest = queue.latest(services.db, ref)
    if latest is None or latest.cancelled_by or latest.state == JobState.RUNNING:
        return None
    return "thorough" if asked_thorough(latest) and latest.verdict in (None, Verdict.NO_VERDICT) else None


def requeue(services: Services, snapshot: Snapshot, depth: Depth | None) -> tuple[Job, bool]:
    """The job, and whether it is new. One that has yet to start the very same review is enough."""
    ref = snapshot.ref
    wanted = ReviewRequest(
        post=services.policy(ref).mode != "silent",
        full=True,
        head=snapshot.head,
        depth=depth or _owed_depth(services, ref),
    )
    for job in job_search.unfinished(services.db, ref):
        same = (job.kind, job.target_branch) == (wanted.kind, snapshot.target_branch)
        if same and ReviewRequest.model_validate(job.request) == wanted and job.state != JobState.RUNNING:
            return job, False
    job = queue.enqueue(
        services.db, ref, Origin.ADMIN, wanted, snapshot.target_branch, project_id=snapshot.project_id
    )
    schedule_gate(services, ref)
    return job, True
