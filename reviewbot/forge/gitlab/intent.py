"""A merge request's issues and commits."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from pydantic import BaseModel

from reviewbot.core import limits
from reviewbot.core.background import Issue
from reviewbot.core.change_request import Snapshot
from reviewbot.forge.gitlab import api_models
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.http import PAGE_SIZE, unless_refused
from reviewbot.forge.intent import LINKS_TRIED, Commit, MayRead


class _Issue(BaseModel):
    project_id: int
    iid: int
    title: str
    description: str | None = None


class _Commit(BaseModel):
    id: str
    message: str | None = None
    parent_ids: list[str] = []


class GitLabIntent:
    def __init__(self, client: GitLab, project: Callable[[], api_models.Project], iid: int) -> None:
        self._client = client
        self._project = project
        self._iid = iid

    def issues(self, snapshot: Snapshot, may_read: MayRead) -> list[Issue]:
        return list(islice(self._readable(may_read), limits.LINKED_ISSUES))

    def commits(self) -> list[Commit]:
        found = map(_Commit.model_validate, reversed(self._first_page("commits", PAGE_SIZE)))
        return [Commit(each.id, each.message or "", len(each.parent_ids) > 1) for each in found]

    def _readable(self, may_read: MayRead) -> Iterator[Issue]:
        """GitLab lists all that the bot may see, text and all. What is not yielded goes no further."""
        prefix_of = cache(lambda project: self._prefix(project, may_read))
        for found in self._first_page("closes_issues", LINKS_TRIED):
            # An outside tracker's issue has neither field, and a group's has no project.
            if found.get("confidential") is not False or not found.get("project_id"):
                continue
            issue = _Issue.model_validate(found)
            if (prefix := prefix_of(issue.project_id)) is not None:
                yield Issue(
                    reference=f"{prefix}#{issue.iid}", title=issue.title, text=issue.description or ""
                )

    def _prefix(self, project: int, may_read: MayRead) -> str | None:
        """What a reference to its issues starts with. None if they may not be read."""
        own = self._project()
        if project == own.id:
            members_only = "private" in (own.visibility, own.merge_requests_access_level)
            return "" if members_only or own.issues_access_level == "enabled" else None
        found = unless_refused(lambda: self._client.api.http_get(f"/projects/{project}"), 403, 404)
        if found is None:
            return None
        other = api_models.Project.model_validate(found)
        is_open = other.visibility == "public" and other.issues_access_level == "enabled"
        return other.path_with_namespace if is_open and may_read(other.path_with_namespace) else None

    def _first_page(self, name: str, size: int) -> list[dict[str, Any]]:
        path = f"/projects/{self._project().id}/merge_requests/{self._iid}/{name}"
        return self._client.api.http_list(path, get_all=False, per_page=size)
