"""Acts on a comment: break glass, a command, a dismissal, or something to answer."""

from dataclasses import dataclass

from reviewbot.core import limits
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Discussion, Note, Role, Snapshot
from reviewbot.core.comments import answers, commands, verdict_commands
from reviewbot.core.comments.dismissals import People
from reviewbot.core.config.asked_depth import depth_refusal
from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Finding
from reviewbot.core.inbox_events import ChangeEvent, CommentEvent, RefreshEvent
from reviewbot.core.job_requests import DescribeRequest, ReplyRequest
from reviewbot.core.job_states import ENDED, JobState, Origin
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes import markdown, wording
from reviewbot.core.notes.bot_notes import read_bot_notes
from reviewbot.core.notes.markers import Answer, AnswerKind, is_ours
from reviewbot.core.notes.terms import Terms
from reviewbot.core.plan import Question
from reviewbot.forge.base import ChangeRequest
from reviewbot.intake.gates import schedule_gate
from reviewbot.intake.refresh import refresh
from reviewbot.jobs.posting.answering import answers_in, say
from reviewbot.jobs.posting.break_glass import break_glass_refusal, written_since
from reviewbot.jobs.posting.lookups import find_comment, read_people
from reviewbot.jobs.services import Services
from reviewbot.jobs.strangers import may_spend, say_how_to_ask
from reviewbot.store import events, feedback, jobs, setting_changes
from reviewbot.store.scheduling import queue

ACKNOWLEDGED = "eyes"


def handle_comment(services: Services, ref: ChangeRef, comment: CommentEvent) -> None:
    """The text, its author and their role all come from the forge, not from the event."""
    if services.policy(ref).mode in ("off", "silent"):
        return
    change = services.change(ref)
    bot = change.forge.bot
    found = find_comment(change, comment.note)
    if not found or found[1].author.id == bot.id:
        return
    discussion, note = found
    opening = discussion.notes[0]
    in_our_thread = opening.author.id == bot.id and is_ours(opening.body)
    lowered = note.body.lower()
    # Most comments are not for the bot, and should cost no further request.
    if not (in_our_thread or "glass" in lowered or f"@{bot.username.lower()}" in lowered):
        return
    if not change.forge.is_bot(note.author):
        snapshot = change.snapshot()
        _CommentHandler(services, change, ref, snapshot, read_people(change, snapshot), discussion, note).act(
            in_our_thread
        )


def _hint(text: str, username: str, *, of_finding: bool) -> str | None:
    """The exact form of the command that a comment comes close to."""
    if commands.resembles_break_glass(text, username):
        return answers.GLASS_FORM
    if commands.resembles_dismissal(text, username, of_finding=of_finding):
        return answers.dismissal_form(username)
    return None


