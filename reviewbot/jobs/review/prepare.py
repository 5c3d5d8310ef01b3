"""Reads a change and plans its review. It calls no model and stores nothing."""

from dataclasses import replace
from functools import partial

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.comments.open_threads import open_threads
from reviewbot.core.config.asked_depth import depth_refusal
from reviewbot.core.errors import JobObsolete, SetupError
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import JobState
from reviewbot.core.plan import Source, Starting
from reviewbot.core.review_state import Depth, ReviewState
from reviewbot.core.verdict.validity import describes
from reviewbot.jobs.cancellation import closed_reason
from reviewbot.jobs.change.ci_results import with_ci
from reviewbot.jobs.change.scope import Scope
from reviewbot.jobs.enrolment import Placement, place
from reviewbot.jobs.memory import remembered_notes
from reviewbot.jobs.posting.break_glass import find_break_glass
from reviewbot.jobs.posting.clearance import find_clearer
from reviewbot.jobs.review.intent import with_intent
from reviewbot.jobs.review.local_history import plan_on_earlier, rules_hash
from reviewbot.jobs.review.planning import Planned, plan_change
from reviewbot.jobs.rules.standards_folder import load_standards
from reviewbot.jobs.services import Services
from reviewbot.jobs.starting import open_change, posted_state
from reviewbot.store import documents
from reviewbot.store.scheduling import queue


def plan_request(services: Services, ref: ChangeRef, request: ReviewRequest) -> Planned:
    policy = services.policy(ref)
    if request.local:
        request.local.lints = request.lints
        return _plan_local(services, ref, request, request.local)
    if policy.mode == "off":
        raise SetupError(f"Reviews of {ref.project} are turned off in the operator's file.")
    change = services.change(ref)
    bot_notes = remembered_notes(services, ref, change)
    earlier = bot_notes.state or ReviewState()
    may_unapprove = request.post and (policy.mode == "approve" or earlier.cast == "approval")
    # The first look comes before any wait for the forge's diff, so that a stale approval goes first of all.
    for snapshot in change.until_settled(request.head):
        if may_unapprove and not snapshot.is_merged and not describes(earlier, snapshot):
            change.unapprove()
            may_unapprove = False
    if request.head not in (None, snapshot.head):
        raise JobObsolete("a newer head was pushed")
    if request.head and snapshot.is_closed:
        raise JobObsolete(closed_reason(services.terms(ref)))
    if request.post:
        change.require_posting()
    earlier = posted_state(change, bot_notes, snapshot)
    if policy.mode == "silent" and ref.number:
        earlier = _last_outcome(services, ref)
    break_glass = find_break_glass(change, bot_notes, snapshot)
    unreviewed = break_glass is not None and not request.full
    start = Starting(source=change.source(snapshot), earlier=earlier)
    start.source.lints = [*request.lints, *start.source.lints]
    start.source.threads = open_threads(bot_notes.discussions, change.forge.bot.id, snapshot.author.id)
    if not unreviewed:
        reviewed = None if request.full else earlier.version
        start.source = with_intent(services, change, snapshot, start.source, reviewed)
        start.source = with_ci(start.source, change, linted=True)
    placed = place(services.db, ref, services.routing(ref))
    planned = plan_from(
        services, ref, start, placed, full=request.full, depth=request.depth, unreviewed=unreviewed
    )
    planned.plan.state.break_glass = break_glass
    # A job that posts looks when it does so.
    if not request.post:
        planned.plan.state.cleared_by = find_clearer(change, bot_notes, snapshot, planned.plan.state)
    # After break glass nothing is reviewed, so the next job reads all of it.
    return Planned(planned.plan, []) if unreviewed else planned


def _plan_local(services: Services, ref: ChangeRef, request: ReviewRequest, source: Source) -> Planned:
    placed = place(services.db, ref, services.routing(ref))

    def plan(earlier: ReviewState, full: bool) -> Planned:
        start = Starting(source=source, earlier=earlier)
        return plan_from(services, ref, start, placed, full=full, depth=request.depth)

    planned = plan_on_earlier(services, ref, source, request.line, plan, full=request.full)
    config = planned.plan.config
    if request.budget_usd is not None and request.budget_usd < config.job_budget_usd:
        planned.plan.config = config.model_copy(update={"job_budget_usd": request.budget_usd})
    return planned


def _last_outcome(services: Services, ref: ChangeRef) -> ReviewState:
    """In silent mode nothing is on the merge request, so the database has to remember."""
    earlier = queue.history(services.db, ref)
    done = next((job for job in earlier if job.kind in REVIEWS and job.state == JobState.DONE), None)
    return (done and documents.find(services.db, done.id, documents.OUTCOME, ReviewState)) or ReviewState()


def plan_from(
    services: Services,
    ref: ChangeRef,
    start: Starting,
    placed: Placement,
    *,
    full: bool,
    depth: Depth | None,
    unreviewed: bool = False,
) -> Planned:
    settings = services.settings
    if unreviewed:
        # A broken folder of standards must not stop a break glass.
        settings = settings.model_copy(update={"standards_dir": None})
    earlier = start.earlier
    overrides = placed.overrides
    policy = services.policy(ref)
    casts = policy.mode == "approve"
    standards = load_standards(settings.standards_dir, settings.standards_url)
    with open_change(services, ref, start, overrides, standards, full=full) as (repository, source, scope):
        if refusal := depth_refusal(depth, policy.defaults, overrides):
            scope.state.notices.append(refusal)
        elif depth:
            config = scope.rules.config.model_copy(update={"depth": depth})
            scope = replace(scope, rules=replace(scope.rules, config=config))
        usable = partial(overrides.usable, catalogue=settings.catalogue)
        planned = plan_change(
            repository, source, scope, settings, casts, overrides.prompts, usable, unreviewed=unreviewed
        )
    planned.plan.state.digested = _digest_kinds(scope, earlier)
    if source.git_dir:
        planned.plan.rules_hash = rules_hash(scope, standards, overrides)
    planned.plan.arms = placed.arms
    shadows = dict.fromkeys(
        placed.shadows if planned.assignments else (), Starting(source=source, earlier=earlier)
    )
    return replace(planned, shadows=shadows)


def _digest_kinds(scope: Scope, earlier: ReviewState) -> dict[str, str]:
    """Those of earlier pushes count for as long as their files are part of the change."""
    kinds = dict(earlier.digested) if scope.incremental else {}
    kinds |= {file.path: file.digest.kind for file in scope.files if file.digest}
    read = {file.path for file in scope.whole} - {item.path for item in scope.state.not_reviewed}
    return {path: kind for path, kind in kinds.items() if path in read}
