"""Checks the bot's role and the webhooks in the connected projects and groups."""

from concurrent.futures import ThreadPoolExecutor

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.notes import wording
from reviewbot.forge.admin import Place
from reviewbot.forge.base import Forge
from reviewbot.jobs.services import Services
from reviewbot.store import connections

MOST_NAMED = 10
_THREADS = 8


class Inconclusive(Exception):
    """The check found no fault, but could not see everything."""


def connected_places(services: Services, forge: Forge) -> list[Place]:
    return [
        Place(row.path, row.is_group)
        for row in connections.all_connected(services.db)
        if row.forge == forge.name and (row.is_group or _is_on(services, forge, row.path))
    ]


def check_role(forge: Forge, connected: list[Place]) -> str:
    admin = forge.admin
    role = admin.wording.review_role
    mend = f"Give @{forge.bot.username} the {role} role"
    if not connected:
        if not admin.has_review_role(None):
            raise SetupError(f"It is a {role} nowhere. {mend} in the group to review.")
        return f"{role} or above in some project. Nothing is connected yet; see `reviewbot connect`."
    with ThreadPoolExecutor(_THREADS) as pool:
        answers = pool.map(admin.has_review_role, connected)
        lacking = [place.path for place, has_role in zip(connected, answers, strict=True) if not has_role]
    if lacking:
        raise SetupError(f"{mend} in {listed(lacking)}.")
    return f"{role} or above in {wording.count(len(connected), 'connected place')}."


def check_hooks(services: Services, forge: Forge, connected: list[Place]) -> str:
    admin = forge.admin
    if not connected:
        raise Inconclusive("Nothing is known to be connected; see `reviewbot connect`.")

    def unconnected_projects(groups: list[Place]) -> list[str]:
        projects = {project for group in groups for project in admin.projects_in(group)}
        paths = sorted(project.path for project in projects - set(connected))
        return [path for path in paths if _is_on(services, forge, path)]

    undelivered = [place for place in connected if place.is_group and not admin.delivers_group_hooks(place)]
    places = [place for place in connected if place not in undelivered]
    with ThreadPoolExecutor(_THREADS) as pool:
        found = dict(zip(places, pool.map(admin.own_hooks, places), strict=True))
    faults = [
        f"The hook of {place.path} is {hook.fault}"
        for place, hooks in found.items()
        for hook in hooks or []
        if hook.fault
    ]
    if without_hook := unconnected_projects(undelivered):
        edition = admin.wording.group_hook_edition
        faults.append(f"A group's hook takes {edition}, and no hook is known for {listed(without_hook)}")
    if faults:
        raise SetupError(f"{'. '.join(faults[:MOST_NAMED])}. Run `reviewbot connect` for each.")
    groups = tuple(f"{place.path}/" for place, hooks in found.items() if place.is_group and hooks)
    uncovered = [place for place in places if not (found[place] or place.path.startswith(groups))]
    # A group that was connected project by project has no hook of its own.
    if unseen := [place.path for place in uncovered if not place.is_group or unconnected_projects([place])]:
        raise Inconclusive(
            f"This token sees no hook named reviewbot for {listed(unseen)}. {admin.wording.cannot_read_hooks}"
        )
    active = sum(len(hooks or []) for hooks in found.values())
    return f"{wording.count(active, 'hook')}, active and with every event."


def _is_on(services: Services, forge: Forge, project: str) -> bool:
    return services.policy(ChangeRef(forge.name, project, None)).mode != "off"


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
