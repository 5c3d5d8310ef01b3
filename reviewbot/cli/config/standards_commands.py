"""`reviewbot standards`."""

from pathlib import Path
from typing import Annotated

import typer

from reviewbot.core.errors import SetupError

app = typer.Typer(no_args_is_help=True, help="Work with the folder of standards.")


@app.command()
def check(
    folder: Annotated[Path | None, typer.Argument(help="Default: REVIEWBOT_STANDARDS_DIR.")] = None,
) -> None:
    """Validate a folder of standards. It lists the statements with their ids."""
    from reviewbot.cli.terminal import printable
    from reviewbot.core.notes.wording import count
    from reviewbot.jobs.rules.standards_folder import load_standards
    from reviewbot.settings import load_settings

    settings = load_settings()
    standards = load_standards(folder or settings.standards_dir, settings.standards_url)
    if not standards:
        raise SetupError("Name a folder, or set REVIEWBOT_STANDARDS_DIR.")
    for standard in standards:
        print(printable(f"{standard.id} ({standard.status}): {', '.join(standard.paths)}"))
        for statement in standard.statements:
            print(printable(f"  {statement.id}  {statement.text}"))
    statements = [statement for standard in standards for statement in standard.statements]
    print(
        f"Valid: {count(len(standards), 'standard')} with {count(len(statements), 'statement')}, "
        f"of which {sum(statement.blocks for statement in statements)} can withhold approval."
    )
