"""`reviewbot hook`: its options."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer(no_args_is_help=True, help="Review before each git commit or push.")

Hook = Annotated[
    Literal["pre-commit", "pre-push"], typer.Argument(metavar="HOOK", help="pre-commit or pre-push.")
]


@app.command()
def install(hook: Hook) -> None:
    """Add the hook to this repository. Another program's hook is never replaced."""
    from reviewbot.git.hooks import install_hook

    print(f"Installed {install_hook(Path.cwd(), hook)}")


@app.command()
def uninstall(hook: Hook) -> None:
    """Remove the hook that `install` added."""
    from reviewbot.git.hooks import uninstall_hook

    removed = uninstall_hook(Path.cwd(), hook)
    print(f"Removed {removed}" if removed else f"There is no {hook} hook to remove.")


@app.command()
def run(hook: Hook) -> None:
    """Review what is staged, or the commits being pushed. git calls this.

    The exit statuses are those of `review`, and any but 0 stops the commit or push.
    """
    from reviewbot.cli.hook.hook_run import run_hook

    raise typer.Exit(run_hook(hook))
