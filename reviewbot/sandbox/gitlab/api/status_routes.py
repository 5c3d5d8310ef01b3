"""Commits and their statuses."""

from reviewbot.sandbox.forge.routing import ApiError, Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.api import entities
from reviewbot.sandbox.gitlab.api.routing import PROJECT, Call, Route
from reviewbot.sandbox.gitlab.commit_statuses import PipelineRun, Status, set_status
from reviewbot.sandbox.gitlab.site import DEVELOPER, not_found

_STATES = ("pending", "running", "success", "failed", "canceled", "skipped")
_DESCRIPTION_CHARS = 255


def _sha(call: Call) -> str:
    sha = call.project.find_commit(call.names["sha"])
    if sha is None:
        raise not_found("Commit")
    return sha


def _entity(pipeline: PipelineRun, status: Status) -> Json:
    author = entities.user(pipeline.project.site, status.author)
    return vars(status) | {
        "author": author,
        "sha": pipeline.sha,
        "ref": pipeline.ref,
        "pipeline_id": pipeline.id,
    }


def get_commit(call: Call) -> Reply:
    sha = _sha(call)
    parents = (call.project.repository.resolve(f"{sha}^{number}") for number in (1, 2))
    return reply({"id": sha, "parent_ids": list(filter(None, parents))})


def list_statuses(call: Call) -> Reply:
    sha = _sha(call)
    found = [
        _entity(pipeline, status)
        for pipeline in call.project.pipelines
        if (sha, call.params.get("ref", pipeline.ref)) == (pipeline.sha, pipeline.ref)
        and (call.site.mode == "old" or call.number("pipeline_id", pipeline.id) == pipeline.id)
        for status in pipeline.latest.values()
    ]
    return call.page(found, dict)


def create_status(call: Call) -> Reply:
    project = call.project_as(DEVELOPER)
    if call.required("state") not in _STATES or len(call.params.get("description", "")) > _DESCRIPTION_CHARS:
        raise ApiError(400, "state or description is invalid", "error")
    return reply(_entity(*set_status(project, call.user, _sha(call), call.params)), 201)


ROUTES: list[Route] = [
    ("GET", f"{PROJECT}/repository/commits/:sha", get_commit),
    ("GET", f"{PROJECT}/repository/commits/:sha/statuses", list_statuses),
    ("POST", f"{PROJECT}/statuses/:sha", create_status),
]
