"""The gate as people see it, on either forge."""

from reviewbot.sandbox.gitlab.commit_statuses import start_pipeline
from tests.support.world import ref_of

_STATES = {"success": "pass", "failed": "fail", "failure": "fail", "running": "pending"}


def with_pipeline(mr):
    """GitLab shows the gate only beside a pipeline's own jobs."""
    if ref_of(mr).forge == "gitlab":
        start_pipeline(mr, {"test": "success"})
    return mr


def shown(mr, commit=None):
    """The state and the text, or None."""
    if ref_of(mr).forge == "gitlab":
        status = mr.head_pipeline and mr.head_pipeline.latest.get("reviewbot")
        found = status and (status.status, status.description)
    else:
        found = mr.project.checks.shown(commit or mr.head, "reviewbot")
    return found and (_STATES.get(found[0], found[0]), found[1])


def gate(mr, commit=None):
    return (shown(mr, commit) or [None])[0]
