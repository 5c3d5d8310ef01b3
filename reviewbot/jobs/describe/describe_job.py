"""Writes a description and a walkthrough into the change's own description, or else into a comment."""

from collections.abc import Sequence

from reviewbot.core.descriptions.own_part import stands_apart, with_own_part
from reviewbot.core.descriptions.walkthrough import Description, description_text
from reviewbot.core.errors import SetupError
from reviewbot.core.job_requests import DescribeRequest
from reviewbot.core.job_states import JobState
from reviewbot.core.notes.markers import Answer
from reviewbot.core.plan import JobPlan, RunSpec
from reviewbot.core.quoting import sections
from reviewbot.jobs.describe.describe_plan import plan_description
from reviewbot.jobs.posting.answering import say
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job

_NOTHING_READ = Description(summary="No changed file could be read.", files=[])


class DescribeJob:
    def __init__(self, services: Services, job: Job) -> None:
        self._services = services
        self._db = services.db
        self._job = job
        self._change = services.change(job.ref)

    def plan(self) -> None:
        jobs.save_plan(self._db, self._job, *plan_description(self._services, self._job.ref))

    def next_runs(self, finished: Sequence[FinishedRun]) -> list[RunSpec]:
        return []

    def woken_by(self, finished: FinishedRun) -> list[RunSpec]:
        return []

    def finish(self, finished: Sequence[FinishedRun]) -> None:
        result = finished[0].result if finished else None
        if result and not result.submissions:
            why = f"No description was written: {result.detail.rstrip('.')}."
            jobs.end(self._db, self._job.id, JobState.FAILED, why)
            return
        description = Description.model_validate(result.submissions[0]) if result else _NOTHING_READ
        plan = documents.load(self._db, self._job.id, documents.PLAN, JobPlan)
        forge = self._change.forge
        head = plan.source.version.head
        text = description_text(description, plan.parts[0], plan.state.not_reviewed, head, forge.markup)
        forge.retrying(lambda: self._post(text))
        jobs.end(self._db, self._job.id, JobState.DONE, "")

    def _post(self, text: str) -> None:
        jobs.confirm(self._db, self._job)
        if not (obstacle := self._edit(text)):
            return
        question = DescribeRequest.model_validate(self._job.request).question
        why = f"I left the description as it is. {self._change.forge.markup.inline(obstacle)}"
        for discussion in self._change.discussions():
            if discussion.id == question.discussion:
                say(self._change, discussion, Answer(to=question.note, kind="done"), sections(why, text))

    def _edit(self, text: str) -> str | None:
        """What kept it from the description, if anything."""
        # Read last of all, since no forge can refuse the write if someone has edited it meanwhile.
        current = self._change.description()
        wanted = with_own_part(current, text)
        if len(wanted.encode()) > self._change.forge.markup.note_bytes:
            return "It has no room for this."
        if not stands_apart(current):
            return "It leaves a code block or an HTML element open, which would take this in."
        try:
            if wanted != current:
                self._change.replace_description(wanted)
        except SetupError as error:
            return str(error)
        return None
