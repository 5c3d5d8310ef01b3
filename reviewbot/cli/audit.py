"""`reviewbot audit`: its options."""

import typer

app = typer.Typer()
