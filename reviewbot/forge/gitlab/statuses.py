"""The gate as a commit status, which GitLab treats as one more job of a pipeline.

The status only ever joins the merge request's own pipeline. Without one, GitLab would make a pipeline of the
status alone, and "Pipelines must succeed" would take that for the project's tests.
"""

from collections.abc import Callable, Collection
from itertools import chain, count

from reviewbot.core.errors import TransientError
from reviewbot.core.verdict.gate import GATE_NAME, Gate, GateState
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.pipelines import Pipeline

_STATES = {GateState.PASS: "success", GateState.FAIL: "failed", GateState.PENDING: "pending"}


class Statuses:
    def __init__(self, client: GitLab, iid: int, head_pipeline: Callable[[], Pipeline | None]) -> None:
        self._client = client
        self._iid = iid
        self._head_pipeline = head_pipeline

    def report(self, commit: str, gate: Gate) -> bool:
        pipeline = self._head_pipeline()
        if pipeline is None:
            return False
        project = self._client.project(pipeline.project_id)
        if not pipeline.is_of(commit, self._iid, lambda: project.commits.get(pipeline.sha).parent_ids):
            return False
        statuses = project.commits.get(pipeline.sha, lazy=True).statuses
        listed = statuses.list(ref=pipeline.ref, pipeline_id=pipeline.id)
        # Older servers do not filter by pipeline.
        jobs = [job for job in listed if getattr(job, "pipeline_id", pipeline.id) == pipeline.id]
        # A job of the pipeline's own has no description, and its author is whoever started the pipeline.
        external = [job for job in jobs if job.description and job.name.startswith(GATE_NAME)]
        ours = [job for job in external if (job.author or {}).get("id") == self._client.bot.id]
        shown = max(ours, key=lambda job: job.id, default=None)
        # One that was skipped, or whose configuration is broken, would turn green with our status alone.
        if pipeline.status == "skipped" or not jobs:
            return False
        state = _STATES[gate.state]
        was = shown.status if shown else None
        if shown and shown.description == gate.text and state == ("pending" if was == "running" else was):
            return False
        fields = {
            "name": shown.name if shown else _free_name({job.name for job in jobs if not job.description}),
            "description": gate.text,
            "pipeline_id": pipeline.id,
            "ref": pipeline.ref,
        }
        # GitLab takes a new text only with a step forward. None of these states lets a merge through.
        steps = {("pending", "pending"): ["running"], ("running", "pending"): ["canceled", "pending"]}
        try:
            for step in steps.get((was or "", state), [state]):
                statuses.create(fields | {"state": step})
        except Refused as refusal:
            # Another writer holds the commit's lock (409) or the pipeline's (400), or took this step first (400).
            if refusal.status in (400, 409):
                raise TransientError(str(refusal)) from None
            raise
        return True

    def queued(self, branch: str) -> list[int]:
        """A merge train takes only merge requests whose own pipeline has passed."""
        return []


def _free_name(taken: Collection[str]) -> str:
    """GitLab refuses a status that has a job's name, as the CI template's would. It requires none by name."""
    names = chain([GATE_NAME, f"{GATE_NAME} gate"], (f"{GATE_NAME} gate {number}" for number in count(2)))
    return next(name for name in names if name not in taken)
