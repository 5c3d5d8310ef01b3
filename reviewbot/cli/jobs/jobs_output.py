"""Prints the stored jobs."""

from collections.abc import Sequence
from dataclasses import replace

from rich.table import Table

from reviewbot.cli.coverage import coverage_json, print_coverage
from reviewbot.cli.review.review_json import fix_json
from reviewbot.cli.shared_options import Listing
from reviewbot.cli.stored_rows import fields_of, local_time
from reviewbot.cli.terminal import coloured, console, plain, print_json, table
from reviewbot.core import limits
from reviewbot.core.errors import SetupError
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.core.job_states import JobState
from reviewbot.core.naming import Naming
from reviewbot.core.notes import wording
from reviewbot.core.plan import Plan
from reviewbot.core.review_state import ReviewState
from reviewbot.core.reviewers import label
from reviewbot.jobs.runner.receipt import receipt_of
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import documents, job_search, jobs, runs
from reviewbot.store.database import Database
from reviewbot.store.ledger import call_rows
from reviewbot.store.schema import Base, Call, FindingRow, Job, Run


def print_jobs(wanted: job_search.JobFilter, url: str | None, limit: int, format: Listing) -> None:
    services = Services(load_settings())
    if url:
        wanted = replace(wanted, change=services.parse_url(url))
    found = job_search.newest(services.db, wanted, limit)
    if format == Listing.JSON:
        print_json([fields_of(job) for job in found])
        return
    grid = table(">Job", "When", "Change", "Tier", "Outcome", ">Time", ">Cost")
    for job in found:
        outcome = coloured(job.verdict if job.state == JobState.DONE and job.verdict else job.state)
        if job.detail and job.state != JobState.DONE:
            outcome += plain(f": {limits.clip(job.detail, 200)}", "dim")
        if job.override_by:
            outcome += plain(f": {limits.clip(_break_glass(job), 200)}")
        grid.add_row(
            str(job.id),
            local_time(job.created_at),
            plain(_change(job, services.naming)),
            job.tier if job.kind in REVIEWS else job.kind,
            outcome,
            _duration(job),
            _cost(job),
        )
    nothing = (
        "No jobs. `reviewbot review` makes one." if wanted == job_search.JobFilter() else "No job matches."
    )
    console().print(grid if found else nothing)


def numbered_job(db: Database, job_id: int) -> Job:
    job = jobs.get(db, job_id) if job_id < 2**31 else None
    if job is None:
        raise SetupError(f"There is no job {job_id}. `reviewbot jobs` lists them.")
    return job


def job_number(services: Services, target: str) -> int | None:
    """None for an address."""
    if target.isdecimal() and len(target) < 20:
        return int(target)
    if "://" not in target:
        raise SetupError(f"Give a job's number, or a {services.naming.change}'s whole address.")
    return None


def _named_job(services: Services, target: str) -> Job:
    if (number := job_number(services, target)) is not None:
        return numbered_job(services.db, number)
    ref = services.parse_url(target)
    if not (found := job_search.newest(services.db, job_search.JobFilter(change=ref), 1)):
        raise SetupError(f"{services.naming.label(ref)} has no job. `reviewbot jobs` lists them.")
    return found[0]


