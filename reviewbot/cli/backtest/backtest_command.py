"""`reviewbot backtest`: its options."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.backtest.backtest_options import BUDGET_USD, BUGS, CLEAN, PARALLEL, Options
from reviewbot.cli.shared_options import JUDGE, Listing


def backtest(
    clone: Annotated[
        Path, Argument(metavar="[CLONE]", help="A clone, which may be bare.", show_default="this folder")
    ] = Path(),
    since: Annotated[
        str | None,
        Option(
            metavar="WHEN",
            help="Where to begin: a date, or an age such as 90d.",
            show_default="2 years before the end",
        ),
    ] = None,
    until: Annotated[str | None, Option(metavar="WHEN", help="Where to end.", show_default="today")] = None,
    branch: Annotated[
        str | None, Option(metavar="REF", help="The branch to search.", show_default="the default branch")
    ] = None,
    bugs: Annotated[int, Option(min=0, max=1_000, help="Confirmed bugs to look for.")] = BUGS,
    clean: Annotated[int, Option(min=0, max=1_000, help="Never-fixed changes to review for noise.")] = CLEAN,
    budget: Annotated[
        float, Option(min=0, metavar="USD", help="The most to spend, with what the run has spent before.")
    ] = BUDGET_USD,
    out: Annotated[
        Path | None,
        Option(help="The run's folder. Name it again to resume.", show_default="in the data folder"),
    ] = None,
    settings: Annotated[Path | None, Option(help="Settings to try, as in .reviewbot.toml.")] = None,
    judge: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="The model that confirms bugs, and matches comments to them.",
            show_default=f"{JUDGE} at Anthropic, else the reviewers' model",
        ),
    ] = None,
    parallel: Annotated[int, Option(min=1, max=64, help="Changes to work on at once.")] = PARALLEL,
    relay: Annotated[Path | None, Option(help="Hand each request to a file here, not to the API.")] = None,
    cases_only: Annotated[
        bool, Option("--cases-only", help="Confirm bugs and write the cases, but review nothing.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the candidates and the likely cost. Needs no key.")
    ] = False,
    format: Listing = Listing.TEXT,
) -> None:
    """See whether reviews would have caught a clone's past bugs. Nothing is posted."""
    if not math.isfinite(budget):
        raise typer.BadParameter("give an amount in dollars.", param_hint="--budget")
    options = Options(
        clone=clone,
        since=since,
        until=until,
        branch=branch,
        bugs=bugs,
        clean=clean,
        budget=budget,
        out=out,
        settings=settings,
        judge=judge,
        parallel=parallel,
        relay=relay,
        cases_only=cases_only,
        format=format,
    )
    if dry_run:
        from reviewbot.cli.backtest.dry_run import print_plan

        print_plan(options)
    else:
        from reviewbot.cli.backtest.backtest_run import run_backtest

        raise typer.Exit(run_backtest(options))
