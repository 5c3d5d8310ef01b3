"""`reviewbot connect`, `disconnect`, `doctor` and `db`: their options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.exits import Exit
from reviewbot.forge.admin import Extra

app = typer.Typer()
db = typer.Typer(no_args_is_help=True, help="Upgrade, copy or prune the database.")
app.add_typer(db, name="db")


@app.command()
def connect(
    path: Annotated[str, Argument(metavar="GROUP_OR_PROJECT", help="Its path, or its whole address.")],
    url: Annotated[str, Option(help="The address at which the forge reaches `reviewbot serve`.")],
    each_project: Annotated[
        bool, Option("--each-project", help="Give each of a group's projects its own hook.")
    ] = False,
    allow: Annotated[
        list[Extra] | None, Option(help="Give a new App this permission too. Repeatable.")
    ] = None,
    app_name: Annotated[str | None, Option(help="A new App's name, which people will mention.")] = None,
    key_file: Annotated[
        Path | None, Option(help="Where a new App's key is written. Default: reviewbot-app.pem.")
    ] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Create the App from a browser on another machine.")
    ] = False,
) -> None:
    """Have the forge send its events here. On GitHub without a token, this creates or checks an App.

    With a token it registers a webhook, which takes the right to manage the project's or the group's hooks.
    """
    from functools import partial

    from reviewbot.jobs.services import Services
    from reviewbot.settings import load_settings
    from reviewbot.setup.app_connecting import AppOptions
    from reviewbot.setup.connecting import Connector, forge_of_place

    services = Services(load_settings())
    connector = Connector(services, forge_of_place(services, path), url, partial(print, flush=True))
    options = AppOptions(app_name, tuple(allow or ()), key_file, no_browser)
    connector.connect(path, options, each_project=each_project)


@app.command()
def disconnect(
    path: Annotated[str, Argument(metavar="GROUP_OR_PROJECT", help="Its path, or its whole address.")],
    url: Annotated[
        str | None, Option(help="Remove only the hooks that go to this address, as given to `connect`.")
    ] = None,
) -> None:
    """Undo `connect`. It removes reviewbot's own hooks, and stops the sweep there. The ledger stays."""
    from functools import partial

    from reviewbot.jobs.services import Services
    from reviewbot.settings import load_settings
    from reviewbot.setup.connecting import forge_of_place
    from reviewbot.setup.disconnecting import Disconnector

    services = Services(load_settings())
    Disconnector(services, forge_of_place(services, path), url, partial(print, flush=True)).disconnect(path)


@app.command()
def doctor() -> None:
    """Check the installation, and say how to mend it. It makes a few small calls to each model."""
    from reviewbot.cli.setup.doctor import examine

    raise typer.Exit(Exit.OK if examine() else Exit.USAGE)


@db.command()
def upgrade() -> None:
    """Bring the database's tables up to this release."""
    from reviewbot.settings import load_settings
    from reviewbot.store.database import Database

    Database(load_settings().database).ready(upgrade=True)
    print("The database is up to date.")


@db.command()
def prune(
    days: Annotated[
        int | None, Option(min=0, max=100_000, help="Keep this many days, not REVIEWBOT_KEEP_DAYS.")
    ] = None,
) -> None:
    """Delete the transcripts and code of old jobs. The ledger stays."""
    from reviewbot.core.notes.wording import count
    from reviewbot.settings import load_settings
    from reviewbot.store import pruning
    from reviewbot.store.database import open_database

    settings = load_settings()
    pruned = pruning.prune(open_database(settings.database), settings.keep_days if days is None else days)
    print(f"Deleted the transcripts and code of {count(pruned, 'job')}. The ledger stays.")
