"""Prints a review or a plan: as text, as JSON, or as a GitLab Code Quality report."""

from collections.abc import Sequence
from textwrap import dedent
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from reviewbot.cli.coverage import coverage_json, print_coverage
from reviewbot.cli.review.review_options import Format
from reviewbot.cli.terminal import COLOURS, console, plain, print_json, table
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.job_states import JobState
from reviewbot.core.notes import wording
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.jobs.review.planning import Planned
from reviewbot.jobs.runner.likely_cost import estimate
from reviewbot.settings import Settings
from reviewbot.store.schema import Job

_FINDING_FIELDS = {
    "key",
    "path",
    "line",
    "side",
    "severity",
    "defect",
    "title",
    "explanation",
    "suggestion",
    "reviewer",
    "standard",
}
_CODE_QUALITY = {"critical": "critical", "warning": "major", "suggestion": "minor"}

_MEMBER_KEYS = {"reviewer", "model", "effort", "part"}


def print_review(job: Job, state: ReviewState, format: Format) -> None:
    if format == Format.JSON:
        print_json(review_json(job, state))
    elif format == Format.CODEQUALITY:
        print_json([_code_quality(finding) for finding in in_order(state.open)])
    if format != Format.JSON:
        _review_text(console(stderr=format != Format.TEXT), job, state)
    elif job.state != JobState.DONE:
        console(stderr=True).print(plain(_why_unfinished(job)))


def review_json(job: Job, state: ReviewState) -> dict[str, Any]:
    receipt = state.receipt
    return {
        "id": job.id,
        "state": job.state,
        "verdict": job.verdict or Verdict.NO_VERDICT,
        "tier": job.tier,
        "depth": receipt.depth,
        "summary": state.overview,
        "cost_usd": None if receipt.unpriced else round(receipt.cost_usd, 10),
        "unpriced_models": receipt.unpriced,
        "cache_read_share": round(receipt.cache_share, 4),
        "cache_misses": receipt.cache_misses,
        "seconds": round(receipt.seconds, 2),
        "reviewers": receipt.reviewers,
        "findings": [
            finding.model_dump(include=_FINDING_FIELDS) | {"new": finding.event is not None}
            for finding in in_order(state.open)
        ],
        **coverage_json(state),
        "unfinished": [*state.unfinished, *([_why_unfinished(job)] if job.state != JobState.DONE else [])],
        "notices": state.notices,
    }


def _code_quality(finding: Finding) -> dict[str, Any]:
    return {
        "description": f"{finding.title.rstrip('.')}. {finding.explanation} {_citation(finding)}".strip(),
        "check_name": f"reviewbot/{finding.reviewer}",
        "fingerprint": finding.key,
        "severity": _CODE_QUALITY[finding.severity],
        "location": {
            "path": finding.path,
            "lines": {"begin": finding.first if finding.side == "base" else finding.line},
        },
    }


def _citation(finding: Finding) -> str:
    if not (statement := finding.standard):
        return ""
    return f"Standard {statement.id} ({statement.weight}): {statement.text} {statement.url}".strip()


def _why_unfinished(job: Job) -> str:
    return (
        f"The job was cancelled: {job.detail}."
        if job.state == JobState.CANCELLED
        else f"The job failed. {job.detail}"
    )


def _review_text(out: Console, job: Job, state: ReviewState) -> None:
    if job.state == JobState.DONE and not (state.reviewable_files or state.not_reviewed or state.open):
        out.print("There is nothing to review: the change is empty.")
        _print_omissions(out, state, state.notices)
        return
    if state.overview:
        out.print(plain(f"\n{state.overview}"))
    for finding in in_order(state.open):
        _finding_text(out, finding)
    _print_omissions(
        out,
        state,
        [*state.unfinished, *state.notices, *([_why_unfinished(job)] if job.state != JobState.DONE else [])],
    )
    verdict = job.verdict or Verdict.NO_VERDICT
    receipt = state.receipt
    # A job that posts nothing still carries what an earlier one cast.
    approval_cast = job.request["post"] and job.cast == "approval"
    name = (
        wording.VERDICTS[Verdict.NO_VERDICT]
        if verdict == Verdict.NO_VERDICT
        else wording.headline(state, approval_cast=approval_cast)
    )
    unread = len(state.unread) + len(state.untracked)
    facts = [
        wording.count(len(state.open), "finding"),
        *([f"{wording.count(unread, 'file')} not reviewed"] if unread else []),
        f"{receipt.tier} tier",
        *(["thorough"] if receipt.depth == "thorough" else []),
        wording.duration(receipt.seconds),
        wording.cost(receipt),
    ]
    out.print(
        Text.assemble("\n", plain(name, f"bold {COLOURS[verdict]}"), "".join(f" · {fact}" for fact in facts))
    )
    out.print(
        plain(" ".join([*wording.receipt_details(receipt), f"Details: reviewbot show {job.id}"]), "dim")
    )


