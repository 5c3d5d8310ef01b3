"""Finds the heads whose events never arrived. GitLab does not send a failed delivery again."""

import logging

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.events import Change
from reviewbot.pipeline.services import Services
from reviewbot.store import events, fleet, queue
from reviewbot.store.schema import Connection

log = logging.getLogger(__name__)
# GitLab's clock is not ours.
_OVERLAP_SECONDS = 120


def sweep(services: Services, since: float) -> None:
    """Looks only where reviewbot is wanted: a token on a public server can see everyone's merge requests."""
    db = services.db
    connected = fleet.connections(db)
    groups = tuple(f"{connection.path}/" for connection in connected if connection.is_group)
    missed: list[str] = []
    for connection in connected:
        if connection.path.startswith(groups) or (
            not connection.is_group and services.policy(connection.path).mode == "off"
        ):
            continue
        try:
            _look_into(services, connection, since - _OVERLAP_SECONDS)
        except (SetupError, TransientError) as error:
            log.warning("The sweep left out %s: %s", connection.path, error)
            if not is_gone(error):
                missed.append(connection.path)
    if missed:
        raise TransientError(f"The next sweep looks back again, for {', '.join(missed)}.")


def is_gone(error: Exception) -> bool:
    """An expired token gets mended, but what is not there for the bot stays away."""
    return getattr(error, "status", None) in (403, 404)


def _look_into(services: Services, connection: Connection, since: float) -> None:
    found = services.gitlab.updated_merge_requests(connection.path, since, group=connection.is_group)
    for project, request in found:
        latest = next(iter(queue.history(services.db, project, request.iid)), None)
        seen = (
            latest
            and latest.state in ("running", "done", "failed")
            and (latest.head, latest.target_branch) == (request.sha, request.target_branch)
        )
        if not seen and services.policy(project).mode != "off":
            events.add(services.db, project, request.iid, Change(origin="sweep"))
