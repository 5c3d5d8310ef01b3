"""`reviewbot config`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.shared_options import Listing

app = typer.Typer(no_args_is_help=True, help="Check a repository's settings, or change the running fleet's.")
Key = Annotated[
    str, Argument(metavar="KEY", help="Such as reviewers.security.effort or models.NAME.enabled.")
]


@app.command("check")
def check_config(file: Annotated[Path | None, Argument(metavar="[FILE]", show_default=False)] = None) -> None:
    """Validate a .reviewbot.toml and its prompt files. By default, each one in this repository."""
    from reviewbot.cli.config.config_check import check

    check(file)


@app.command("show")
def show_config(
    project: Annotated[str | None, Option(help="Include the operator's rules for this project.")] = None,
    format: Listing = Listing.TEXT,
) -> None:
    """Show what is in force, and where each value comes from."""
    from reviewbot.cli.config.fleet_settings import print_settings

    print_settings(project, format)


@app.command("set")
def set_config(key: Key, value: Annotated[str, Argument(metavar="VALUE")]) -> None:
    """Override a setting for the whole fleet."""
    from reviewbot.cli.config.fleet_settings import set_override

    set_override(key, value)


@app.command("unset")
def unset_config(key: Key) -> None:
    """Take an override back."""
    from reviewbot.cli.config.fleet_settings import unset_override

    unset_override(key)


@app.command()
def history(format: Listing = Listing.TEXT) -> None:
    """List who changed what, and when."""
    from reviewbot.cli.config.fleet_settings import print_history

    print_history(format)
