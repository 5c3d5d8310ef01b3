"""A pipeline's jobs, with their logs and reports."""

from reviewbot.sandbox.forge.routing import Reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.api.routing import PROJECT, Call, Route
from reviewbot.sandbox.gitlab.commit_statuses import Status
from reviewbot.sandbox.gitlab.site import not_found


def _entity(job: Status) -> Json:
    artifacts = [{"file_type": kind, "size": len(content)} for kind, content in job.reports.items()]
    return {"id": job.id, "name": job.name, "status": job.status, "artifacts": artifacts}


def _job(call: Call) -> Status:
    return call.find("job", (job for pipeline in call.project.pipelines for job in pipeline.statuses))


def list_jobs(call: Call) -> Reply:
    statuses = call.find("pipeline", call.project.pipelines).latest.values()
    jobs = [job for job in statuses if job.is_job and call.params.get("scope", job.status) == job.status]
    return call.page(jobs, _entity)


def get_log(call: Call) -> Reply:
    return Reply(200, _job(call).log.encode(), {"Content-Type": "text/plain"})


def get_artifact(call: Call) -> Reply:
    """An old server has only the archive."""
    kind = "archive" if call.site.mode == "old" else call.params.get("file_type", "archive")
    if (content := _job(call).reports.get(kind)) is None:
        raise not_found("Artifact")
    return Reply(200, content, {"Content-Type": "application/octet-stream"})


ROUTES: list[Route] = [
    ("GET", f"{PROJECT}/pipelines/:pipeline/jobs", list_jobs),
    ("GET", f"{PROJECT}/jobs/:job/trace", get_log),
    ("GET", f"{PROJECT}/jobs/:job/artifacts", get_artifact),
]
