"""A head's check runs and statuses, their annotations, and the logs of Actions."""

import re
from itertools import count

from pydantic import BaseModel, TypeAdapter

from reviewbot.core import limits
from reviewbot.core.ci import CiResults, FailedJob, NoLog
from reviewbot.core.remarks import LintLevel, LintResult
from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.forge.base import Refused
from reviewbot.forge.ci import optional
from reviewbot.forge.downloads import Downloads
from reviewbot.forge.github.transport import Api
from reviewbot.forge.http import PAGE_SIZE

_LEVELS: dict[str | None, LintLevel] = {"failure": "error", "notice": "note"}
# Where Actions puts what it says of a job as a whole, such as its exit status.
_NO_FILE = ".github"
_MARKS = re.compile(r"^(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?(?:##\[(?:end)?group\])?", re.MULTILINE)
_NO_PERMISSION = "The bot may not read the logs of Actions. Its App, token or workflow needs the permission `actions: read`."


class _App(BaseModel):
    slug: str = ""


class _Output(BaseModel):
    annotations_count: int


class _Run(BaseModel):
    id: int
    name: str
    conclusion: str | None
    app: _App | None
    output: _Output

    @property
    def log_id(self) -> str:
        """A job of Actions has the id of its check run."""
        return str(self.id) if self.app and self.app.slug == "github-actions" else ""


class _Runs(BaseModel):
    check_runs: list[_Run]


class _Status(BaseModel):
    context: str
    state: str


class _Statuses(BaseModel):
    statuses: list[_Status]


class _Annotation(BaseModel):
    path: str
    start_line: int
    end_line: int
    annotation_level: str | None
    title: str | None
    message: str | None


class GitHubCi:
    def __init__(self, api: Api) -> None:
        self._api = api

    def results(self, head: str, *, linted: bool) -> CiResults:
        downloads = self._api.downloads()
        commit = f"{self._api.prefix}/commits/{head}"
        runs: list[_Run] = []
        with optional("Check runs"):
            listed = _all_runs(downloads, commit)
            # A workflow that ran twice for one commit has two runs of each name.
            latest = {run.name: run for run in sorted(listed, key=lambda run: run.id)}
            runs = [run for run in latest.values() if run.conclusion and run.name != GATE_NAME]
        failed = [run for run in runs if run.conclusion in ("failure", "timed_out")]
        found = CiResults([FailedJob(name=run.name, log_id=run.log_id) for run in failed])
        with optional("Commit statuses"):
            combined = _Statuses.model_validate(downloads.json(f"{commit}/status", per_page=PAGE_SIZE))
            found.failed += [
                FailedJob(name=status.context)
                for status in combined.statuses
                if status.state in ("failure", "error") and status.context != GATE_NAME
            ]
        annotated = [run for run in runs if linted and run.output.annotations_count]
        annotated.sort(key=lambda run: -run.output.annotations_count)
        for run in annotated[: limits.CI_REPORTS]:
            with optional("Annotations"):
                found.linted += self._annotations(downloads, run)
        return found

    def _annotations(self, downloads: Downloads, run: _Run) -> list[LintResult]:
        listed = downloads.json(f"{self._api.prefix}/check-runs/{run.id}/annotations", per_page=PAGE_SIZE)
        return [
            LintResult(
                tool=run.name,
                path=each.path,
                line=each.start_line,
                last_line=each.end_line,
                rule=each.title or "",
                level=_LEVELS.get(each.annotation_level, "warning"),
                message=each.message,
            )
            for each in TypeAdapter(list[_Annotation]).validate_python(listed)
            if each.message and each.path != _NO_FILE
        ]

    def log(self, job: FailedJob) -> str:
        """Whoever can read a repository can read its logs."""
        try:
            text = self._api.downloads().last_lines(f"{self._api.prefix}/actions/jobs/{job.log_id}/logs")
        except Refused as refusal:
            if refusal.status == 403:
                raise NoLog(_NO_PERMISSION) from None
            raise
        return _MARKS.sub("", text)


def _all_runs(downloads: Downloads, commit: str) -> list[_Run]:
    runs: list[_Run] = []
    for page in count(1):
        found = _Runs.model_validate(downloads.json(f"{commit}/check-runs", per_page=PAGE_SIZE, page=page))
        runs += found.check_runs
        if len(found.check_runs) < PAGE_SIZE:
            break
    return runs
