"""The operator's commands: their options."""

import typer

app = typer.Typer()
db = typer.Typer(no_args_is_help=True, help="Upgrade or prune the database.")
app.add_typer(db, name="db")


@db.command()
def upgrade() -> None:
    """Bring the database's tables up to this release."""
    from reviewbot.settings import load_settings
    from reviewbot.store.database import Database

    Database(load_settings().database).upgrade()
    print("The database is up to date.")