@dataclass(frozen=True)
class _CommentHandler:
    services: Services
    change: ChangeRequest
    ref: ChangeRef
    snapshot: Snapshot
    people: People
    discussion: Discussion
    note: Note

    @property
    def _terms(self) -> Terms:
        return self.change.forge.markup.terms

    def act(self, in_our_thread: bool) -> None:
        body = self.note.body
        name = self.change.forge.bot.username
        if verdict_commands.break_glass_reason(body) is not None:
            self.break_glass()
            return
        text = commands.own_text(body) if self._may_write() else commands.unparsed_text(body)
        mentioned = commands.mentions(text, name)
        finding = self._finding()
        if self.note.author.id != self.snapshot.author.id and not self._may_write():
            if mentioned:
                self._say(answers.needs_role(self._terms), "refusal")
        elif finding and verdict_commands.dismissal_reason(body, name):
            self.dismiss(finding, by_command=True)
        elif finding and verdict_commands.plain_dismissal(body):
            self.dismiss(finding, by_command=False)
        elif (command := commands.command_in(text, name)) and command.verb == "fix":
            self.ask_for_fix(of_finding=finding is not None)
        elif command:
            self.run_command(command)
        elif hint := _hint(text, name, of_finding=finding is not None):
            self._say(hint, "hint")
            # It may also dispute the finding.
            if finding:
                self.queue_reply(mentioned)
        elif mentioned or in_our_thread:
            self.queue_reply(mentioned)
        # A forge may send no hook when a thread is reopened, so a comment there is the first sign of it.
        if finding and feedback.has_dismissal(self.services.db, self.ref):
            events.add(self.services.db, self.ref, RefreshEvent())

    def _say(self, text: str, kind: AnswerKind = "done") -> None:
        say(self.change, self.discussion, Answer(to=self.note.id, kind=kind), text)

    def _may_write(self) -> bool:
        return self.people.role(self.note.author.id) >= Role.WRITE

    def _finding(self) -> Finding | None:
        """The one whose thread this is."""
        threads = read_bot_notes([self.discussion], self.change.forge.bot.id).threads
        return next((thread.latest for thread in threads.values()), None)

    def break_glass(self) -> None:
        if refusal := break_glass_refusal(self.note, self.people, self._terms):
            self._say(refusal, "refusal")
        elif not self.snapshot.is_open:
            self._say(answers.not_open(self._terms), "refusal")
        elif not written_since(self.note, self.change.current_since(self.snapshot)):
            self._say(answers.GLASS_TOO_LATE, "refusal")
        else:
            self.change.react(ACKNOWLEDGED, note=self.note.id)
            refresh(self.services, self.ref)

    def dismiss(self, finding: Finding, *, by_command: bool) -> None:
        """Only answers. The refresh reads the thread and decides, as a review does."""
        if not self.people.may_dismiss(self.note.author, finding):
            self._say(answers.may_not_dismiss(self._terms), "hint")
            # An author who may not dismiss a finding may still be right about it.
            if by_command:
                self.queue_reply(mentioned=True)
        elif finding.binding and not by_command:
            self._say(answers.dismissal_form(self.change.forge.bot.username), "hint")
        elif self.people.was_edited(self.note):
            self._say(answers.EDITED, "hint")
        else:
            self.change.react(ACKNOWLEDGED, note=self.note.id)
        refresh(self.services, self.ref)

    def run_command(self, command: commands.Command) -> None:
        db = self.services.db
        user = self.note.author.username
        if not self._may_write():
            self._say(answers.needs_role(self._terms), "refusal")
            return
        self.change.react(ACKNOWLEDGED, note=self.note.id)
        if command.verb == "help":
            self._say(answers.help_text(self.change.forge.bot.username, self._terms))
        elif command.verb == "remember":
            self._remember(mask(command.argument))
        elif command.verb in ("pause", "resume"):
            feedback.set_paused(db, self.ref, user if command.verb == "pause" else None)
            schedule_gate(self.services, self.ref)
            self._say(answers.PAUSED if command.verb == "pause" else answers.RESUMED)
            if command.verb == "resume":
                events.add(db, self.ref, ChangeEvent())
        elif command.verb == "cancel":
            started = (*queue.history(db, self.ref), *queue.descriptions(db, self.ref))
            active = [job for job in started if job.state not in ENDED]
            ended = [jobs.end(db, job.id, JobState.CANCELLED, f"{user} asked", by=user) for job in active]
            self._say(answers.CANCELLED if any(ended) else answers.NOTHING_TO_CANCEL)
        elif not self.snapshot.is_open:
            self._say(answers.not_open(self._terms), "refusal")
        elif command.verb == "describe":
            self._ask_for_description()
        else:
            self._ask_for_review(command.verb)

    def _ask_for_description(self) -> None:
        db = self.services.db
        request = DescribeRequest(
            question=Question(discussion=self.discussion.id, note=self.note.id, mentioned=True)
        )
        earlier = [DescribeRequest.model_validate(job.request) for job in queue.descriptions(db, self.ref)]
        if request in earlier:
            return
        most = self.services.settings.replies_per_merge_request
        if len(earlier) >= most:
            self._say(
                f"I write at most {wording.count(most, 'description')} for one {self._terms.change}.", "limit"
            )
        else:
            queue.enqueue(db, self.ref, Origin.COMMENT, request, project_id=self.snapshot.project_id)

    def _ask_for_review(self, verb: commands.Verb) -> None:
        db = self.services.db
        thorough = verb == "thorough review"
        defaults = self.services.policy(self.ref).defaults
        refusal = depth_refusal("thorough", defaults, setting_changes.overrides(db)) if thorough else None
        if refusal:
            self._say(refusal)
        asked = ChangeEvent(
            origin=Origin.COMMENT,
            actor=self.note.author.username,
            actor_id=self.note.author.id,
            asked=[self.change.forge.bot.username],
            full=verb != "review",
            thorough=thorough and not refusal,
        )
        events.add(db, self.ref, asked, delivery=f"command:{self.ref.project}:{self.note.id}")

    def _remember(self, rule: str) -> None:
        markup = self.change.forge.markup
        if self.note.internal:
            self._say(answers.INTERNAL_RULE, "refusal")
            return
        if not 0 < len(rule) <= limits.RULE_CHARS:
            self._say(
                f"Give the rule after `remember`, in at most {limits.RULE_CHARS} characters.", "refusal"
            )
            return
        assert self.ref.number is not None
        asker = markdown.code(self.note.author.username)
        credit = f"{asker} asked for this in {markup.change_label(self.ref.number)}."
        try:
            number = self.change.propose_rule(rule, credit)
        except SetupError as error:
            self._say(f"The rule could not be proposed. {markup.inline(str(error))}", "refusal")
        else:
            self._say(
                f"{markup.change_label(number)} adds that to `REVIEW.md`. It counts once it is merged."
                if number
                else "`REVIEW.md` has that rule already."
            )

    def ask_for_fix(self, *, of_finding: bool) -> None:
        """It changes nothing, so whoever may ask a question may ask for it."""
        if of_finding or self.discussion.notes[0].position:
            self.queue_reply(mentioned=True, wants_fix=True)
        else:
            self._say(answers.FIX_NEEDS_THREAD, "hint")

    def queue_reply(self, mentioned: bool, *, wants_fix: bool = False) -> None:
        if any(note.internal for note in self.discussion.notes):
            self._say(answers.INTERNAL, "refusal")
            return
        if not may_spend(self.change, self.snapshot, self.note.author.id):
            say_how_to_ask(self.change)
            return
        db = self.services.db
        settings = self.services.settings
        earlier = [ReplyRequest.model_validate(job.request).question for job in queue.replies(db, self.ref)]
        question = Question(
            discussion=self.discussion.id, note=self.note.id, mentioned=mentioned, wants_fix=wants_fix
        )
        if question in earlier:
            return
        in_thread = sum(other.discussion == self.discussion.id for other in earlier)
        thread_is_full = in_thread >= settings.replies_per_thread
        if thread_is_full or len(earlier) >= settings.replies_per_merge_request:
            given = answers_in(self.discussion, self.change.forge.bot.id)
            if not any(answer.kind == "limit" for answer in given):
                self._say(
                    answers.thread_limit(self._terms)
                    if thread_is_full
                    else answers.change_limit(self._terms),
                    "limit",
                )
            return
        if mentioned:
            self.change.react(ACKNOWLEDGED, note=self.note.id)
        queue.enqueue(
            db, self.ref, Origin.COMMENT, ReplyRequest(question=question), project_id=self.snapshot.project_id
        )
