"""`reviewbot eval`: its options."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.shared_options import JUDGE, Listing

_PARALLEL = 4


def evaluate(
    cases: Annotated[Path, Argument(metavar="CASES", help="A JSON list of labelled changes.")],
    out: Annotated[Path, Option(help="The run's folder. Name it again to resume.")] = Path("reviewbot-eval"),
    repositories: Annotated[
        Path, Option(help="The cases' clone, or the folder that holds each at its `repo`.")
    ] = Path(),
    settings: Annotated[Path | None, Option(help="Settings to try, as in .reviewbot.toml.")] = None,
    only: Annotated[list[str] | None, Option(metavar="ID", help="Run this case; may be repeated.")] = None,
    parallel: Annotated[
        int | None,
        Option(min=1, max=64, help="Cases to run at once.", show_default=f"{_PARALLEL}, or all with --relay"),
    ] = None,
    judge: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="The model that matches comments to bugs.",
            show_default=f"{JUDGE} at Anthropic, else the reviewers' model",
        ),
    ] = None,
    relay: Annotated[Path | None, Option(help="Hand each request to a file here, not to the API.")] = None,
    compare: Annotated[Path | None, Option(help="Another run's folder, to show the difference from.")] = None,
    format: Listing = Listing.TEXT,
) -> None:
    """Score reviews of labelled changes. It reports the bugs caught, the noise and the cost, and posts nothing."""
    from reviewbot.cli.evaluate import eval_output, eval_run
    from reviewbot.cli.exits import Exit
    from reviewbot.core.job_kinds import Kind
    from reviewbot.insights.evaluation.cases import choose_cases
    from reviewbot.insights.evaluation.run_folder import read_scores, settings_for
    from reviewbot.insights.service_ledger import ServiceLedger
    from reviewbot.settings import load_settings

    chosen = choose_cases(cases, only or [])
    operator = load_settings()
    tried = settings_for(out, operator, settings)
    ledger = ServiceLedger(Kind.EVAL, operator, relayed=bool(relay))
    projects = [case.project for case in chosen]
    judge = eval_run.choose_judge(judge, projects, tried)
    earlier = read_scores(compare) if compare else None
    parallel = parallel or (len(chosen) if relay else _PARALLEL)
    with ExitStack() as stack:
        relays = None
        if relay:
            from reviewbot.cli.evaluate.relaying import Relays

            eval_run.require_relayable(projects, tried, judge)
            relays = Relays(relay, ["reviews", "judge"])
            tried = relays.serve(stack, tried)
        scores = eval_run.run_cases(chosen, tried, out, repositories, parallel, judge, relays, ledger)
    eval_output.print_scores(scores, earlier, format)
    raise typer.Exit(Exit.OK if len(scores) == len(chosen) else Exit.NO_VERDICT)
