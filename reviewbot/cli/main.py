"""The `reviewbot` command. Commands import what they need when they run, so that help is instant."""

import gc
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated

import typer

from reviewbot import __version__
from reviewbot.cli import service_commands
from reviewbot.cli.audit import audit_command
from reviewbot.cli.backtest import backtest_command
from reviewbot.cli.config import config_commands, standards_commands
from reviewbot.cli.demo import demo_command
from reviewbot.cli.estimate import estimate_command
from reviewbot.cli.evaluate import eval_command
from reviewbot.cli.exits import Exit
from reviewbot.cli.experiment import experiment_commands
from reviewbot.cli.hook import hook_commands
from reviewbot.cli.jobs import jobs_commands
from reviewbot.cli.report import report_command
from reviewbot.cli.review import review_command
from reviewbot.cli.setup import copy_command, setup_commands
from reviewbot.cli.streams import guard_streams
from reviewbot.core.errors import SetupError, Stopped, TransientError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(review_command.review)
app.command()(jobs_commands.jobs)
app.command()(jobs_commands.show)
app.command()(jobs_commands.dismiss)
app.command()(demo_command.demo)
app.command()(estimate_command.estimate)
app.command("eval")(eval_command.evaluate)
app.command()(backtest_command.backtest)
app.command()(service_commands.serve)
app.command()(service_commands.worker)
app.command()(service_commands.flower)
app.command()(jobs_commands.rereview)
app.command()(jobs_commands.cancel)
setup_commands.db.command()(copy_command.copy)
app.add_typer(setup_commands.app)
app.add_typer(hook_commands.app, name="hook")
app.add_typer(config_commands.app, name="config")
app.add_typer(experiment_commands.app, name="experiment")
app.add_typer(report_command.app)
app.add_typer(audit_command.app)
app.add_typer(standards_commands.app, name="standards")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"reviewbot {__version__}")
        raise typer.Exit


@app.callback()
def reviewbot(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Reviews merge requests, pull requests and local branches, and says what each review cost."""


@cache
def _command() -> Callable[..., object]:
    return typer.main.get_command(app)


def run(arguments: list[str] | None = None) -> int:
    """The exit status."""
    try:
        _command()(arguments, prog_name="reviewbot")
    except SystemExit as ended:
        return int(ended.code or 0)
    except (SetupError, TransientError, Stopped) as error:
        from reviewbot.cli.terminal import printable

        print(printable(f"reviewbot: {error}"), file=sys.stderr)
        return Exit.of_error(error)
    return Exit.OK


def main() -> None:
    # The SDKs make a great many objects on import, and collecting among them is a sixth of start-up.
    gc.set_threshold(200_000, 20, 50)
    output = guard_streams()
    try:
        status = run()
    except Exception:  # noqa: BLE001 - Python's own status, 1, would read as a verdict
        sys.excepthook(*sys.exc_info())
        status = Exit.NO_VERDICT
    sys.stdout.flush()
    if output.failure:
        print(f"reviewbot: The output is incomplete: {output.failure}.", file=sys.stderr)
        status = status or Exit.NO_VERDICT
    # A normal exit would wait for abandoned threads, and then free the SDKs' objects one by one.
    os._exit(status)
