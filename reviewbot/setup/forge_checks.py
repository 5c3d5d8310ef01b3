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
THREADS = 8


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
    with ThreadPoolExecutor(THREADS) as pool:
        answers = pool.map(admin.has_review_role, connected)
        lacking = [place.path for place, has_role in zip(connected, answers, strict=True) if not has_role]
    if lacking:
        raise SetupError(f"{mend} in {listed(lacking)}.")
    return f"{role} or above in {wording.count(len(connected), 'connected place')}."


def check_hooks(services: Services, forge: Forge, connected: list[Place]) -> str:
    admin = forge.admin
    if not connected:
        raise Inconclusive("Nothing is known to be connected; see `reviewbot connect`.")

    undelivered = [place for place in connected if place.is_group and not admin.delivers_group_hooks(place)]
    places = [place for place in connected if place not in undelivered]
    with ThreadPoolExecutor(THREADS) as pool:
        found = dict(zip(places, pool.map(admin.own_hooks, places), strict=True))
    faults = [
        f"The hook of {place.path} is {hook.fault}"
        for place, hooks in found.items()
        for hook in hooks or []
        if hook.fault
    ]
    problems = [f"{'. '.join(faults[:MOST_NAMED])}. Run `reviewbot connect` for each."] if faults else []
    hooked_groups = [place for place, hooks in found.items() if place.is_group and hooks]
    unread_groups = [place for place, hooks in found.items() if place.is_group and hooks is None]

    def has_hook(place: Place) -> bool:
        return bool(found.get(place)) or any(group.holds(place) for group in hooked_groups)

    unseen = {place.path for place in places if not (place.is_group or has_hook(place))}
    missing: set[str] = set()
    # Those that only a group's hook can cover, where the token may not see whether there is one.
    doubtful: set[str] = set()
    # A group that was connected project by project has no hook of its own.
    for group in (place for place in connected if place.is_group and not has_hook(place)):
        lacking = []
        for project in admin.projects_in(group):
            if has_hook(project) or project.path in missing or not _is_on(services, forge, project.path):
                continue
            # The forge is not asked about a project that was never connected and never sent an event.
            covered_unseen = any(each.holds(project) for each in unread_groups)
            if project in found and (found[project] is None or covered_unseen):
                unseen.add(project.path)
            elif covered_unseen:
                doubtful.add(project.path)
            else:
                lacking.append(project.path)
        if lacking:
            missing.update(lacking)
            fault = _no_hook(forge, group, lacking, deliverable=group not in undelivered)
            # A group's hook beside its projects' would send their events twice.
            option = " --each-project" if any(found[each] for each in filter(group.holds, found)) else ""
            command = f"reviewbot connect {address_of(services, forge, group)} --url URL{option}"
            problems.append(f"{fault} Run `{command}`, with the service's address.")
    if problems:
        raise SetupError(" ".join(problems[:MOST_NAMED]))
    doubts = []
    if doubtful:
        doubts.append(f"Unless their group has a hook, these have none: {listed(sorted(doubtful))}.")
    if unseen:
        doubts.append(f"This token sees no hook named reviewbot for {listed(sorted(unseen))}.")
    if doubts:
        raise Inconclusive(" ".join([*doubts, admin.wording.cannot_read_hooks]))
    active = sum(len(hooks or []) for hooks in found.values())
    return f"{wording.count(active, 'hook')}, active and with every event."


def _no_hook(forge: Forge, group: Place, projects: list[str], *, deliverable: bool) -> str:
    edition = forge.admin.wording.group_hook_edition
    cause = f"{group.path} has no hook of its own" if deliverable else f"A group's hook takes {edition}"
    number = wording.count(len(projects), "project")
    return f"{cause}, and no hook is known for {number} in {group.path}: {listed(projects)}."


def address_of(services: Services, forge: Forge, place: Place) -> str:
    """As `connect` and `disconnect` take it, however many forges are set up."""
    return f"{services.settings.known_forges[forge.name].url}/{place.path}"


def _is_on(services: Services, forge: Forge, project: str) -> bool:
    return services.policy(ChangeRef(forge.name, project, None)).mode != "off"


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
