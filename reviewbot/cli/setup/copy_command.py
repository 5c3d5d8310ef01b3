"""`reviewbot db copy`."""

import os
from typing import Annotated

from typer import Argument, Option

from reviewbot.core.errors import SetupError


def copy(
    target: Annotated[
        str | None, Argument(metavar="[TARGET_URL]", help="An empty PostgreSQL database.", show_default=False)
    ] = None,
    variable: Annotated[
        str | None, Option(metavar="NAME", help="Read the URL from this environment variable.")
    ] = None,
) -> None:
    """Copy this installation from SQLite to PostgreSQL. It checks that nothing was lost."""
    from reviewbot.core.notes.wording import count
    from reviewbot.settings import load_settings
    from reviewbot.store.copying import Copied, copy_database

    def show(copied: Copied) -> None:
        changed = (
            f". U+FFFD in {count(copied.changed, 'row')} replaces what PostgreSQL cannot store, such as NUL"
        )
        print(f"{copied.table}: {count(copied.rows, 'row')}{changed if copied.changed else ''}", flush=True)

    if bool(target) == bool(variable):
        raise SetupError("Give either the target's URL or --variable.")
    if not (url := target or os.environ.get(variable or "")):
        # It is not quoted, since a URL may have been given by mistake.
        raise SetupError("The variable that --variable names is not set.")
    copy_database(load_settings().database, url, show)
    print("Copied. Every table's count and digest match.")
    print("Set REVIEWBOT_DATABASE_URL to the target, and start the service.")
