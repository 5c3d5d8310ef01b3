"""Prints the reports of experiments."""

import math

from rich.console import Console

from reviewbot.cli.shared_options import Listing
from reviewbot.cli.terminal import console, plain, print_json, table
from reviewbot.core.notes import wording
from reviewbot.insights import comparison
from reviewbot.insights.comparison import ExperimentReport, Measure, ShadowReport
from reviewbot.insights.statistics import Interval
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import experiments


def print_reports(name: str | None, format: Listing) -> None:
    services = Services(load_settings())
    db = services.db
    reports = [
        comparison.report(db, each, services.naming)
        for each in ([experiments.named(db, name)] if name else experiments.listed(db))
    ]
    if format == Listing.JSON:
        print_json(reports[0].model_dump() if name else [each.model_dump() for each in reports])
        return
    out = console()
    for each in reports:
        out.print(plain(f"{each.name}: {each.reviewer or 'shadow'}, {each.state}\n", "bold"))
        if each.shadow:
            _print_shadow(out, each.shadow)
        else:
            _print_arms(out, each, services.naming.change)
        out.print(plain("\n".join(["", *each.conclusions, ""])))
    if not reports:
        out.print("No experiments. `reviewbot experiment start` begins one.")


def _figure(value: float | None, sign: str = "") -> str:
    """About three digits, and never an exponent."""
    if value is None:
        return "-"
    if abs(value) < 1e-6:
        return "0"
    return f"{value:{sign},.{max(2 - math.floor(math.log10(abs(value))), 0)}f}"


def _difference(difference: Interval | None) -> str:
    return (
        f"\n{_figure(difference.value, '+')} ({_figure(difference.low, '+')} to {_figure(difference.high, '+')})"
        if difference
        else ""
    )


def _cell(measure: Measure) -> str:
    if measure.is_share and measure.value is not None:
        points = f"\n{comparison.shown_points(measure.difference)}" if measure.difference else ""
        return comparison.shown_share(measure.value) + points
    return _figure(measure.value) + _difference(measure.difference)


def _print_arms(out: Console, result: ExperimentReport, change: str) -> None:
    arms = result.arms
    grid = table("", *(f">{arm.name}" for arm in arms))
    grid.add_row("settings", *(plain("\n".join(arm.settings.values()) or "as they are") for arm in arms))
    grid.add_row(f"{change}s", *(f"{arm.merge_requests:,}" for arm in arms))
    grid.add_row("jobs", *(f"{arm.jobs:,}" for arm in arms))
    for verdict in sorted({verdict for arm in arms for verdict in arm.verdicts}):
        grid.add_row(f"  {verdict.replace('_', ' ')}", *(f"{arm.verdicts.get(verdict, 0):,}" for arm in arms))
    for row in zip(*(arm.measures for arm in arms), strict=True):
        grid.add_row(row[0].name, *map(_cell, row))
    grid.add_row("tokens written by first calls", *(_figure(arm.first_call_write_tokens) for arm in arms))
    out.print(grid)
    if any(measure.difference for arm in arms for measure in arm.measures):
        note = f"Under a figure is its difference from the control. {comparison.ARMS_CONFIDENCE}"
        out.print(plain(f"\n{note}", "dim"))


def _print_shadow(out: Console, shadow: ShadowReport) -> None:
    grid = table("", ">Live", ">Candidate")
    grid.add_row(
        "settings",
        "as they are",
        plain("\n".join(f"{key}={value}" for key, value in shadow.settings.items())),
    )
    grid.add_row(
        "cost a job, USD",
        _figure(shadow.live_cost_usd),
        _figure(shadow.candidate_cost_usd) + _difference(shadow.cost_difference),
    )
    grid.add_row("findings that only it had", str(shadow.only_live), str(shadow.only_candidate))
    out.print(grid)
    if shadow.cost_difference:
        out.print(plain(f"\n{comparison.SHADOW_CONFIDENCE}", "dim"))
    if shadow.jobs:
        out.print(
            f"\nOf {wording.count(shadow.jobs, 'job')}, {shadow.same_verdict:.0%} got the same verdict and "
            f"{shadow.same_approval:.0%} the same decision to approve. "
            f"Both sides had {wording.count(shadow.shared_findings, 'finding')}."
        )
    unshared = table("Only", ">Job", "Change", "Place", "Severity", "Title")
    for each in shadow.lone_findings:
        unshared.add_row(
            *map(plain, (each.side, each.job, each.change, each.place, each.severity, each.title))
        )
    if unshared.row_count:
        out.print("", unshared)
