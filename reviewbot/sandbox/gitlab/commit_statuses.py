"""Pipelines that have been started, and what a commit status does to them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from reviewbot.sandbox.forge.routing import ApiError
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.site import User

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest
    from reviewbot.sandbox.gitlab.project import Project

_UNFINISHED = ("pending", "running")


@dataclass
class Status:
    """A job, or an external status."""

    id: int
    name: str
    status: str
    author: User
    description: str | None = None
    is_job: bool = False
    log: str = ""
    # By file type.
    reports: dict[str, bytes] = field(default_factory=dict)


@dataclass
class PipelineRun:
    id: int
    project: Project
    sha: str
    ref: str
    source: str
    # What it shows while it has no jobs: `failed` for a broken configuration, or `skipped`.
    without_jobs: str = "failed"
    statuses: list[Status] = field(default_factory=list)

    @property
    def latest(self) -> dict[str, Status]:
        """A status hides earlier ones of its name."""
        return {status.name: status for status in self.statuses}

    @property
    def status(self) -> str:
        states = {status.status for status in self.latest.values()}
        if states.intersection(_UNFINISHED):
            return "running"
        return next(
            (state for state in ("failed", "canceled", "success") if state in states), self.without_jobs
        )

    def entity(self) -> Json:
        names = ("id", "sha", "ref", "source", "status")
        return {name: getattr(self, name) for name in names} | {"project_id": self.project.id}

    def hook(self) -> Json:
        parts = self.ref.split("/")
        return {
            "object_kind": "pipeline",
            "project": {"id": self.project.id, "path_with_namespace": self.project.path},
            "object_attributes": self.entity(),
            "merge_request": {"iid": int(parts[2])} if self.source == "merge_request_event" else None,
        }


def start_pipeline(
    mr: MergeRequest, jobs: dict[str, str], kind: Literal["branch", "head", "merge"] = "branch"
) -> PipelineRun:
    """`jobs` gives each one's status. `head` is a merge request pipeline, and `merge` one on merged results."""
    site = mr.site
    with site.lock:
        ref = mr.source_branch if kind == "branch" else f"refs/merge-requests/{mr.iid}/{kind}"
        sha = mr.merged_result() if kind == "merge" else mr.head
        source = "push" if kind == "branch" else "merge_request_event"
        pipeline = PipelineRun(site.next_id(), mr.source_project, sha, ref, source)
        pipeline.statuses = [
            Status(site.next_id(), name, state, mr.author, is_job=True) for name, state in jobs.items()
        ]
        mr.source_project.pipelines.append(pipeline)
        mr.head_pipeline = pipeline
    return pipeline


def set_status(project: Project, user: User, sha: str, fields: Json) -> tuple[PipelineRun, Status]:
    pipeline = _pipeline_for(project, sha, fields)
    name, state = fields.get("name", "default"), fields["state"]
    if any(each.is_job and each.name == name for each in pipeline.statuses):
        raise ApiError(400, "name has already been taken")
    status = pipeline.latest.get(name)
    if not (status and status.author is user and status.status in _UNFINISHED):
        status = Status(project.site.next_id(), name, "created", user)
        pipeline.statuses.append(status)
    if state in _UNFINISHED and status.status in (state, "running"):
        raise ApiError(400, f"Cannot transition status from :{status.status}")
    status.status, status.description = state, fields.get("description")
    project.gate_log.append(
        (sha, {"success": "pass", "skipped": "pass", "failed": "fail"}.get(state, "pending"))
    )
    # Even over a merge request pipeline.
    for mr in project.merge_requests:
        if (mr.source_project, mr.source_branch, mr.head) == (project, pipeline.ref, sha):
            mr.head_pipeline = pipeline
    return pipeline, status


def _pipeline_for(project: Project, sha: str, fields: Json) -> PipelineRun:
    """The newest that matches, or else a new one."""
    for pipeline in reversed(project.pipelines):
        named = fields.get("ref", pipeline.ref), int(fields.get("pipeline_id", pipeline.id))
        if (sha, *named) == (pipeline.sha, pipeline.ref, pipeline.id):
            return pipeline
    if "pipeline_id" in fields and project.site.mode != "old":
        raise ApiError(404, "404 Pipeline for pipeline_id, sha and ref Not Found")
    ref = fields.get("ref") or next((name for name, tip in project.branches.items() if tip == sha), None)
    if ref is None:
        raise ApiError(404, "404 References for commit Not Found")
    project.pipelines.append(PipelineRun(project.site.next_id(), project, sha, ref, "external"))
    return project.pipelines[-1]
