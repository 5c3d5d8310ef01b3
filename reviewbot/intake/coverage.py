"""Keeps the places that the sweep looks into in step with where an App is installed."""

from reviewbot.core.change_ref import ChangeRef
from reviewbot.forge.admin import Place
from reviewbot.jobs.services import Services
from reviewbot.store import connections


def update_coverage(services: Services, ref: ChangeRef) -> None:
    """The forge is asked, since the events for an account can arrive in any order."""
    app = services.forge(ref.forge).admin.app
    if app is None or not app.exists:
        return
    installation = app.installation(Place(ref.project, is_group=True))
    if installation and not installation.suspended:
        connections.connect(services.db, ref.forge, installation.account, group=True)
    else:
        connections.disconnect(services.db, ref.forge, ref.project)
