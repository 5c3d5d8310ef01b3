"""The operator's commands: their options."""

import typer

app = typer.Typer()
