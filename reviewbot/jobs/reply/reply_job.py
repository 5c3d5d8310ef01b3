"""The answer to a comment: the responder, then the coordinator if it gives up a critical finding."""

from collections.abc import Sequence
from functools import cached_property

from reviewbot.core import limits
from reviewbot.core.change_request import Discussion
from reviewbot.core.comments import answers
from reviewbot.core.comments.disputes import Dispute, StaysOpen, decide
from reviewbot.core.edits.offer import offer
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.submissions import Response, Ruling
from reviewbot.core.inbox_events import RefreshEvent
from reviewbot.core.job_requests import ReplyRequest
from reviewbot.core.job_states import JobState
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes.bot_notes import Thread
from reviewbot.core.notes.finding_notes import concession_note
from reviewbot.core.notes.markers import Answer, Update
from reviewbot.core.plan import JobPlan, RunSpec
from reviewbot.core.quoting import sections
from reviewbot.core.verdict.rulings import PendingFindings, ruling_for_each
from reviewbot.jobs import coordinator
from reviewbot.jobs.change.edit_checks import checked_edits
from reviewbot.jobs.change.evidence import load_sides
from reviewbot.jobs.change.reopening import tree_fingerprint
from reviewbot.jobs.posting.answering import answers_in, say
from reviewbot.jobs.posting.lookups import read_notes, read_people
from reviewbot.jobs.reply.reply_plan import Subject, plan_reply, subject_of
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job

_AGREEING = ("concede", "fixed")
_NO_FIX = "I have no fix to offer for this."
_MARKER_BYTES = 500


class ReplyJob:
    def __init__(self, services: Services, job: Job) -> None:
        self._services = services
        self._db = services.db
        self._job = job
        self._change = services.change(job.ref)
        self._question = ReplyRequest.model_validate(job.request).question

    def plan(self) -> None:
        plan, responder = plan_reply(self._services, self._job.ref, self._question)
        jobs.save_plan(self._db, self._job, plan, [responder])

    def next_runs(self, finished: Sequence[FinishedRun]) -> list[RunSpec]:
        response = self._response_in(finished)
        if coordinator.was_asked(finished) or response is None or response.outcome not in _AGREEING:
            return []
        needing_ruling: list[Finding] = []

        def look() -> None:
            # Only to learn whether the decision asks for a ruling. `finish` makes the one that counts.
            if dispute := self._dispute(self._subject(), response):
                decide(dispute, self._may_concede(dispute.thread), needing_ruling.append)

        self._change.forge.retrying(look)
        if not needing_ruling:
            return []
        finding = needing_ruling[0]
        pending = PendingFindings({finding.key: finding}, rechecks=[finding])
        sides = load_sides(self._services, self._plan, [finding.path])
        return coordinator.ask(self._services, self._plan, pending, sides, claim=response.answer)

    def woken_by(self, finished: FinishedRun) -> list[RunSpec]:
        return []

    def finish(self, finished: Sequence[FinishedRun]) -> None:
        response = self._response_in(finished)
        if response is None:
            detail = finished[0].result.detail
            why = f"{answers.NO_ANSWER} {detail[:1].upper()}{detail[1:].rstrip('.')}."
            jobs.end(self._db, self._job.id, JobState.FAILED, why)
            return
        ruling = ruling_for_each(coordinator.rulings_in(finished) or ()).get(1)
        self._change.forge.retrying(lambda: self._post(response, ruling))
        then = RefreshEvent() if response.outcome in _AGREEING else None
        jobs.end(self._db, self._job.id, JobState.DONE, "", then=then)

    def _response_in(self, finished: Sequence[FinishedRun]) -> Response | None:
        """The responder's run is the first. Asking for a fix disputes nothing, whatever the model makes of it."""
        if not (submissions := finished[0].result.submissions):
            return None
        response = Response.model_validate(submissions[0])
        if self._question.wants_fix:
            response.outcome = "answer"
            if not (response.edits or response.answer.strip()):
                response.answer = _NO_FIX
        return response

    @cached_property
    def _plan(self) -> JobPlan:
        return documents.load(self._db, self._job.id, documents.PLAN, JobPlan)

    def _subject(self) -> Subject:
        """As the thread is now."""
        bot_notes = read_notes(self._change)
        return subject_of(self._question, bot_notes, self._plan)

    def _dispute(self, subject: Subject, response: Response) -> Dispute | None:
        """None unless the response agrees that a standing finding is wrong or fixed."""
        _, thread, finding = subject
        if not (thread and finding and finding.standing and response.outcome in _AGREEING):
            return None
        head = self._plan.source.version.head
        terms = self._change.forge.markup.terms
        with self._services.repository(self._plan.source) as repository:
            tree = tree_fingerprint(repository, head)
        return Dispute(finding, thread, head, tree, claims_fixed=response.outcome == "fixed", terms=terms)

    def _may_concede(self, thread: Thread) -> bool:
        """Whether the comment is unedited, and by someone who may dismiss a critical finding."""
        people = read_people(self._change, self._change.snapshot())
        asking = (note for note in thread.discussion.notes if note.id == self._question.note)
        return any(people.may_overrule(note.author) and not people.was_edited(note) for note in asking)

    def _post(self, response: Response, ruling: Ruling | None) -> None:
        change = self._change
        question = self._question
        text = change.forge.markup.reply(limits.clip(mask(response.answer), limits.FINDING_CHARS))
        subject = self._subject()
        discussion = subject.discussion
        if response.edits and response.outcome not in _AGREEING:
            text = self._with_fix(text, response, discussion)
        jobs.confirm(self._db, self._job)
        if dispute := self._dispute(subject, response):
            self._post_decision(dispute, ruling, text)
        elif response.outcome == "hold" and subject.finding:
            explained = any(answer.kind == "hold" for answer in answers_in(discussion, change.forge.bot.id))
            if text and (question.mentioned or not explained):
                say(change, discussion, Answer(to=question.note, kind="hold"), text)
        elif text and (response.outcome != "nothing" or question.mentioned):
            say(change, discussion, Answer(to=question.note, kind="done"), text)

    def _with_fix(self, text: str, response: Response, discussion: Discussion) -> str:
        markup = self._change.forge.markup
        head = self._plan.source.version.head
        files = checked_edits(self._services, self._plan, response.edits)
        # After a push, the thread's line numbers are no longer those of the files that were edited.
        thread = discussion.notes[0].position if self._change.snapshot().head == head else None
        fix = offer(files, thread, head, markup)
        return sections(markup.clipped(text, reserved=len(fix.encode()) + _MARKER_BYTES), fix)

    def _post_decision(self, dispute: Dispute, ruling: Ruling | None, text: str) -> None:
        change = self._change
        discussion = dispute.thread.discussion
        outcome = decide(dispute, self._may_concede(dispute.thread), lambda _: ruling)
        jobs.confirm(self._db, self._job)
        if isinstance(outcome, StaysOpen):
            answer = Answer(to=self._question.note, kind="done")
            say(change, discussion, answer, sections(text, outcome.why))
            return
        if dispute.thread.latest.standing:
            finding = dispute.finding.changed(status=outcome, suggestion="")
            update = Update(event=outcome, head=dispute.head, finding=finding)
            change.reply(discussion.id, concession_note(text or "Withdrawn.", update, change.forge.markup))
        change.resolve(discussion.id, True)
