"""A project: its repository, branches, members and merge requests."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path, PurePosixPath

from reviewbot.sandbox.forge.branches import Branches
from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.gitlab.commit_statuses import PipelineRun
from reviewbot.sandbox.gitlab.issues import Issue
from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.site import DEVELOPER, Group, Site, User


class Project(Branches):
    site: Site

    def __init__(
        self,
        site: Site,
        folder: Path,
        path: str,
        *,
        borrow: Path | None = None,
        fork_of: Project | None = None,
    ) -> None:
        if "/" not in path or path in site.projects:
            raise ValueError(f"A project needs a new path such as group/name, not {path!r}.")
        super().__init__(site, folder, path, borrow, fork_of)
        self.fork_of = fork_of
        self.resolve_outdated_diff_discussions = False
        self.members: dict[User, int] = {site.author: DEVELOPER}
        self.invited_groups: dict[Group, int] = {}
        self.archived = False
        self.public = self.internal = False
        self.repository_access_level = self.merge_requests_access_level = "enabled"
        self.public_jobs = True
        self.builds_access_level = "enabled"
        self.issues: list[Issue] = []
        self.issues_access_level = "enabled"
        # Each commit status that was written: its commit, and `pending`, `pass` or `fail`.
        self.gate_log: list[tuple[str, str]] = []
        self.pipelines: list[PipelineRun] = []
        self.merge_requests: list[MergeRequest] = []
        # The two commits of each comparison that was asked for.
        self.comparisons: list[tuple[str, str]] = []
        self.hooks: list[Json] = []
        for group in map(str, PurePosixPath(path).parents[:-1]):
            site.groups.setdefault(group, Group(site.next_id(), group))
        site.projects[path] = self

    def level(self, user: User) -> int:
        invited = (
            min(most, self.site.inherited_level(group.path, user))
            for group, most in self.invited_groups.items()
        )
        return max(self.members.get(user, 0), self.site.inherited_level(self.path, user), *invited)

    @locked
    def invite(self, group: Group, level: int) -> None:
        """The group's members get their role in it, up to `level`."""
        self.invited_groups[group] = level

    @locked
    def add_member(self, user: User | str, level: int) -> None:
        """Level 0 takes the role away."""
        self.members[self.site.user(user)] = level

    @locked
    def add_issue(self, title: str, description: str = "", *, confidential: bool = False) -> Issue:
        self.issues.append(
            Issue(self.site.next_id(), len(self.issues) + 1, self, title, description, confidential)
        )
        return self.issues[-1]

    def commits(self, old: str, new: str) -> list[tuple[str, datetime, str]]:
        """The SHA, date and message of each commit after `old`, newest first.

        GitLab shows git's own date, and people commit just before they push. The commits here are
        borrowed or have fixed dates, so each is dated by the push that first put it in a merge request.
        """
        versions = [version for mr in self.merge_requests for version in mr.versions]
        pushed_at = {
            sha: version.created_at
            for version in sorted(versions, key=lambda version: version.created_at, reverse=True)
            for sha, _, _ in self.repository.log(version.refs["base_sha"], version.refs["head_sha"])
        }
        return [
            (sha, pushed_at.get(sha) or datetime.fromisoformat(date), message)
            for sha, date, message in self.repository.log(old, new)
        ]

    @locked
    def fork(self, path: str) -> Project:
        """A private fork: the bot is no member, and reaches its commits through this project only."""
        fork = Project(self.site, self.git_dir.parent, path, fork_of=self)
        for name, sha in self.branches.items():
            fork.move_branch(name, sha)
        return fork

    @locked
    def open_merge_request(
        self,
        source_branch: str,
        target: str = "main",
        *,
        title: str = "A change",
        description: str = "",
        author: User | str | None = None,
        source_project: Project | None = None,
        draft: bool = False,
    ) -> MergeRequest:
        title = f"Draft: {title}" if draft else title
        user = self.site.user(author or self.site.author)
        mr = MergeRequest(self, source_project or self, source_branch, target, title, user)
        mr.description = description
        self.merge_requests.append(mr)
        return mr

    def move_branch(self, branch: str, sha: str) -> None:
        super().move_branch(branch, sha)
        for project in self.site.projects.values():
            for mr in project.merge_requests:
                if mr.state == "opened" and mr.joins(self, branch):
                    mr.refresh()
