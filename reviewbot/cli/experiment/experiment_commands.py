"""`reviewbot experiment`: its options."""

from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.shared_options import Listing

app = typer.Typer(no_args_is_help=True, help="Try a model, an effort or a prompt on real changes.")
Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def start(
    name: Name,
    reviewer: Annotated[
        str | None, Option(help="The reviewer, or the coordinator, that the arms differ for.")
    ] = None,
    arm: Annotated[
        list[str] | None,
        Option(
            metavar="NAME:KEY=VALUE,...",
            help="An arm beside the control. Keys: model, effort, prompt (a file).",
        ),
    ] = None,
    shadow: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE", help="Instead, review each change again with this setting, and post nothing."
        ),
    ] = None,
    project: Annotated[
        list[str] | None, Option(help="Only this group, project or pattern. FORGE: may come first.")
    ] = None,
) -> None:
    """Begin an experiment. It splits merge requests between arms, or runs a candidate as a shadow."""
    from reviewbot.cli.experiment.experiment_run import start_experiment

    start_experiment(name, reviewer, arm or [], shadow or [], project or [])


@app.command()
def report(
    name: Annotated[str | None, Argument(metavar="[NAME]", show_default=False)] = None,
    format: Listing = Listing.TEXT,
) -> None:
    """Compare the arms of one experiment, or of all."""
    from reviewbot.cli.experiment.experiment_output import print_reports

    print_reports(name, format)


@app.command()
def stop(name: Name) -> None:
    """End an experiment. Its figures stay."""
    from reviewbot.cli.experiment.experiment_run import stop_experiment

    stop_experiment(name, None)


@app.command()
def promote(name: Name, arm: Annotated[str, Argument(metavar="ARM")]) -> None:
    """End an experiment, and give the whole fleet one arm's settings. A shadow's arm is `candidate`."""
    from reviewbot.cli.experiment.experiment_run import stop_experiment

    stop_experiment(name, arm)
