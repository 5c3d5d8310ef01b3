"""Turns what the reviewers reported, and the rulings on it, into a review's outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewbot.core import limits, reviewers
from reviewbot.core.background import Unmet
from reviewbot.core.change.increments import group_outstanding
from reviewbot.core.findings.anchor import Sides, anchor
from reviewbot.core.findings.citations import cited
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.submissions import Reported, Review
from reviewbot.core.job_states import RunState
from reviewbot.core.plan import Plan
from reviewbot.core.remarks import Said
from reviewbot.core.review_state import ReviewState
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK, NOT_REVIEWERS, ROUTER
from reviewbot.core.verdict.rulings import (
    PendingFindings,
    apply_rulings,
    classify_findings,
    with_findings_by_code,
)
from reviewbot.jobs import coordinator
from reviewbot.jobs.change.evidence import load_sides
from reviewbot.jobs.change.reopening import tree_fingerprint, with_fingerprints
from reviewbot.jobs.runner.receipt import receipt_of
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.store.schema import Job, Run

_OVERVIEW_CHARS = 800


@dataclass(frozen=True)
class Collected:
    """What the reviewers reported, anchored to the code and sorted."""

    pending: PendingFindings
    sides: Mapping[str, Sides]
    # Suggestions on code that an earlier job reviewed.
    stale: list[Finding]
    # The first lead reviewer's summary, or else the last review's.
    overview: str


def collect(services: Services, plan: Plan, finished: Sequence[FinishedRun]) -> Collected:
    state = plan.state.model_copy(deep=True)
    reviews = [
        (run, Review.model_validate(submission))
        for run, result in finished
        if run.reviewer not in NOT_REVIEWERS
        for submission in result.submissions
    ]
    fixed = _said_fixed(reviews, state.findings)
    if binding := [finding for finding in state.findings if finding.binding and finding.key in fixed]:
        with services.repository(plan.source) as repository:
            tree = tree_fingerprint(repository, plan.source.version.head)
        # Otherwise an author could ask for full reviews until one is talked out of a critical finding.
        fixed -= {finding.key for finding in binding if finding.raised_in == tree}
    named = {reported.path for _, review in reviews for reported in review.findings}
    named |= {finding.path for finding in state.findings if finding.key in fixed or finding.unruled}
    sides = load_sides(services, plan, named)
    found = [
        cited(anchor(item, run.reviewer, sides[item.path]), item.standard, plan.standards).changed(
            rank=rank, said=_said(item, sides[item.path].path, plan)
        )
        for run, review in reviews
        for rank, item in enumerate(review.findings)
    ]

    stale = _stale_suggestions(found, plan, sides)
    pending = classify_findings([item for item in found if item not in stale], state.findings, fixed)
    summaries = (review.summary.strip() for run, review in reviews if run.reviewer in reviewers.LEADS)
    return Collected(pending, sides, stale, overview=next(filter(None, summaries), state.overview))


def _said(reported: Reported, path: str, plan: Plan) -> Said | None:
    said = plan.remarks.get(reported.remark.strip())
    return said if said and said.path == path else None


def _said_fixed(reviews: Sequence[tuple[Run, Review]], earlier: Sequence[Finding]) -> set[str]:
    """Nobody checks the word that closes a warning, so the small model may not close what the main one found."""
    light = {finding.key for finding in earlier if finding.reviewer in reviewers.ON_SMALL_MODEL}
    return {
        key
        for run, review in reviews
        for key in review.fixed
        if run.reviewer not in reviewers.ON_SMALL_MODEL or key in light
    }


def outcome_of(
    services: Services, job: Job, plan: Plan, collected: Collected, finished: Sequence[FinishedRun]
) -> tuple[ReviewState, list[Finding]]:
    """The state to post, and the findings that were dropped."""
    state = plan.state.model_copy(deep=True)
    findings, dropped = apply_rulings(collected.pending, coordinator.rulings_in(finished), plan.config)
    dropped += [item.dropped("a suggestion on code that was already reviewed") for item in collected.stale]
    state.findings = with_findings_by_code(findings, plan.raised)
    if any(item.serious for item in state.findings):
        with services.repository(plan.source) as repository:
            state.findings = with_fingerprints(repository, plan.source.version.head, state.findings)

    state.overview = limits.clip(collected.overview, _OVERVIEW_CHARS)
    state.unmet = _unmet(plan, finished)
    # Others did the work of a router or a first check that failed.
    all_runs = [run for run, _ in finished if run.reviewer not in (ROUTER, FIRST_CHECK)]
    state.unfinished += [
        _why_unfinished(run, len(plan.parts)) for run in all_runs if run.state != RunState.DONE
    ]
    _record_unreviewed_files(state, plan, [run for run in all_runs if run.reviewer != COORDINATOR])
    state.receipt = receipt_of(services.db, job)
    if address := services.settings.public_url:
        state.receipt.page = f"{address}/dashboard/jobs/{job.id}"
    return state, dropped


def _unmet(plan: Plan, finished: Sequence[FinishedRun]) -> list[Unmet]:
    """The first part's lead judges the entire change. Without its word, the last review's list stands."""
    references = {number: issue.reference for number, issue in enumerate(plan.source.issues, 1)}
    reviews = [
        Review.model_validate(submission)
        for run, result in finished
        if run.reviewer in reviewers.LEADS and run.part == 0
        for submission in result.submissions
    ]
    if not reviews:
        return [item for item in plan.state.unmet if item.issue in references.values()]
    return [
        Unmet(issue=references[item.issue], missing=limits.clip(item.missing.strip(), limits.UNMET_CHARS))
        for review in reviews
        for item in review.unmet
        if item.issue in references and item.missing.strip()
    ][: limits.UNMET_REQUIREMENTS]


def _stale_suggestions(findings: Sequence[Finding], plan: Plan, sides: Mapping[str, Sides]) -> list[Finding]:
    suggestions = (item for item in findings if plan.incremental and item.optional)
    return [item for item in suggestions if not sides[item.path].is_new(item)]


def _record_unreviewed_files(state: ReviewState, plan: Plan, team: Sequence[Run]) -> None:
    """The next job reads whatever this one did not finish."""
    short = [run for run in team if run.state != RunState.DONE]
    unread = {path for run in short for path in plan.parts[run.part]} if team else plan.since.keys()
    state.outstanding += group_outstanding({path: plan.since[path] for path in sorted(unread)})
    state.outstanding_reviewers = sorted({run.reviewer for run in short})


def _why_unfinished(run: Run, parts: int) -> str:
    who = f"The {reviewers.title(run.reviewer)}"
    where = f" on part {run.part + 1} of {parts}" if parts > 1 and run.reviewer != COORDINATOR else ""
    return f"{who} {'was cut short' if run.state == RunState.CUT_SHORT else 'failed'}{where}: {run.detail.rstrip('.')}."
