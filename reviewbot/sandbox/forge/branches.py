"""The branches of a repository, and what an author does with the branch of a change."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from reviewbot.sandbox.forge.origin import Files, Repository
from reviewbot.sandbox.forge.state import SiteState, locked


class Branches:
    default_branch = "main"

    def __init__(
        self, site: SiteState, folder: Path, path: str, borrow: Path | None, fork_of: Branches | None
    ) -> None:
        self.site, self.path = site, path
        self.id = site.next_id()
        self.git_dir = folder / f"{self.id}.git"
        self.repository: Repository = Repository(
            self.git_dir, borrow=borrow, fork_of=fork_of.repository if fork_of else None
        )
        self.namespace, _, self.name = path.rpartition("/")
        self.branches: dict[str, str] = {}
        self.protected = {self.default_branch}
        # Who makes the next pushes, if not the usual author.
        self.pusher: str | None = None

    @property
    def url(self) -> str:
        return f"{self.site.url}/{self.path}"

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
        self.move_branch(branch, sha)
        return sha

    @locked
    def set_branch(self, name: str, sha: str) -> None:
        """Create or force-push a branch."""
        commit = self.find_commit(sha)
        if commit is None:
            raise ValueError(f"{self.path} has no commit {sha}.")
        self.move_branch(name, commit)

    def find_commit(self, ref: str) -> str | None:
        return self.branches.get(ref) or self.repository.resolve(f"{ref}^{{commit}}")

    def move_branch(self, branch: str, sha: str) -> None:
        self.repository.set_ref(f"refs/heads/{branch}", sha)
        self.branches[branch] = sha


@dataclass(frozen=True)
class Version:
    id: int
    created_at: datetime
    refs: dict[str, str]


class BranchPair:
    """The source and the target of a merge request or a pull request."""

    site: SiteState
    project: Branches
    source_project: Branches
    source_branch: str
    target_branch: str
    versions: list[Version]
    lagging_reads = 0

    @property
    def ref(self) -> str:
        """The prefix of its refs in the target's repository."""
        raise NotImplementedError

    @property
    def diff_refs(self) -> dict[str, str]:
        return dict(self.versions[-1].refs)

    @property
    def head(self) -> str:
        return self.diff_refs["head_sha"]

    @property
    def target_tip(self) -> str:
        return self.project.branches[self.target_branch]

    def joins(self, project: Branches, branch: str) -> bool:
        return (project, branch) in (
            (self.source_project, self.source_branch),
            (self.project, self.target_branch),
        )

    @locked
    def push(self, files: Files, message: str = "Change files") -> str:
        return self.source_project.commit(self.source_branch, files, message=message)

    @locked
    def rebase(self, resolutions: Files | None = None) -> str:
        return self._force_push(self.project.repository.rebase(self.head, self.target_tip, resolutions or {}))

    @locked
    def squash(self) -> str:
        repository = self.project.repository
        tree = repository.resolve(f"{self.head}^{{tree}}")
        return self._force_push(repository.commit([self.diff_refs["base_sha"]], {}, "Squashed change", tree))

    @locked
    def merge_target_in(self, resolutions: Files | None = None) -> str:
        ours, theirs = self.head, self.target_tip
        message = f"Merge {self.target_branch} into {self.source_branch}"
        return self._force_push(
            self.project.repository.combine(ours, theirs, [ours, theirs], resolutions or {}, message)
        )

    @locked
    def merged_result(self) -> str:
        """Commit the merge into the target, as `merge` under `ref`."""
        ours, theirs = self.target_tip, self.head
        sha = self.project.repository.combine(ours, theirs, [ours, theirs], {}, f"Merge {self.source_branch}")
        self.project.repository.set_ref(f"{self.ref}/merge", sha)
        return sha

    def lag(self, reads: int) -> None:
        """Serve the previous version for that many reads. If there is only one, GitLab serves none."""
        self.lagging_reads = reads

    def _current_refs(self) -> dict[str, str]:
        head = self.source_project.branches[self.source_branch]
        base = self.project.repository.merge_base(self.target_tip, head)
        return {"base_sha": base, "start_sha": self.target_tip, "head_sha": head}

    def _force_push(self, sha: str) -> str:
        self.source_project.set_branch(self.source_branch, sha)
        return sha
