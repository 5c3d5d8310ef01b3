"""Builds the Celery app."""

import os
import runpy
from typing import Any

from celery import Celery
from kombu.transport import memory

from reviewbot.resources import root


class QuickTransport(memory.Transport):
    """The stock memory transport polls once a second, which would add seconds to every job."""

    polling_interval = 0.005

    def drain_events(self, connection: Any, timeout: float | None = None, **_options: Any) -> None:
        super().drain_events(connection, timeout=min(timeout or 0.02, 0.02))


def build_app() -> Celery:
    # These would override our settings, and in a CI job they belong to the project under review.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("reviewbot", set_as_current=False, fixups=[])
    # Celery's own default app would load the working directory's celeryconfig.py.
    app.set_default()
    # By path: `import celeryconfig` would run a file of the checkout under review.
    settings = runpy.run_path(str(root() / "celeryconfig.py"))
    app.config_from_object({name: value for name, value in settings.items() if not name.startswith("_")})
    app.conf.update(
        broker_url="memory://localhost/",
        broker_transport=f"{__name__}:QuickTransport",
        result_backend="cache+memory://",
        worker_enable_remote_control=False,
    )
    return app