def print_job(target: str, format: Listing) -> None:
    services = Services(load_settings())
    db = services.db
    job = _named_job(services, target)
    job_id = job.id
    job_runs = runs.of_job(db, job_id)
    calls = call_rows.calls_of(db, job_id)
    findings = jobs.findings_of(db, job_id)
    state = _state_of(db, job)
    if format == Listing.JSON:
        rows: dict[str, Sequence[Base]] = {
            "runs": job_runs,
            "calls": calls,
            "observations": jobs.observations_of(db, job_id),
        }
        tables = {name: [fields_of(row) for row in group] for name, group in rows.items()}
        standing = {finding.key: finding for finding in (state.open if state else ())}
        tables["findings"] = [
            fields_of(row) | fix_json(standing.get(row.key) if row.status == "open" else None)
            for row in findings
        ]
        coverage = coverage_json(state) if state else dict.fromkeys(coverage_json(ReviewState()))
        print_json(fields_of(job) | coverage | tables)
        return
    out = console()
    receipt = receipt_of(db, job)
    out.print(plain(f"Job {job.id}: {_change(job, services.naming)}", "bold"))
    what = job.tier and f"{job.tier} tier" if job.kind in REVIEWS else job.kind
    thorough = "thorough" if job.kind in REVIEWS and receipt.depth == "thorough" else None
    facts = [what, thorough, job.head and job.head[:8], _duration(job), wording.cost(receipt)]
    outcome = coloured(job.verdict or job.state)
    if job.state == JobState.DONE and state and wording.only_needs_person(state):
        outcome = plain("needs a person's review", "yellow")
    out.print(outcome, plain("· " + " · ".join(filter(None, facts))))
    if job.override_by:
        out.print(plain(_break_glass(job)))
    out.print(plain(" ".join(filter(None, [job.detail, *wording.receipt_details(receipt)])), "dim"))
    if state:
        print_coverage(out, state)
    for grid in (_runs(job_runs, calls), _calls(job_runs, calls), _findings(findings)):
        if grid.row_count:
            out.print("", grid)


def _state_of(db: Database, job: Job) -> ReviewState | None:
    """None for a job that is no review, was never planned, or has been pruned."""
    if job.kind not in REVIEWS:
        return None
    if outcome := documents.find(db, job.id, documents.OUTCOME, ReviewState):
        return outcome
    plan = documents.find(db, job.id, documents.PLAN, Plan)
    return plan.state if plan else None


def _name(run: Run, job_runs: Sequence[Run]) -> str:
    return wording.run_label(run.reviewer, run.part, (other.part for other in job_runs))


def _runs(job_runs: Sequence[Run], calls: Sequence[Call]) -> Table:
    grid = table("Reviewer", "Model", "Effort", "Outcome", ">Calls", ">Time", title="Runs")
    for run in job_runs:
        outcome = coloured(run.state) + plain(f": {run.detail}" if run.detail else "")
        made = sum(call.run_id == run.id for call in calls)
        grid.add_row(
            plain(_name(run, job_runs)), plain(run.model), run.effort, outcome, str(made), _duration(run)
        )
    return grid


def _calls(job_runs: Sequence[Run], calls: Sequence[Call]) -> Table:
    names = {run.id: _name(run, job_runs) for run in job_runs}
    grid = table(
        "For",
        "Model",
        "Outcome",
        ">Input",
        ">5m write",
        ">1h write",
        ">Read",
        ">Output",
        ">Time",
        ">Cost",
        title="Calls",
    )
    for call in calls:
        cost = "unpriced" if call.cost_usd is None else f"{'~' if call.estimated else ''}${call.cost_usd:.4f}"
        tokens = (f"{count:,}" for count in call_rows.usage_of(call))
        who = plain(names[call.run_id] if call.run_id else "cache")
        grid.add_row(
            who,
            plain(call.model.removeprefix("claude-")),
            plain(call.outcome),
            *tokens,
            wording.duration(call.seconds),
            cost,
        )
    return grid


def _findings(findings: Sequence[FindingRow]) -> Table:
    grid = table("Severity", "Place", "Title", "Reviewer", "Outcome", title="Findings")
    for row in findings:
        outcome = f"dropped: {row.reason}" if row.status == "dropped" else row.status
        cells = (f"{row.path}:{row.line}", row.title, label(row.reviewer), outcome)
        grid.add_row(coloured(row.severity), *map(plain, cells))
    return grid


def _break_glass(job: Job) -> str:
    return f"{job.override_by} broke glass ({job.override_reason or 'no reason given'})"


def _change(job: Job, naming: Naming) -> str:
    return f"{naming.label(job.ref)} {limits.clip(job.title, 40)}".strip()


def _duration(row: Job | Run) -> str:
    return wording.duration(row.finished_at - row.started_at) if row.finished_at and row.started_at else ""


def _cost(job: Job) -> str:
    return "unpriced" if job.unpriced else wording.dollars(job.cost_usd)
