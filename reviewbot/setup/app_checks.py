"""Checks an App's permissions, its installations and its recent deliveries."""

from collections import Counter

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import AppAdmin, Installation
from reviewbot.setup.forge_checks import MOST_NAMED, Inconclusive, listed


def installation_fault(installation: Installation) -> str | None:
    account = installation.account
    if installation.suspended:
        return f"The App is suspended on {account}. An owner can lift that at {installation.url}"
    if installation.unaccepted:
        lacking = ", ".join(installation.unaccepted)
        return f"{account} has yet to accept {lacking}. An owner can do so at {installation.url}"
    return None


def check_access(app: AppAdmin) -> str:
    permissions = app.check_permissions()
    installations = app.installations()
    if not installations:
        raise SetupError(f"The App is installed nowhere. Install it at {app.install_url()}")
    if faults := [fault for fault in map(installation_fault, installations) if fault]:
        raise SetupError("; ".join(faults[:MOST_NAMED]))
    return f"Installed on {listed([each.account for each in installations])}. {permissions}"


def check_deliveries(app: AppAdmin) -> str:
    """Only the latest decides, so that the check passes as soon as a fault is mended."""
    url = app.check_hook()
    deliveries = app.recent_deliveries()
    if not deliveries:
        raise Inconclusive(f"Nothing was sent to {url} lately. Open a pull request, and run this again.")
    causes = Counter(delivery.fault for delivery in deliveries if delivery.fault)
    recent = f"{len(deliveries)} recent {'delivery' if len(deliveries) == 1 else 'deliveries'} to {url}"
    if not causes:
        return f"{recent}, and none failed."
    failed = " ".join(f"{number} failed with {cause}." for cause, number in causes.most_common(MOST_NAMED))
    if deliveries[0].fault:
        raise SetupError(f"Of {recent}, the latest failed. {failed}")
    return f"Of {recent}, the latest arrived. {failed} The sweep finds missed pushes, but no missed comment."
