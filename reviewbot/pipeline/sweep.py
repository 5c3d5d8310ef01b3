"""Finds the heads whose events never arrived. GitLab does not send a failed delivery again."""

import logging

from reviewbot.core.errors import SetupError
from reviewbot.core.events import Change
from reviewbot.pipeline.services import Services
from reviewbot.store import events, fleet, queue

log = logging.getLogger(__name__)
# GitLab's clock is not ours.
_OVERLAP_SECONDS = 120


def sweep(services: Services, since: float) -> None:
    """Looks only where reviewbot is wanted: a token on a public server can see everyone's merge requests."""
    db = services.db
    connected = fleet.connections(db)
    groups = tuple(f"{connection.path}/" for connection in connected if connection.is_group)
    for connection in connected:
        if connection.path.startswith(groups) or (
            not connection.is_group and services.policy(connection.path).mode == "off"
        ):
            continue
        try:
            found = services.gitlab.updated_merge_requests(
                connection.path, since - _OVERLAP_SECONDS, group=connection.is_group
            )
        except SetupError as error:
            log.warning("The sweep left out %s: %s", connection.path, error)
            continue
        for project, request in found:
            latest = next(iter(queue.history(db, project, request.iid)), None)
            seen = (
                latest
                and latest.state != "cancelled"
                and (latest.head, latest.target_branch) == (request.sha, request.target_branch)
            )
            if not seen and services.policy(project).mode != "off":
                events.add(db, project, request.iid, Change(origin="sweep"))
