"""`reviewbot report`: its options."""

import typer

app = typer.Typer()
