"""The parts of GitHub's REST answers that reviewbot reads, and their neutral forms."""

from datetime import datetime

from pydantic import AliasPath, BaseModel, Field

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import ChangeState, Snapshot, User
from reviewbot.forge.answers import ForgeAnswer

BOT_SUFFIX = "[bot]"
# Stands for an account that was deleted. It has no role.
GHOST = User(id=0, username="ghost")


class Answer(ForgeAnswer):
    forge_name = "GitHub"


class Account(Answer):
    id: int
    login: str
    type: str = "User"


def user_of(account: Account | None) -> User:
    return User(id=account.id, username=account.login) if account else GHOST


class RepositoryName(Answer):
    id: int
    full_name: str


class Repository(RepositoryName):
    default_branch: str
    archived: bool = False
    # Older servers send only `private`.
    visibility: str | None = None
    private: bool = False
    # Those of a person. For an installation they mean nothing.
    permissions: dict[str, bool] | None = None


class Commit(BaseModel):
    sha: str


class Branch(Answer):
    name: str
    commit: Commit
    protected: bool = False


class Side(BaseModel):
    ref: str
    sha: str
    # None for a fork that was deleted.
    repo: RepositoryName | None = None


class Label(BaseModel):
    name: str


class Stack(Answer):
    base: str = Field(validation_alias=AliasPath("base", "ref"))


class PullRequest(Answer):
    number: int
    title: str
    body: str | None = None
    state: str
    user: Account | None = None
    base: Side
    head: Side
    stack: Stack | None = None
    draft: bool = False
    labels: list[Label] = []
    updated_at: datetime
    merged_at: datetime | None = None

    @property
    def from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)

    def snapshot(self, ref: ChangeRef) -> Snapshot:
        """Without a version, since `base.sha` is not the merge base."""
        ended = ChangeState.MERGED if self.merged_at else ChangeState.CLOSED
        return Snapshot(
            ref=ref,
            project_id=self.base.repo.id if self.base.repo else None,
            title=self.title,
            description=self.body or "",
            state=ChangeState.OPEN if self.state == "open" else ended,
            author=user_of(self.user),
            target_branch=self.base.ref,
            stack_base=self.stack.base if self.stack else None,
            source_branch=self.head.ref,
            head=self.head.sha,
            is_draft=self.draft,
            labels=[label.name for label in self.labels],
            # Not by its name, which anyone can choose. A person needs no role to propose a branch that is there.
            by_installed_bot=bool(self.user and self.user.type == "Bot" and not self.from_fork),
        )


class Review(Answer):
    id: int
    node_id: str
    user: Account | None = None
    body: str | None = None
    state: str
    commit_id: str | None = None
    submitted_at: datetime | None = None


class Push(Answer):
    """An entry of a repository's activity."""

    activity_type: str
    before: str
    after: str
    timestamp: datetime
    actor: Account | None = None
