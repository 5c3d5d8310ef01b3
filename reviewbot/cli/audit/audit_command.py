"""`reviewbot audit`: its options."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from reviewbot.cli.shared_options import Listing

app = typer.Typer()
_JUDGES = ("claude-opus-5-5", "claude-sonnet-5-6", "claude-opus-5-6")


def _judge_option(turn: int, help: str) -> Any:
    default = f"{_JUDGES[turn]} at Anthropic, else the reviewers' model"
    return Option(metavar="MODEL[@NAME]", help=help, show_default=default)


@app.command()
def audit(
    a: Annotated[str, Argument(metavar="A", help="A period, as 2027-01-01..2027-01-15, or EXPERIMENT:ARM.")],
    b: Annotated[str, Argument(metavar="B", help="The side to compare with it.")],
    reviews: Annotated[int, Option(min=1, max=5_000, help="Reviews to sample from each side.")] = 100,
    seed: Annotated[int, Option(help="Another number draws another sample.")] = 0,
    first_judge: Annotated[str | None, _judge_option(0, "Labels every finding.")] = None,
    second_judge: Annotated[str | None, _judge_option(1, "Labels them too.")] = None,
    third_judge: Annotated[str | None, _judge_option(2, "Settles disputes.")] = None,
    out: Annotated[Path, Option(help="The run's folder. Name it again to resume.")] = Path("reviewbot-audit"),
    parallel: Annotated[int, Option(min=1, max=64, help="Findings to judge at once.")] = 4,
    yes: Annotated[bool, Option("--yes", help="Do not ask before spending.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the sample's size and cost, and stop.")] = False,
    format: Listing = Listing.TEXT,
) -> None:
    """Compare the findings of two periods or arms. Models judge them, blind."""
    from reviewbot.cli.audit.audit_run import choose_judges, run_audit
    from reviewbot.insights.audit.audit_folder import AuditOptions

    judges_for = partial(choose_judges, [first_judge, second_judge, third_judge], _JUDGES)
    options = AuditOptions(sides=[a, b], reviews=reviews, seed=seed)
    raise typer.Exit(run_audit(options, judges_for, out, parallel, format, yes=yes, dry_run=dry_run))
