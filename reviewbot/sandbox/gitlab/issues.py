"""Issues, and the ones that a merge request closes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest
    from reviewbot.sandbox.gitlab.project import Project

# A part of GitLab's default pattern: one reference after each keyword.
_CLOSING = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w./-]*)#(\d+)")


@dataclass
class Issue:
    id: int
    iid: int
    project: Project
    title: str
    description: str
    confidential: bool


def closed_by(mr: MergeRequest) -> list[Issue]:
    if mr.target_branch != mr.project.default_branch:
        return []
    return [
        issue
        for path, iid in dict.fromkeys(_CLOSING.findall(mr.description))
        if (project := mr.site.projects.get(path or mr.project.path))
        for issue in project.issues
        if issue.iid == int(iid)
    ]
