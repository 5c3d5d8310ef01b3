"""One authenticated API call: its parameters, the records that its path names, and paging."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from urllib.parse import urlencode

from reviewbot.sandbox.forge.routing import ApiError, Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.project import Project
from reviewbot.sandbox.gitlab.site import Group, Site, User, forbidden, not_found

PROJECT = "/projects/:project"
MERGE_REQUEST = f"{PROJECT}/merge_requests/:iid"
DEFAULT_PAGE, MAX_PAGE = 20, 100


class Identified(Protocol):
    @property
    def id(self) -> int | str: ...


Record = TypeVar("Record", bound=Identified)
Item = TypeVar("Item")


@dataclass
class Call:
    site: Site
    user: User
    path: str
    names: dict[str, str]
    params: Json

    def required(self, name: str) -> Any:
        if self.params.get(name) is None:
            raise ApiError(400, f"{name} is missing", "error")
        return self.params[name]

    def flag(self, name: str) -> bool:
        return str(self.params.get(name)).lower() in ("true", "1")

    def number(self, name: str, default: int) -> int:
        text = str(self.params.get(name, default))
        if not text.isdecimal():
            raise ApiError(400, f"{name} is invalid", "error")
        return int(text)

    def find(self, name: str, records: Iterable[Record]) -> Record:
        """The record whose id stands at `:name` in the path."""
        for record in records:
            if str(record.id) == self.names[name]:
                return record
        raise not_found(name.title())

    @property
    def project(self) -> Project:
        projects = self.site.projects
        project = projects.get(self.names["project"]) or self.find("project", projects.values())
        if not project.level(self.user):
            raise not_found("Project")
        return project

    def project_as(self, level: int) -> Project:
        if self.project.level(self.user) < level:
            raise forbidden()
        return self.project

    @property
    def group(self) -> Group:
        return self.site.groups.get(self.names["group"]) or self.find("group", self.site.groups.values())

    @property
    def mr(self) -> MergeRequest:
        for mr in self.project.merge_requests:
            if str(mr.iid) == self.names["iid"]:
                return mr
        raise ApiError(404, "404 Not found")

    def sort(self, items: Iterable[Item]) -> list[Item]:
        order = self.params.get("order_by", "created_at")
        if order not in ("created_at", "updated_at"):
            raise Unsupported
        return sorted(items, key=lambda item: getattr(item, order), reverse=self.params.get("sort") != "asc")

    def page(self, items: Sequence[Item], render: Callable[[Item], Json]) -> Reply:
        size = min(self.number("per_page", DEFAULT_PAGE) or DEFAULT_PAGE, MAX_PAGE)
        page, last = self.number("page", 1) or 1, max(1, -(-len(items) // size))
        pages = {"prev": page - 1, "next": page + 1 if page < last else 0, "first": 1, "last": last}
        address = f"{self.site.url}{self.path}"
        links = (
            f'<{address}?{urlencode(self.params | {"page": number, "per_page": size})}>; rel="{name}"'
            for name, number in pages.items()
            if number
        )
        headers = {
            "Link": ", ".join(links),
            "X-Page": str(page),
            "X-Per-Page": str(size),
            "X-Prev-Page": str(pages["prev"] or ""),
            "X-Next-Page": str(pages["next"] or ""),
            "X-Total": str(len(items)),
            "X-Total-Pages": str(last),
        }
        return reply([render(item) for item in items[(page - 1) * size : page * size]], headers=headers)


Handler = Callable[[Call], Reply]
Route = tuple[str, str, Handler]
