"""Prints a report: as text, as JSON or as CSV."""

import csv
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table

from reviewbot.cli.terminal import console, plain, print_json, printable, table
from reviewbot.core import limits
from reviewbot.core.notes import wording
from reviewbot.insights.reports.figures import Figures
from reviewbot.insights.reports.summary import Dimension, Report

_NONE = "-"
_MARKS_SHOWN = 10


def print_report(report: Report, format: str, *, filtered: bool) -> None:
    if format == "json":
        by = {name: [_fields(row) for row in rows] for name, rows in report.by.items()}
        print_json(
            _fields(report.totals) | {"by": by} | report.model_dump(mode="json", exclude={"totals", "by"})
        )
    elif format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(["by", *Figures.model_fields])
        for name, rows in (("total", [report.totals]), *report.by.items()):
            writer.writerows([name, *map(_cell, _fields(row).values())] for row in rows)
    elif not report.totals.jobs:
        console().print("No job matches." if filtered else "No jobs yet. `reviewbot review` makes one.")
    else:
        out = console()
        out.print(plain(_headline(report.totals), "bold"))
        for section in _sections(report):
            out.print("", section)


def _fields(row: Figures) -> dict[str, Any]:
    """Where calls had no price, a zero is not known to be zero."""
    fields = row.model_dump()
    for name, value in fields.items():
        if row.unpriced_calls and not value and (name.endswith("_usd") or name.startswith("cost_")):
            fields[name] = None
        elif isinstance(value, float):
            fields[name] = round(value, 10)
    return fields


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that starts with a sign; a quote before it keeps it text."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)


def _money(amount: float | None, row: Figures) -> str:
    if amount is None:
        return _NONE
    known = wording.dollars(amount)
    if not row.unpriced_calls:
        return known
    return f"{known}+" if amount else "unpriced"


def _rate(share: float | None) -> str:
    return _NONE if share is None else f"{share:.1%}"


def _time(seconds: int | None) -> str:
    if seconds is None:
        return _NONE
    return f"{seconds} s" if seconds < 60 else wording.duration(seconds)


def _headline(total: Figures) -> str:
    counts = (total.jobs, "job"), (total.reviews, "finished review"), (total.calls, "call")
    return " · ".join([*(wording.count(*count) for count in counts), _money(total.cost_usd, total)])


def _sections(report: Report) -> Iterator[RenderableType]:
    if unpriced := report.totals.unpriced_calls:
        calls = wording.count(unpriced, "call")
        yield plain(f"{calls} had no price. An amount with + leaves out what they cost.", "yellow")
    yield _pair(("Cost", _cost(report.totals)), ("Time and failures", _health(report.totals)))
    yield _pair(("Findings", _findings(report.totals)), ("Calls", _calls(report.totals)))
    yield from (_breakdown(name, rows) for name, rows in report.by.items() if rows)
    yield from _caching(report)
    if report.most_dismissed:
        grid = table("Finding", "Reviewer", ">Dismissed", ">Thumbs down", title="Most dismissed")
        for item in report.most_dismissed:
            grid.add_row(*map(plain, (item.title, item.reviewer, item.dismissed, item.thumbs_down)))
        yield grid
    if report.marks:
        grid = table("When (UTC)", "Latest changes", ">A review before", ">After")
        for mark in report.marks[-_MARKS_SHOWN:]:
            sides = (mark.effect.before, mark.effect.after) if mark.effect else ()
            costs = [f"{_money(side.cost_per_review, report.totals)} ({side.reviews:,})" for side in sides]
            text = plain(limits.clip(mark.text, 200))
            grid.add_row(f"{mark.at:%Y-%m-%d %H:%M}", text, *(costs or (_NONE, _NONE)))
        yield grid


def _pair(*lists: tuple[str, dict[str, str]]) -> Table:
    sides = []
    for heading, figures in lists:
        side = table(heading, ">")
        side.width = 37
        for name, figure in figures.items():
            side.add_row(name, figure)
        sides.append(side)
    grid = Table.grid(padding=(0, 4))
    grid.add_row(*sides)
    return grid


