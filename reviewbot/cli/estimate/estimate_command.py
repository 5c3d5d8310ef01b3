"""`reviewbot estimate`: its options."""

from datetime import datetime
from typing import Annotated

from typer import Option

from reviewbot.cli.shared_options import Listing


def estimate(
    days: Annotated[int, Option(min=1, max=3_650, help="How many days of history to read.")] = 90,
    until: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], metavar="DATE", help="The last day. Default: today.")
    ] = None,
    sample: Annotated[int, Option(min=2, max=1_000, help="The most changes to plan.")] = 40,
    format: Listing = Listing.TEXT,
) -> None:
    """Project a month's jobs and cost. It reads this repository's history, and needs no key."""
    from reviewbot.cli.estimate.estimate_run import print_estimate

    print_estimate(days, until, sample, format)
