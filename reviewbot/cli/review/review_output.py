"""Prints a plan, and picks the format of a review."""

from reviewbot.cli.coverage import coverage_json
from reviewbot.cli.review.code_quality import code_quality
from reviewbot.cli.review.review_json import review_json
from reviewbot.cli.review.review_options import Format
from reviewbot.cli.review.review_text import print_omissions, print_text, why_unfinished
from reviewbot.cli.review.sarif import dry_run_sarif, review_sarif
from reviewbot.cli.terminal import console, plain, print_json, table
from reviewbot.core.job_states import JobState
from reviewbot.core.notes import wording
from reviewbot.core.review_state import ReviewState
from reviewbot.jobs.review.planning import Planned
from reviewbot.jobs.runner.likely_cost import estimate
from reviewbot.settings import Settings
from reviewbot.store.schema import Job

_MEMBER_KEYS = {"reviewer", "model", "effort", "part"}


def print_review(job: Job, state: ReviewState, format: Format) -> None:
    if format == Format.JSON:
        print_json(review_json(job, state))
    elif format == Format.CODEQUALITY:
        print_json(code_quality(state))
    elif format == Format.SARIF:
        print_json(review_sarif(job, state))
    if format != Format.JSON:
        print_text(console(stderr=format != Format.TEXT), job, state)
    elif job.state != JobState.DONE:
        console(stderr=True).print(plain(why_unfinished(job)))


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
        print_json({Format.JSON: described, Format.SARIF: dry_run_sarif()}.get(format, []))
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
    print_omissions(out, plan.state, [*plan.state.unfinished, *plan.state.notices])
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
