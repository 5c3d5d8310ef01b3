"""Prints an audit's sample and its report."""

from dataclasses import asdict

from reviewbot.cli.shared_options import Listing
from reviewbot.cli.terminal import console, plain, print_json, say, table
from reviewbot.core.notes.wording import count, dollars
from reviewbot.insights.audit.labels import Figure, Report
from reviewbot.insights.audit.sampling import Sample
from reviewbot.insights.statistics import LEAST_GROUPS


def say_sample(sample: Sample) -> None:
    for side in sample.sides:
        pruned = f" {count(side.pruned, 'pruned review')} cannot be sampled." if side.pruned else ""
        say(f"{side.name}: {len(side.reviews)} of {count(side.available, 'review')} sampled.{pruned}")


def print_report(report: Report, judges: list[str], format: Listing, change: str) -> None:
    if format == Listing.JSON:
        print_json({"method": "model-labelled", "judges": judges, **asdict(report)})
        return
    a, b = report.sides
    figures = table("Model-labelled", ">A", ">B", ">B less A")
    figures.add_row("side", plain(a.name), plain(b.name))
    figures.add_row("reviews", str(a.reviews), str(b.reviews))
    figures.add_row(f"{change}s", str(a.merge_requests), str(b.merge_requests))
    for name, difference in report.difference.items():
        figures.add_row(f"{name} a review", *map(_cell, (a.per_review[name], b.per_review[name], difference)))
    for label in a.labels:
        figures.add_row(f"labelled {label}", str(a.labels[label]), str(b.labels[label]))
    agreed = table("The first two judges", ">Agreement", ">Kappa")
    for name, each in report.agreement.items():
        raw = "-" if each.raw is None else f"{each.raw:.0%}"
        agreed.add_row(name, raw, "-" if each.kappa is None else f"{each.kappa:.2f}")
    intervals = (
        f"Too little data to compare: an interval needs {LEAST_GROUPS} {change}s a side."
        if report.difference["important"].low is None
        else "Intervals are at 95%. A difference whose interval holds 0 may be chance."
    )
    unpriced = f", and {count(report.unpriced_calls, 'unpriced call')}" if report.unpriced_calls else ""
    totals = (
        f"{count(report.findings, 'finding')}, {report.disputes} disputed. "
        f"Cost: {dollars(report.cost_usd)}{unpriced}. Judges: {', '.join(judges)}."
    )
    for part in (figures, "", agreed, "", intervals, plain(totals)):
        console().print(part)


def _cell(figure: Figure) -> str:
    return f"{figure.value:.2f}" + ("" if figure.low is None else f" ({figure.low:.2f} to {figure.high:.2f})")
