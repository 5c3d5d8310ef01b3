"""A project: its repository, branches, members and merge requests."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path, PurePosixPath

from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.origin import Files, Repository
from reviewbot.sandbox.gitlab.site import DEVELOPER, Group, Json, Site, User, locked


class Project:
    default_branch = "main"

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
        self.site, self.path, self.fork_of = site, path, fork_of
        self.id = site.next_id()
        self.git_dir = folder / f"{self.id}.git"
        self.repository: Repository = Repository(
            self.git_dir, borrow=borrow, fork_of=fork_of.repository if fork_of else None
        )
        self.namespace, _, self.name = path.rpartition("/")
        self.resolve_outdated_diff_discussions = False
        self.branches: dict[str, str] = {}
        self.protected = {self.default_branch}
        self.members: dict[User, int] = {site.author: DEVELOPER}
        self.invited_groups: dict[Group, int] = {}
        self.archived = False
        self.merge_requests: list[MergeRequest] = []
        # The two commits of each comparison that was asked for.
        self.comparisons: list[tuple[str, str]] = []
        self.hooks: list[Json] = []
        for group in map(str, PurePosixPath(path).parents[:-1]):
            site.groups.setdefault(group, Group(site.next_id(), group))
        site.projects[path] = self

    @property
    def url(self) -> str:
        return f"{self.site.url}/{self.path}"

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
    def protect(self, name: str, protected: bool = True) -> None:
        self.protected = self.protected | {name} if protected else self.protected - {name}

    @locked
    def commit(
        self, branch: str, files: Files, *, start: str | None = None, message: str = "Change files"
    ) -> str:
        """Write files, or delete those given as None. A new branch starts from `start`, or from main."""
        parent = self.branches.get(branch) or self.branches.get(start or self.default_branch, start)
        sha = self.repository.commit([parent] if parent else [], files, message)
        self._move(branch, sha)
        return sha

    @locked
    def set_branch(self, name: str, sha: str) -> None:
        """Create or force-push a branch."""
        commit = self.find_commit(sha)
        if commit is None:
            raise ValueError(f"{self.path} has no commit {sha}.")
        self._move(name, commit)

    def find_commit(self, ref: str) -> str | None:
        return self.branches.get(ref) or self.repository.resolve(f"{ref}^{{commit}}")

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
            fork._move(name, sha)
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

    def _move(self, branch: str, sha: str) -> None:
        self.repository.set_ref(f"refs/heads/{branch}", sha)
        self.branches[branch] = sha
        for project in self.site.projects.values():
            for mr in project.merge_requests:
                ends = ((mr.source_project, mr.source_branch), (mr.project, mr.target_branch))
                if mr.state == "opened" and (self, branch) in ends:
                    mr.refresh()
