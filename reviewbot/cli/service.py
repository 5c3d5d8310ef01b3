"""`serve`, `worker` and `flower`: their options."""

import typer

app = typer.Typer()
