"""Finds the heads whose events never arrived. The forge does not send a failed delivery again."""

import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.inbox_events import ChangeEvent
from reviewbot.core.job_states import JobState, Origin
from reviewbot.forge.base import Refused
from reviewbot.intake.gates import schedule_gate
from reviewbot.intake.silent_acts import look_for_acts
from reviewbot.intake.targets import base_moved
from reviewbot.jobs.gate import has_gate
from reviewbot.jobs.services import Services
from reviewbot.store import connections, events
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Connection

log = logging.getLogger(__name__)
# The forge's clock is not ours.
_OVERLAP_SECONDS = 120
_HOUR = 3600


def sweep(services: Services, since: float) -> None:
    """Looks only where reviewbot is wanted: a token on a public server can see everyone's merge requests."""
    by_forge = defaultdict(list)
    for connection in connections.all_connected(services.db):
        if connection.forge in services.settings.forges:
            by_forge[connection.forge].append(connection)
    # Side by side, so that none waits for the timeouts of one that is down.
    with ThreadPoolExecutor(len(by_forge) or 1, "sweep") as pool:
        sweeps = [pool.submit(_sweep_forge, services, connected, since) for connected in by_forge.values()]
    if missed := [place for each in sweeps for place in each.result()]:
        raise TransientError(f"The next sweep looks back again, for {', '.join(map(str, missed))}.")


def _sweep_forge(services: Services, connected: list[Connection], since: float) -> list[ChangeRef]:
    """Returns the places that need another look."""
    groups = tuple(f"{connection.path}/" for connection in connected if connection.is_group)
    missed = []
    for connection in connected:
        place = ChangeRef(connection.forge, connection.path, None)
        if connection.path.startswith(groups) or (
            not connection.is_group and services.policy(place).mode == "off"
        ):
            continue
        try:
            _look_into(services, connection, since - _OVERLAP_SECONDS)
        except (SetupError, TransientError) as error:
            log.warning("The sweep left out %s: %s", place, error)
            if not is_gone(error):
                missed.append(place)
    return missed


def is_gone(error: Exception) -> bool:
    """An expired token gets mended, but what is not there for the bot stays away."""
    return isinstance(error, Refused) and error.status in (403, 404)


def _look_into(services: Services, connection: Connection, since: float) -> None:
    def open_changes(since: float) -> dict[ChangeRef, Snapshot]:
        found = services.forge(connection.forge).open_changes(
            connection.path, since, group=connection.is_group
        )
        return {snapshot.ref: snapshot for snapshot in found}

    updated = open_changes(since)
    # A gate can be on for every project, where a look at each idle change would use up the rate limit.
    new_hour = since // _HOUR < time.time() // _HOUR
    for ref, snapshot in (open_changes(0) | updated).items():
        mode = services.policy(ref).mode
        if mode == "off":
            continue
        decides = mode == "approve" or (new_hour and has_gate(services, ref))
        if ref in updated:
            missed = not _seen(services, snapshot) or base_moved(services, snapshot)
        else:
            # This costs a request each, so it is kept for where an approval or a pass may stand.
            missed = decides and base_moved(services, snapshot)
        if missed:
            events.add(services.db, ref, ChangeEvent(origin=Origin.SWEEP))
        elif decides or ref in updated:
            look_for_acts(services, ref)
            if ref in updated:
                schedule_gate(services, ref)


def _seen(services: Services, snapshot: Snapshot) -> bool:
    latest = queue.latest(services.db, snapshot.ref)
    if latest is None or latest.state not in (JobState.RUNNING, JobState.DONE, JobState.FAILED):
        return False
    return (latest.head, latest.target_branch) == (snapshot.head, snapshot.target_branch)
