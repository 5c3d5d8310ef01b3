"""Registers the webhook on a project or a group."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from reviewbot.core.errors import SetupError
from reviewbot.gitlab.client import GitLab

_EVENTS = {"merge_requests_events": True, "note_events": True, "push_events": False}


@dataclass(frozen=True)
class Place:
    """A project or a group."""

    path: str
    is_group: bool = False

    @property
    def route(self) -> str:
        return f"/{'groups' if self.is_group else 'projects'}/{quote(self.path, safe='')}"


def find_place(gitlab: GitLab, path: str) -> Place:
    if project := gitlab.find(Place(path).route):
        return Place(project["path_with_namespace"])
    if group := gitlab.find(Place(path, is_group=True).route):
        return Place(group["full_path"], is_group=True)
    raise SetupError(
        f"@{gitlab.bot.username} sees no project or group {path}. "
        "Give its whole path, such as acme/shop, and use the token of one of its members."
    )


def projects_in(gitlab: GitLab, group: Place) -> list[Place]:
    found = gitlab.get_all(
        f"{group.route}/projects", include_subgroups=True, with_shared=False, archived=False
    )
    return [Place(path) for path in sorted(project["path_with_namespace"] for project in found)]


def register(gitlab: GitLab, place: Place, url: str, secrets: dict[str, str]) -> bool:
    """True if the hook is new. One with the same address is brought up to date."""
    route, created = f"{place.route}/hooks", False
    fields: dict[str, Any] = {"url": url, **_EVENTS, **secrets}

    def write() -> None:
        nonlocal created
        same = [hook for hook in gitlab.get_all(route) if hook["url"].rstrip("/") == url]
        for hook in same:
            gitlab.put(f"{route}/{hook['id']}", **fields)
        if not same:
            created = True
            gitlab.post(route, name="reviewbot", **fields)

    gitlab.retrying(write)
    return created