def _cost(total: Figures) -> dict[str, str]:
    amounts = {
        "A review": total.cost_per_review,
        "An acted-on finding": total.cost_per_acted_on,
        "Output": total.output_usd,
        "Cache writes": total.write_usd,
        "Cache reads": total.read_usd,
        "Plain input": total.input_usd,
        "Saved by caching": total.saved_usd,
    }
    return {name: _money(amount, total) for name, amount in amounts.items()}


def _health(total: Figures) -> dict[str, str]:
    return {
        "Median": _time(total.seconds_p50),
        "90th percentile": _time(total.seconds_p90),
        "99th percentile": _time(total.seconds_p99),
        "Over five minutes": _rate(total.over_five_minutes_rate),
        "No verdict": _rate(total.no_verdict_rate),
        "Cancelled": _rate(total.cancel_rate),
        "Break glass": _rate(total.break_glass_rate),
    }


def _findings(total: Figures) -> dict[str, str]:
    counts = ("critical", "warning", "suggestion", "dropped", "dismissed")
    return {name.capitalize(): f"{getattr(total, name):,}" for name in counts} | {
        f"Acted on, of {total.observed:,}": _rate(total.acted_on_rate),
        "Control lines changed": _rate(total.control_rate),
        f"Fixed by the merge, of {total.serious_at_merge:,}": _rate(total.fixed_by_merge_rate),
    }


def _calls(total: Figures) -> dict[str, str]:
    return {
        "Calls a run": _per_run(total),
        "Skipped by gates": _rate(total.gate_skip_rate),
        "First-call hits": _rate(total.first_call_hit_rate),
        "Shared-prefix hits": _rate(total.shared_prefix_hit_rate),
        "Retries": _rate(total.retry_rate),
        "Time-outs": _rate(total.time_out_rate),
    }


def _per_run(row: Figures) -> str:
    return _NONE if row.calls_per_run is None else f"{row.calls_per_run:.1f}"


def _columns(dimension: Dimension, row: Figures) -> dict[str, str]:
    """As many as fit in 80 columns. JSON and CSV have the rest."""
    cost = {"Cost": _money(row.cost_usd, row), "A review": _money(row.cost_per_review, row)}
    acted_on = {"Acted on": _rate(row.acted_on_rate)}
    if dimension == "model":
        return {"Calls": f"{row.calls:,}", **cost, "Retries": _rate(row.retry_rate)}
    if dimension == "reviewer":
        serious = f"{row.critical + row.warning:,}"
        return {**cost, "Skipped": _rate(row.gate_skip_rate), "Serious": serious, **acted_on}
    columns = {"Reviews": f"{row.reviews:,}", **cost}
    if dimension == "tier":
        return columns | {"Median": _time(row.seconds_p50)} | acted_on
    columns["Fixed mix"] = _money(row.cost_per_review_fixed_mix, row)
    if dimension in ("group", "project"):
        return columns
    return columns | {"Hits": _rate(row.first_call_hit_rate)} | acted_on


def _breakdown(dimension: Dimension, rows: Sequence[Figures]) -> Table:
    grid = table(dimension.capitalize(), *(f">{name}" for name in _columns(dimension, rows[0])))
    for column in grid.columns[1:]:
        column.no_wrap = True
    for row in rows:
        grid.add_row(*map(plain, (row.key, *_columns(dimension, row).values())))
    return grid


def _caching(report: Report) -> Iterator[RenderableType]:
    caching = report.caching
    if caching.prefixes:
        shown = len(caching.prefixes)
        heading = "Prefix hash" + (f" (last {shown} of {caching.hashes:,})" if caching.hashes > shown else "")
        grid = table(heading, "First seen (UTC)", ">First calls", ">Hits")
        for prefix in caching.prefixes:
            seen = f"{prefix.first_seen:%Y-%m-%d %H:%M}"
            grid.add_row(prefix.prefix_hash, seen, f"{prefix.first_calls:,}", _rate(prefix.hit_rate))
        yield grid
    if fall := caching.fall:
        fell = f"First-call hits fell from {fall.before:.0%} to {fall.after:.0%}"
        said = f"{fell} at {fall.at:%Y-%m-%d %H:%M} UTC: {fall.cause}."
        if over := fall.recovery:
            yield plain(f"{said} That is over: since {over.at:%Y-%m-%d %H:%M} they are at {over.rate:.0%}.")
        else:
            yield plain(said, "yellow")
