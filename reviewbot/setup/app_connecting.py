"""Creates the bot's App, or points an existing one at the service and records where it is installed."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.forge.admin import AppAdmin, AppForm, Extra, Place
from reviewbot.forge.base import Forge
from reviewbot.jobs.services import Services
from reviewbot.setup.app_checks import installation_fault
from reviewbot.setup.browser_trip import Report, by_loopback, by_pasting
from reviewbot.store import connections

KEY_FILE = Path("reviewbot-app.pem")


@dataclass(frozen=True)
class AppOptions:
    name: str | None = None
    extras: Collection[Extra] = ()
    key_file: Path | None = None
    no_browser: bool = False


def create_app(app: AppAdmin, place: Place, url: str, options: AppOptions, report: Report) -> None:
    account = place.path.partition("/")[0]
    path = (options.key_file or KEY_FILE).absolute()

    def form(back: str, state: str) -> AppForm:
        made = app.form(account, options.name, options.extras, hook=url, back=back, state=state)
        report("\n".join([*app.explain_permissions(options.extras), ""]))
        return made

    # Opened first, since the key is given out only once.
    with _new_private_file(path) as file:
        new = app.claim((by_pasting if options.no_browser else by_loopback)(form, report))
        file.write(new.key.get_secret_value())
    report(f"\nCreated the App {new.name}. Its key is in {path}, which only you can read.")
    report(f"People give it commands as @{new.name}.")
    report("1. Set these for `reviewbot serve`, its workers and this command:")
    for line in new.admin.settings_to_add(str(path)):
        report(f"     {line}")
    report("2. Start `reviewbot serve`, with the same webhook secret as here.")
    report(f"3. Install the App on {place.path}: {new.admin.install_url()}")
    report("4. Run this command again, and then `reviewbot doctor`.")
    try:
        new.admin.point_hook(url)
    except (SetupError, TransientError) as error:
        raise SetupError(
            f"The App does not have your webhook secret yet; step 4 gives it that. {error}"
        ) from None


def connect_app(
    services: Services, forge: Forge, app: AppAdmin, place: Place, url: str, report: Report
) -> None:
    db = services.db
    report(forge.admin.describe_token())
    report(app.check_permissions())
    before = app.point_hook(url)
    if before and before != url:
        report(f"Its webhook no longer goes to {before}.")
    if app.resend_failed_delivery():
        report("Its latest delivery had failed, and was sent again.")
    installation = app.installation(place)
    if installation is None:
        raise SetupError(f"The App is not installed on {place.path}. Install it at {app.install_url()}")
    if not installation.suspended:
        connections.connect(db, forge.name, installation.account, group=True)
    if fault := installation_fault(installation):
        raise SetupError(fault)
    report(
        f"{forge.display_name} now sends the events of the App's repositories in {installation.account} to {url}."
    )


@contextmanager
def _new_private_file(path: Path) -> Iterator[TextIO]:
    """It is removed if nothing was written."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise SetupError(
            f"{path} exists, and is never overwritten. If it is your App's key, name the App in the settings. "
            "For a new App, give another --key-file."
        ) from None
    except OSError as error:
        raise SetupError(f"The key cannot be written to {path}: {error.strerror}. Give --key-file.") from None
    with os.fdopen(descriptor, "w") as file:
        try:
            yield file
        finally:
            if not file.tell():
                path.unlink()
