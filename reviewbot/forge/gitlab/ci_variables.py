"""Finds the merge request that a job of GitLab CI is about."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.forge.base import CiRun, NoOpenChange

if TYPE_CHECKING:
    from reviewbot.forge.gitlab.client import GitLab


def in_merge_request_pipeline(variables: Mapping[str, str]) -> bool:
    return bool(variables.get("CI_MERGE_REQUEST_IID"))


def in_branch_pipeline(variables: Mapping[str, str]) -> bool:
    """A job with a checkout has local work to review instead."""
    return bool(variables.get("CI_COMMIT_BRANCH")) and variables.get("GIT_STRATEGY") == "none"


def merge_request_run(forge: str, variables: Mapping[str, str]) -> CiRun:
    """The checkout is never read, so it may be shallow, a merge result, or absent."""
    project = variables.get("CI_MERGE_REQUEST_PROJECT_PATH") or variables.get("CI_MERGE_REQUEST_PROJECT_ID")
    iid = variables["CI_MERGE_REQUEST_IID"]
    if not (project and iid.isdecimal()):
        raise SetupError(
            "The pipeline's CI_MERGE_REQUEST_ variables are incomplete. Give the merge request's address."
        )
    # In a merged-result pipeline the commit is a merge, and only then is the source's head set.
    head = variables.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variables.get("CI_COMMIT_SHA")
    return CiRun(ChangeRef(forge, project, int(iid)), head, starter(variables))


def branch_run(forge: str, gitlab: "GitLab", variables: Mapping[str, str]) -> CiRun:
    """Of several merge requests, the oldest into the default branch, or else the oldest."""
    project = variables.get("CI_PROJECT_PATH")
    branch = variables["CI_COMMIT_BRANCH"]
    if not project:
        raise SetupError("The pipeline has no CI_PROJECT_PATH. Give the merge request's address.")
    # CI_OPEN_MERGE_REQUESTS misses one that was opened after the pipeline was created.
    opened = gitlab.project(project).mergerequests.list(state="opened", source_branch=branch)
    own = [each for each in opened if each.source_project_id == each.target_project_id]
    if not own:
        raise NoOpenChange(
            f"{branch} has no open merge request, so nothing was reviewed. "
            "Open one, and then retry this job or push again."
        )
    default = variables.get("CI_DEFAULT_BRANCH")
    chosen = min(own, key=lambda each: (each.target_branch != default, each.iid))
    return CiRun(
        ChangeRef(forge, project, int(chosen.iid)), variables.get("CI_COMMIT_SHA"), starter(variables)
    )


def starter(variables: Mapping[str, str]) -> int | None:
    """A trigger or a schedule runs in its owner's name, who has not asked for this review."""
    user = variables.get("GITLAB_USER_ID", "")
    automatic = variables.get("CI_PIPELINE_SOURCE") in ("trigger", "schedule")
    return int(user) if user.isdecimal() and not automatic else None
