"""A repository: its branches, collaborators, issues and pull requests."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from reviewbot.sandbox.forge.branches import Branches
from reviewbot.sandbox.forge.state import locked
from reviewbot.sandbox.github import note_rules, webhooks
from reviewbot.sandbox.github.checks import Checks
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import READ, ROLE_NAMES, WRITE, Site, User


@dataclass
class Issue:
    id: int
    iid: int
    title: str
    description: str
    author: User
    created_at: datetime


@dataclass(frozen=True)
class Push:
    id: int
    branch: str
    before: str | None
    after: str
    created_at: datetime
    actor: User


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
        if path.count("/") != 1 or path in site.projects:
            raise ValueError(f"A repository needs a new path such as owner/name, not {path!r}.")
        super().__init__(site, folder, path, borrow, fork_of)
        self.repository.rename_similarity = 50
        self.fork_of = fork_of
        self.owner = site.account(self.namespace)
        self.created_at = site.now()
        self.visibility: str = fork_of.visibility if fork_of else "private"
        self.archived = self.deleted = False
        self.members: dict[User, int] = {site.author: WRITE}
        self.custom_roles: dict[User, str] = {}
        # Two settings of the protected branches. With `dismissers`, only they and administrators may dismiss.
        self.dismiss_stale_approvals = False
        self.dismissers: list[User] | None = None
        self.merge_requests: list[PullRequest] = []
        self.checks = Checks()
        # Each check that was written: its commit, and `pending`, `pass` or `fail`.
        self.gate_log: list[tuple[str, str]] = []
        self.issues: list[Issue] = []
        self.pushes: list[Push] = []
        # The two commits of each comparison that was asked for.
        self.comparisons: list[tuple[str, str]] = []
        site.projects[path] = self

    @property
    def public(self) -> bool:
        return self.visibility == "public"

    @public.setter
    def public(self, public: bool) -> None:
        self.visibility = "public" if public else "private"

    def level(self, user: User) -> int:
        return self.members.get(user) or (0 if self.visibility == "private" else READ)

    def role_name(self, user: User) -> str:
        return self.custom_roles.get(user, ROLE_NAMES[self.level(user)])

    def next_number(self) -> int:
        return len(self.merge_requests) + len(self.issues) + 1

    @locked
    def add_member(self, user: User | str, level: int, role_name: str | None = None) -> None:
        """Level 0 takes the role away. `role_name` names a custom role that is based on the level."""
        member = self.site.user(user)
        self.members[member] = level
        self.custom_roles.pop(member, None)
        if role_name:
            self.custom_roles[member] = role_name

    @locked
    def add_issue(self, title: str, description: str = "") -> Issue:
        site = self.site
        self.issues.append(
            Issue(site.next_id(), self.next_number(), title, description, site.author, site.now())
        )
        return self.issues[-1]

    @locked
    def fork(self, path: str) -> Project:
        """The bot is no collaborator of the fork, and reaches its commits through this repository."""
        fork = Project(self.site, self.git_dir.parent, path, fork_of=self)
        for name, sha in self.branches.items():
            fork.move_branch(name, sha)
        return fork

    @locked
    def delete(self) -> None:
        """The pull requests that came from it keep their heads, and lose `head.repo`."""
        self.deleted = True
        del self.site.projects[self.path]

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
    ) -> PullRequest:
        user = self.site.user(author or self.site.author)
        mr = PullRequest(self, source_project or self, source_branch, target, title, user)
        mr.description, mr.draft = description, draft
        self.merge_requests.append(mr)
        note_rules.record_text(mr, user, description)
        mr.fire("pull_request", "opened", user)
        return mr

    def move_branch(self, branch: str, sha: str) -> None:
        actor = self.site.user(self.pusher or self.site.author)
        before = self.branches.get(branch)
        self.pushes.append(Push(self.site.next_id(), branch, before, sha, self.site.now(), actor))
        super().move_branch(branch, sha)
        self.site.integrations.announce(self, "push", lambda: webhooks.of_push(self, self.pushes[-1]))
        for project in self.site.projects.values():
            for mr in project.merge_requests:
                if mr.state == "opened" and mr.joins(self, branch):
                    mr.refresh()
