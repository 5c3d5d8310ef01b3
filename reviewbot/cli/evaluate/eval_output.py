"""Prints the scores of an evaluation."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from reviewbot.cli.shared_options import Listing
from reviewbot.cli.terminal import coloured, console, plain, print_json, table
from reviewbot.core.notes import wording
from reviewbot.insights.evaluation.scoring import Score, totals
from reviewbot.insights.evaluation.spending import Spending, mean_of_a_case


def print_scores(scores: Sequence[Score], earlier: Sequence[Score] | None, format: Listing) -> None:
    before = {each.case: each for each in earlier or ()}
    # Two runs are compared on the cases that both have.
    shared = [each for each in scores if each.case in before]
    then = totals([before[each.case] for each in shared])
    now = totals(shared)
    means = mean_of_a_case(each.spending for each in scores)
    if format == Listing.JSON:
        changed = [
            {"case": each.case, "before": _summary(before[each.case]), "after": _summary(each)}
            for each in shared
            if _summary(before[each.case]) != _summary(each)
        ]
        difference = (
            {"difference": {"before": then, "after": now, "cases": changed}} if earlier is not None else {}
        )
        print_json(
            {
                "totals": totals(scores),
                "mean_of_a_case": {role: mean.model_dump() for role, mean in means.items()},
                "cases": [each.model_dump() | _summary(each) for each in scores],
            }
            | difference
        )
        return
    cases = table(
        "Case",
        "Bug",
        ">Comments",
        ">Threads",
        ">Duplicates",
        "Verdict",
        ">Cost",
        ">Time",
        *(["Before"] if before else []),
    )
    for each in scores:
        old = before.get(each.case)
        was = (
            [_bug_cell(old) + plain(f", {wording.count(len(old.comments), 'comment')}")]
            if old and _summary(old) != _summary(each)
            else []
        )
        cost = "unpriced" if each.cost_usd is None else wording.dollars(each.cost_usd)
        own = totals([each])
        counts = (_figure(own[name]) for name in ("comments", "threads", "duplicates"))
        cases.add_row(
            plain(each.case),
            _bug_cell(each),
            *counts,
            coloured(each.verdict),
            cost,
            wording.duration(each.seconds),
            *was,
        )
    totals_table = table(
        "Total", ">This run", *([f">On the {len(shared)} shared cases: before", ">after"] if before else [])
    )
    for name, value in totals(scores).items():
        figures = (value, *((then.get(name), now.get(name)) if before else ()))
        totals_table.add_row(name.replace("_", " "), *map(_figure, figures))
    spending = ["", _spending_table(means)] if means else []
    console().print(cases, "", totals_table, *spending, "\nMatches are model-labelled.")


def _spending_table(means: dict[str, Spending]) -> Table:
    rows = table("Mean of a case", ">Calls", ">Input tokens", ">Cached", ">Output", ">Cost")
    for role, mean in means.items():
        tokens = (mean.input_tokens, mean.cached_tokens, mean.output_tokens)
        cost = "unpriced" if mean.cost_usd is None else f"${mean.cost_usd:.4f}"
        rows.add_row(
            plain(role.replace("_", " ")), f"{mean.calls:.1f}", *(f"{each:,.0f}" for each in tokens), cost
        )
    return rows


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:g}"


def _summary(score: Score) -> dict[str, object]:
    return {"caught": score.caught, "comment_count": len(score.comments), "verdict": score.verdict}


def _bug_cell(score: Score) -> Text:
    if score.clean:
        return plain("none known", "dim")
    return plain(f"caught, {score.caught}", "green") if score.caught else plain("missed", "red")
