"""The jobs of a merge request's head pipeline: their reports and their logs."""

import re
from collections.abc import Callable
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from reviewbot.core import limits
from reviewbot.core.ci import CiResults, FailedJob, NoLog, as_displayed
from reviewbot.core.lint_reports import read_report
from reviewbot.core.remarks import LintResult
from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.forge.ci import optional
from reviewbot.forge.downloads import Downloads
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.pipelines import Pipeline
from reviewbot.forge.http import PAGE_SIZE

_REPORT_TYPES = ("codequality", "sarif")
# A runner can put the time and the stream before each line. `+` continues the line before.
_STAMP = r"\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE]"
_MARKS = re.compile(
    rf"\n{_STAMP}\+|^{_STAMP}[ +]|section_(?:start|end):\d+:[\w.-]+(?:\[[\w=,]*\])?\r?", re.MULTILINE
)
# Only Developers may see a log made with CI_DEBUG_TRACE, and the API does not say which those are.
_TRACED_VARIABLE = re.compile(r"^\++ (?:export \w+=|\$env:)|CI_DEBUG_TRACE=\W?true", re.MULTILINE)
_LESS_VISIBLE = "The log is not read, because some who can see this merge request may not see its jobs' logs."


class _Commit(BaseModel):
    parent_ids: list[str]


class _Artifact(BaseModel):
    file_type: str
    size: int | None = None


class _Job(BaseModel):
    id: int
    name: str
    artifacts: list[_Artifact] = []


class _Project(BaseModel):
    id: int
    visibility: str = ""
    public_jobs: bool = False
    builds_access_level: str = ""


class GitLabCi:
    def __init__(
        self, client: GitLab, project: str, iid: int, head_pipeline: Callable[[], Pipeline | None]
    ) -> None:
        self._client = client
        self._project = f"/projects/{quote(project, safe='')}"
        self._iid = iid
        self._head_pipeline = head_pipeline

    def results(self, head: str, *, linted: bool) -> CiResults:
        downloads = self._client.api.downloads()
        pipeline = self._pipeline_of(downloads, head)
        if pipeline is None:
            return CiResults()
        jobs = _jobs(downloads, pipeline, "failed")
        found = CiResults(
            [FailedJob(name=job.name, log_id=f"{pipeline.project_id}/{job.id}") for job in jobs]
        )
        if linted:
            with optional("Reports"):
                found.linted = self._linted(downloads, pipeline, jobs + _jobs(downloads, pipeline, "success"))
        return found

    def _linted(self, downloads: Downloads, pipeline: Pipeline, jobs: list[_Job]) -> list[LintResult]:
        reports = [
            (job.id, each.file_type)
            for job in jobs
            for each in job.artifacts
            if each.file_type in _REPORT_TYPES and (each.size or 0) <= limits.CI_REPORT_BYTES
        ]
        if not (reports and self._is_as_visible(downloads, pipeline.project_id)):
            return []
        found: list[LintResult] = []
        for job, kind in reports[: limits.CI_REPORTS]:
            # An older server ignores `file_type`, and answers with the job's archive or with 404.
            with optional("A report"):
                path = f"/projects/{pipeline.project_id}/jobs/{job}/artifacts"
                found += read_report(downloads.whole(path, file_type=kind))
        return found

    def log(self, job: FailedJob) -> str:
        downloads = self._client.api.downloads()
        project, number = map(int, job.log_id.split("/"))
        if not self._is_as_visible(downloads, project):
            raise NoLog(_LESS_VISIBLE)
        text = _MARKS.sub("", downloads.last_lines(f"/projects/{project}/jobs/{number}/trace"))
        if _TRACED_VARIABLE.search(as_displayed(text)):
            raise NoLog("The log is not read, because it shows the job's variables, as a debug trace does.")
        return text

    def _pipeline_of(self, downloads: Downloads, head: str) -> Pipeline | None:
        pipeline = self._head_pipeline()
        if pipeline is None:
            return None
        commit = f"/projects/{pipeline.project_id}/repository/commits/{pipeline.sha}"
        is_current = pipeline.is_of(
            head, self._iid, lambda: _Commit.model_validate(downloads.json(commit)).parent_ids
        )
        return pipeline if is_current else None

    def _is_as_visible(self, downloads: Downloads, project: int) -> bool:
        """Whether all who see the merge request see that project's jobs. No, where GitLab does not say."""
        ours = _Project.model_validate(downloads.json(self._project))
        if ours.id == project and ours.visibility == "private":
            return True
        theirs = (
            ours if ours.id == project else _Project.model_validate(downloads.json(f"/projects/{project}"))
        )
        is_open = theirs.visibility == "public" or theirs.visibility == ours.visibility == "internal"
        return is_open and theirs.public_jobs and theirs.builds_access_level == "enabled"


def _jobs(downloads: Downloads, pipeline: Pipeline, status: str) -> list[_Job]:
    path = f"/projects/{pipeline.project_id}/pipelines/{pipeline.id}/jobs"
    listed = TypeAdapter(list[_Job]).validate_python(downloads.json(path, scope=status, per_page=PAGE_SIZE))
    return [job for job in listed if job.name != GATE_NAME]
