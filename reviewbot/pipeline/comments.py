"""Acts on a comment: break glass, a command, a dismissal, or something to answer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewbot.core import answers, limits, markdown, speech
from reviewbot.core.errors import SetupError
from reviewbot.core.events import Change, Comment
from reviewbot.core.markers import Answer, AnswerKind, Raised, has_marker, is_ours
from reviewbot.core.merge_request import DEVELOPER, Discussion, MergeRequest, Note
from reviewbot.core.plan import JobRequest, Question
from reviewbot.core.secrets import mask
from reviewbot.core.threads import read_board
from reviewbot.pipeline.glass import written_since
from reviewbot.pipeline.refresh import refresh
from reviewbot.pipeline.services import Services
from reviewbot.pipeline.talk import answers_in, say
from reviewbot.store import events, feedback, jobs, queue
from reviewbot.store.schema import ENDED

if TYPE_CHECKING:
    from reviewbot.gitlab.merge_request import MergeRequestApi

HEARD = "eyes"
_PLAIN_DISMISSAL_CHARS = 30


def handle_comment(services: Services, project: str, iid: int, comment: Comment) -> None:
    """The text, its author and their role all come from GitLab, not from the event."""
    if services.policy(project).mode in ("off", "silent"):
        return
    api, bot = services.merge_request(project, iid), services.gitlab.bot
    found = (
        (thread, note) for thread in api.discussions() for note in thread.notes if note.id == comment.note
    )
    discussion, note = next(found, (None, None))
    if not (discussion and note) or note.system or note.author.id == bot.id or is_ours(note.body):
        return
    opening = discussion.notes[0]
    in_our_thread = opening.author.id == bot.id and is_ours(opening.body)
    mentioned = speech.mentions(note.body, bot.username)
    glass = speech.glass_reason(note.body, bot.username) is not None
    if not (glass or mentioned or in_our_thread) or services.gitlab.is_bot(note.author):
        return
    heard = _Heard(services, api, project, api.get(), discussion, note)
    if glass:
        heard.break_glass()
    elif command := speech.command_in(note.body, bot.username):
        heard.obey(command)
    elif in_our_thread and has_marker(opening.body, Raised) and heard.dismissal():
        refresh(services, project, iid)
    else:
        heard.queue_reply(mentioned)


@dataclass(frozen=True)
class _Heard:
    services: Services
    api: "MergeRequestApi"
    project: str
    request: MergeRequest
    discussion: Discussion
    note: Note

    def _say(self, text: str, kind: AnswerKind = "done") -> None:
        say(self.api, self.discussion, Answer(to=self.note.id, kind=kind), text)

    def _is_developer(self) -> bool:
        return self.api.people(self.request).role(self.note.author.id) >= DEVELOPER

    def break_glass(self) -> None:
        if not self.api.people(self.request).may_overrule(self.note.author):
            self._say(answers.MAY_NOT_BREAK_GLASS, "refusal")
        elif self.request.state != "opened":
            self._say(answers.NOT_OPEN, "refusal")
        elif not written_since(self.note, self.api.current_since(self.request)):
            self._say(answers.GLASS_TOO_LATE, "refusal")
        else:
            self.api.react(HEARD, note=self.note.id)
            refresh(self.services, self.project, self.request.iid)

    def dismissal(self) -> bool:
        """An author who may not dismiss a finding may still be right about it, so that gets an answer."""
        if not speech.dismisses(self.note.body):
            return False
        return len(self.note.body) < _PLAIN_DISMISSAL_CHARS or self._settles()

    def _settles(self) -> bool:
        thread = next(iter(read_board([self.discussion], self.api.gitlab.bot.id).threads.values()), None)
        return thread is None or self.api.people(self.request).may_dismiss(self.note.author, thread.latest)

    def obey(self, command: speech.Command) -> None:
        db, iid, user = self.services.db, self.request.iid, self.note.author.username
        if not self._is_developer():
            self._say(answers.NEEDS_ROLE, "refusal")
            return
        self.api.react(HEARD, note=self.note.id)
        if command.verb == "help":
            self._say(answers.help_text(self.api.gitlab.bot.username))
        elif command.verb == "remember":
            self._remember(mask(command.argument))
        elif command.verb in ("pause", "resume"):
            feedback.set_paused(db, self.project, iid, user if command.verb == "pause" else None)
            self._say(answers.PAUSED if command.verb == "pause" else answers.RESUMED)
            if command.verb == "resume":
                events.add(db, self.project, iid, Change())
        elif command.verb == "cancel":
            active = [job for job in queue.history(db, self.project, iid) if job.state not in ENDED]
            ended = [jobs.end(db, job.id, "cancelled", f"{user} asked", by=user) for job in active]
            self._say(answers.CANCELLED if any(ended) else answers.NOTHING_TO_CANCEL)
        elif self.request.state != "opened":
            self._say(answers.NOT_OPEN, "refusal")
        else:
            asked = Change(
                origin="comment",
                actor=user,
                asked=[self.api.gitlab.bot.username],
                full=command.verb == "full review",
            )
            events.add(db, self.project, iid, asked, delivery=f"command:{self.project}:{self.note.id}")

    def _remember(self, rule: str) -> None:
        from reviewbot.gitlab.rules import propose_rule

        if not 0 < len(rule) <= limits.RULE_CHARS:
            self._say(
                f"Give the rule after `remember`, in at most {limits.RULE_CHARS} characters.", "refusal"
            )
            return
        credit = f"{markdown.code(self.note.author.username)} asked for this in !{self.request.iid}."
        try:
            number = propose_rule(
                self.api.gitlab, self.api.project, rule, f"reviewbot/rule-{self.note.id}", credit
            )
        except SetupError as error:
            self._say(f"The rule could not be proposed. {markdown.inline(str(error))}", "refusal")
        else:
            self._say(
                f"!{number} adds that to `REVIEW.md`. It counts once it is merged."
                if number
                else "`REVIEW.md` has that rule already."
            )

    def queue_reply(self, mentioned: bool) -> None:
        db, settings, iid = self.services.db, self.services.settings, self.request.iid
        if self.note.author.id != self.request.author.id and not self._is_developer():
            if mentioned:
                self._say(answers.NEEDS_ROLE, "refusal")
            return
        earlier = [
            JobRequest.model_validate(job.request).question for job in queue.replies(db, self.project, iid)
        ]
        question = Question(discussion=self.discussion.id, note=self.note.id, mentioned=mentioned)
        if question in earlier:
            return
        here = sum(1 for other in earlier if other and other.discussion == self.discussion.id)
        if here >= settings.replies_per_thread or len(earlier) >= settings.replies_per_merge_request:
            if not any(
                answer.kind == "limit" for answer in answers_in(self.discussion, self.api.gitlab.bot.id)
            ):
                self._say(
                    answers.THREAD_LIMIT
                    if here >= settings.replies_per_thread
                    else answers.MERGE_REQUEST_LIMIT,
                    "limit",
                )
            return
        if mentioned:
            self.api.react(HEARD, note=self.note.id)
        queue.enqueue(db, self.project, iid, "comment", JobRequest(question=question))
