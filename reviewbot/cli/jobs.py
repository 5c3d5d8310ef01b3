"""`reviewbot jobs` and `reviewbot show`: their options."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option


class Listing(StrEnum):
    TEXT = "text"
    JSON = "json"


def jobs(
    limit: Annotated[int, Option(min=1, max=1_000_000, help="How many jobs to list.")] = 20,
    format: Listing = Listing.TEXT,
) -> None:
    """List the latest jobs, with their verdicts and cost."""
    from reviewbot.cli.ledger import print_jobs

    print_jobs(limit, format)


def show(
    job: Annotated[int, Argument(metavar="ID", min=1, max=2**31 - 1, help="A job's number.")],
    format: Listing = Listing.TEXT,
) -> None:
    """Show a job's runs, calls and findings, the dropped ones too."""
    from reviewbot.cli.ledger import print_job

    print_job(job, format)