def _finding_text(out: Console, finding: Finding) -> None:
    removed = " (removed code)" if finding.side == "base" else ""
    label = finding.severity + (" (latent defect)" if finding.defect else "")
    severity = plain(label, f"bold {COLOURS[finding.severity]}")
    out.print(
        Text.assemble(
            "\n", severity, "  ", plain(finding.title, "bold"), "\n  ", plain(finding.place + removed, "dim")
        )
    )
    code = finding.code.split("\n") if finding.code else []
    fix = finding.suggestion.split("\n") if finding.suggestion else []
    lines = dedent("\n".join([*code, *fix]).expandtabs(4)).split("\n")
    for line in lines[: len(code)]:
        out.print(
            plain(f"  {'-' if fix or removed else '│'} {line}", "red" if fix or removed else ""),
            soft_wrap=True,
        )
    for line in lines[len(code) : len(code) + len(fix)]:
        out.print(plain(f"  + {line}", "green"), soft_wrap=True)
    out.print(Padding(plain(finding.explanation), (0, 2), expand=False))
    if finding.standard:
        out.print(plain(f"  {_citation(finding)}"), soft_wrap=True)


def _print_omissions(out: Console, state: ReviewState, warnings: Sequence[str]) -> None:
    print_coverage(out, state)
    if warnings:
        out.print(plain("\n" + "\n".join(warnings), "yellow"))


def print_plan(planned: Planned, settings: Settings, format: Format) -> None:
    plan = planned.plan
    team = planned.assignments
    cost = estimate(plan, planned.first_round, settings.catalogue)
    unpriced = sorted({member.model for member in team if settings.catalogue[member.model].price is None})
    files = list(dict.fromkeys(path for part in plan.parts for path in part))
    if format != Format.TEXT:
        described = {
            # The keys of a review, so that one reader serves both.
            "id": None,
            "verdict": None,
            "cost_usd": 0,
            "findings": [],
            "tier": plan.tier,
            "depth": plan.config.depth,
            "lines": plan.lines,
            "files": files,
            "guidance": plan.guidance,
            "parts": len(plan.parts),
            "reviewers": [member.model_dump(include=_MEMBER_KEYS) for member in team],
            "standby": [member.model_dump(include=_MEMBER_KEYS) for member in plan.standby],
            **coverage_json(plan.state),
            "notices": plan.state.notices,
            "estimated_cost_usd": round(cost, 4),
            "unpriced_models": unpriced,
        }
        print_json(described if format == Format.JSON else [])
        return
    out = console()
    if files:
        size = f"{wording.count(plan.lines, 'line')} in {wording.count(len(files), 'file')}"
        depth = ", thorough" if plan.config.depth == "thorough" else ""
        out.print(plain(f"{plan.source.title}\n{plan.tier.capitalize()} tier{depth}: {size}\n", "bold"))
        grid = table("Reviewer", "Model", "Effort")
        for member in (*team, *plan.standby):
            name = wording.run_label(member.reviewer, member.part, range(len(plan.parts)))
            name += ", if woken" if member in plan.standby else ""
            grid.add_row(plain(name), plain(member.model), member.effort)
        out.print(grid)
    elif plan.state.unread:
        out.print("There is nothing that a model can read, so none would be called.")
    else:
        out.print("There is nothing to review, so no model would be called.")
    if plan.guidance:
        out.print(plain("\nGuidance", "bold"))
        for name in plan.guidance:
            out.print(plain(f"  {name}"))
    _print_omissions(out, plan.state, [*plan.state.unfinished, *plan.state.notices])
    if team:
        basis = (
            f" No price is set for {', '.join(unpriced)}, so the dearest known one is used."
            if unpriced
            else ""
        )
        budget = wording.dollars(plan.config.job_budget_usd)
        out.print(
            plain(
                f"\nEstimated cost: {wording.dollars(cost)}, of a budget of {budget}.{basis} Nothing was sent."
            )
        )
