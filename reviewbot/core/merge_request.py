"""The parts of GitLab's objects that reviewbot reads."""

from datetime import datetime
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from reviewbot.core.errors import SetupError
from reviewbot.core.state import Version

DEVELOPER = 30
MAINTAINER = 40


class User(BaseModel):
    id: int
    username: str = ""


class Project(BaseModel):
    id: int
    path_with_namespace: str
    default_branch: str | None = None
    resolve_outdated_diff_discussions: bool | None = None


class DiffRefs(BaseModel):
    base_sha: str | None = None
    start_sha: str | None = None
    head_sha: str | None = None


class MergeRequest(BaseModel):
    iid: int
    title: str
    description: str | None = None
    state: str
    author: User
    target_branch: str
    source_branch: str
    sha: str | None = None
    diff_refs: DiffRefs | None = None
    detailed_merge_status: str | None = None
    draft: bool | None = None
    work_in_progress: bool | None = None
    labels: list[str] = []

    @property
    def is_draft(self) -> bool:
        return bool(self.draft or self.work_in_progress)

    @property
    def version(self) -> Version | None:
        refs = self.diff_refs
        return (
            Version(base=refs.base_sha, head=refs.head_sha)
            if refs and refs.base_sha and refs.head_sha
            else None
        )


class NotePosition(BaseModel):
    new_path: str | None = None
    old_line: int | None = None
    new_line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.new_path}:{self.new_line or self.old_line or 1}"


class Note(BaseModel):
    id: int
    body: str
    author: User
    system: bool = False
    created_at: datetime | None = None
    position: NotePosition | None = None
    resolved: bool | None = None
    resolved_by: User | None = None


class Discussion(BaseModel):
    id: str
    notes: list[Note]


def parse_url(url: str, gitlab_url: str) -> tuple[str, int]:
    """The project's path and the merge request's number, from an address as people paste it."""
    try:
        given, own = urlsplit(url.strip()), urlsplit(gitlab_url)
        same_host = (given.hostname, given.port) == (own.hostname, own.port)
    except ValueError as error:
        raise SetupError(f"The merge request's address is not valid: {error}.") from None
    project, found, rest = unquote(given.path).rpartition("/merge_requests/")
    number = rest.partition("/")[0].partition(".")[0]
    if not (found and given.hostname and number.isdecimal() and len(number) < 10):
        example = f"{gitlab_url}/group/project/-/merge_requests/12"
        raise SetupError(f"That is not a merge request's address. It looks like {example}")
    if not (same_host and project.startswith(own.path + "/")):
        raise SetupError(
            f"That merge request is not on {gitlab_url}, and the token goes nowhere else. "
            "Set GITLAB_URL to the server that holds it."
        )
    return project.removeprefix(own.path).removesuffix("/-").strip("/"), int(number)
