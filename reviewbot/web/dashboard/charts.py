"""Turns a report into the series that the overview draws."""

from datetime import UTC, datetime, timedelta
from typing import Any

from reviewbot.insights.reports.summary import Dimension, Report

# Each chart's title, unit, kind, and figures by name.
_CHARTS = (
    (
        "Spend",
        "usd",
        "bar",
        {
            "Output": "output_usd",
            "Cache writes": "write_usd",
            "Cache reads": "read_usd",
            "Plain input": "input_usd",
        },
    ),
    (
        "Cost a review",
        "usd",
        "line",
        {"As billed": "cost_per_review", "Tier mix held fixed": "cost_per_review_fixed_mix"},
    ),
    (
        "Cache hits on first calls",
        "share",
        "line",
        {"Shared rules": "first_call_hit_rate", "Shared change": "shared_prefix_hit_rate"},
    ),
    (
        "Time a review",
        "seconds",
        "line",
        {"Median": "seconds_p50", "90th percentile": "seconds_p90", "99th": "seconds_p99"},
    ),
    ("Findings", "count", "bar", {"Critical": "critical", "Warning": "warning", "Suggestion": "suggestion"}),
    (
        "Findings acted on",
        "share",
        "line",
        {
            "Flagged lines changed": "acted_on_rate",
            "Control lines changed": "control_rate",
            "Fixed by the merge": "fixed_by_merge_rate",
        },
    ),
)


def charts_of(report: Report, step: Dimension, since: float, days: int) -> dict[str, Any]:
    """A period with no job keeps its place on the axis."""
    first = datetime.fromtimestamp(since, UTC)
    length = timedelta(7 if step == "week" else 1)
    end = first + timedelta(days)
    if step == "week":
        first -= timedelta(first.weekday())
    starts = [first + length * index for index in range(-((first - end) // length))]
    rows = {row.key: row for row in report.by[step]}
    periods = [rows.get(start.date().isoformat()) for start in starts]
    return {
        "labels": [f"{start.day} {start:%b}" for start in starts],
        "marks": [{"place": (mark.at - first) / length, "text": mark.text} for mark in report.marks],
        "charts": [
            {
                "title": title,
                "unit": unit,
                "kind": kind,
                "series": [
                    {"label": label, "data": [row and getattr(row, name) for row in periods]}
                    for label, name in figures.items()
                ],
            }
            for title, unit, kind, figures in _CHARTS
        ],
    }
