"""What every page of the dashboard is built from."""

from dataclasses import dataclass

from reviewbot.core.naming import Naming
from reviewbot.jobs.services import Services
from reviewbot.store.database import Database
from reviewbot.web.dashboard.templating import Pages


@dataclass(frozen=True)
class Site:
    db: Database
    # None in the demo.
    services: Services | None
    pages: Pages
    naming: Naming
