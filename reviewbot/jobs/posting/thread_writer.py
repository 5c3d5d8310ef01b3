"""Opens and updates the findings' threads. Every step looks before it writes."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from reviewbot.core.change_request import Discussion
from reviewbot.core.comments.open_threads import open_threads
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.findings.finding import Finding, Position, change_in
from reviewbot.core.findings.threads import is_limited, without_room
from reviewbot.core.notes import finding_notes
from reviewbot.core.notes.bot_notes import BotNotes, Thread, with_news
from reviewbot.core.notes.markers import Raised, Update, read_marker
from reviewbot.core.notes.summary_layout import lay_out
from reviewbot.core.plan import Source
from reviewbot.core.remarks import Said
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.base import ChangeRequest, NewComment, NewNote, NewReply, NewThread
from reviewbot.jobs.posting.lookups import read_notes

_THREAD_ATTEMPTS = 3


def _needs_update(finding: Finding) -> bool:
    return finding.thread_outdated or finding.event not in (None, "new")


class ThreadWriter:
    def __init__(self, change: ChangeRequest, source: Source, confirm_job: Callable[[], None]) -> None:
        self._change = change
        self._markup = change.forge.markup
        self._source = source
        self._confirm_job = confirm_job
        self._tried = Counter[str]()
        self._tried_batch = False
        self._refused: set[str] = set()

    def write(self, bot_notes: BotNotes, state: ReviewState, merged: bool) -> BotNotes:
        """Returns the notes as they are afterwards. `state` is told which threads are out of date or wait."""
        self._drop_ended_remarks(bot_notes, state)
        for index, finding in enumerate(state.findings):
            if (thread := bot_notes.threads.get(finding.key)) and _needs_update(finding):
                if change_in(thread.latest, finding) in ("back", "worse"):
                    finding = finding.changed(raised_after=thread.latest_note)
                state.findings[index] = finding.changed(thread_outdated=True)
        if not self._tried_batch:
            self._tried_batch = True
            bot_notes = self._while_room_frees(self._write_batch, bot_notes, state, merged)
        # What the batch did not bring about is done singly, where the forge says what it refuses.
        bot_notes = self._while_room_frees(self._write_singly, bot_notes, state, merged)
        self._delete_duplicates(bot_notes)
        return bot_notes

    def _drop_ended_remarks(self, bot_notes: BotNotes, state: ReviewState) -> None:
        """A finding whose remark is resolved or gone is due a thread of its own, where it can be dismissed."""
        if not any(finding.said for finding in state.findings):
            return
        threads = open_threads(bot_notes.discussions, self._change.forge.bot.id, self._source.author)
        notes = {thread.note for thread in threads}
        linted = [Said.by_linter(result) for result in self._source.lints]
        for index, finding in enumerate(state.findings):
            # A refresh knows no positions and no linter's results, so this is left to a review.
            if not ((said := finding.said) and finding.position):
                continue
            if finding.binding or not (said.note in notes or said in linted):
                due = finding.serious and finding.status == "open"
                state.findings[index] = finding.changed(said=None, waiting=due)

    def _while_room_frees(
        self,
        write: Callable[[BotNotes, ReviewState, bool], BotNotes],
        bot_notes: BotNotes,
        state: ReviewState,
        merged: bool,
    ) -> BotNotes:
        """A thread's room is given away only once the forge shows it resolved, so no crash passes the limit."""
        held = self._hold_back(bot_notes, state, merged)
        while True:
            bot_notes = write(bot_notes, state, merged)
            before = held
            held = self._hold_back(bot_notes, state, merged)
            if not held < before:
                return bot_notes

    def _hold_back(self, bot_notes: BotNotes, state: ReviewState, merged: bool) -> set[str]:
        """The keys of the warnings whose thread may not be opened, or opened again. `state` marks them."""
        wanting = []
        unresolved = 0
        for finding in state.findings:
            thread = bot_notes.threads.get(finding.key)
            if thread is None:
                wanting += [finding] if self._new_position(finding, merged) else []
            elif not thread.opening.resolved:
                unresolved += is_limited(finding) and finding.status != "dismissed"
            elif finding.status == "open" and finding.thread_outdated and change_in(thread.latest, finding):
                wanting.append(finding)
        held = {finding.key for finding in without_room(wanting, unresolved)}
        for index, finding in enumerate(state.findings):
            settled = merged or finding.key in bot_notes.threads or finding.key in self._refused
            waiting = finding.key in held or (finding.waiting and not settled)
            state.findings[index] = finding.changed(waiting=waiting)
        return held

    def _write_batch(self, bot_notes: BotNotes, state: ReviewState, merged: bool) -> BotNotes:
        """As one review, which sends one notification."""
        change = self._change
        tried = False

        def attempt() -> None:
            nonlocal tried
            self._confirm_job()
            may_publish = change.prepare_batch()
            now = read_notes(change) if tried else bot_notes
            batch = self._batch(now, state, merged)
            if may_publish and len(batch) > 1:
                tried = True
                change.write_batch(batch, self._source, self._confirm_job)

        with suppress(SetupError, TransientError):
            change.forge.retrying(attempt)
        return read_notes(change) if tried else bot_notes

    def _batch(self, bot_notes: BotNotes, state: ReviewState, merged: bool) -> list[NewNote]:
        batch: list[NewNote] = []
        held = self._hold_back(bot_notes, state, merged)
        for finding in state.findings:
            if finding.key in held:
                continue
            thread = bot_notes.threads.get(finding.key)
            if thread and finding.thread_outdated and (body := self._update_note(thread, finding)):
                if self._reopen(thread, finding):
                    batch.append(NewReply(body, thread.discussion.id, resolved=not finding.standing))
            elif not thread and (position := self._new_position(finding, merged)):
                batch.append(self._new_thread(finding, position))
        if not bot_notes.summaries:
            # Its links are added by an edit, which notifies nobody.
            first = state.model_copy(update={"findings": with_news(state.findings, bot_notes)})
            layout = lay_out(first, bot_notes.links, self._markup)
            if not layout.continuations:
                batch.append(NewComment(layout.first({})))
        return batch

    def _write_singly(self, bot_notes: BotNotes, state: ReviewState, merged: bool) -> BotNotes:
        findings = state.findings
        held = self._hold_back(bot_notes, state, merged)
        failures = []
        look_again = False
        for index, finding in enumerate(findings):
            if finding.key in held:
                continue
            thread = bot_notes.threads.get(finding.key)
            try:
                if thread and finding.thread_outdated:
                    if self._may_try(finding) and self._update(thread, finding):
                        findings[index] = finding.changed(thread_outdated=False)
                        look_again |= bool(held)
                elif (
                    not thread
                    and (position := self._new_position(finding, merged))
                    and self._may_try(finding)
                ):
                    self._confirm_job()
                    if self._change.open_thread(self._new_thread(finding, position), self._source):
                        look_again = True
                    else:
                        self._refused.add(finding.key)
            except TransientError as error:
                failures.append(error)
        if failures:
            raise failures[0]
        return read_notes(self._change) if look_again else bot_notes

    def _may_try(self, finding: Finding) -> bool:
        """A thread that keeps failing must not keep the summary, which has the finding too, from going up."""
        self._tried[finding.key] += 1
        return self._tried[finding.key] <= _THREAD_ATTEMPTS

    def _new_position(self, finding: Finding, merged: bool) -> Position | None:
        """None unless the finding is due a thread."""
        # After the merge, only a critical finding is worth a notification.
        due = finding.binding if merged else finding.wants_thread
        owed = (finding.event or finding.waiting) and finding.key not in self._refused
        return finding.position if due and owed and finding.status == "open" else None

    def _new_thread(self, finding: Finding, position: Position) -> NewThread:
        if not (position.hunk or self._markup.comments_outside_hunks):
            position = position.whole_file()
            finding = finding.changed(position=position)
        version = self._source.version
        body = finding_notes.thread_note(finding, version, self._markup)
        return NewThread(body, position, finding_notes.range_fix(finding, version, self._markup))

    def _update_note(self, thread: Thread, finding: Finding) -> str | None:
        if not (event := change_in(thread.latest, finding)):
            return None
        news = finding.changed(thread_outdated=False)
        update = Update(event=event, head=self._source.version.head, finding=news)
        return finding_notes.update_note(update, self._markup)

    def _reopen(self, thread: Thread, finding: Finding) -> bool:
        """Comes before the reply, or the old resolution could pass for an answer to it. False if refused."""
        needed = thread.opening.resolved and finding.standing
        return not needed or self._change.resolve(thread.discussion.id, False)

    def _update(self, thread: Thread, finding: Finding) -> bool:
        """Whether the forge took all of it."""
        discussion = thread.discussion.id
        body = self._update_note(thread, finding)
        if body and not (self._reopen(thread, finding) and self._change.reply(discussion, body)):
            return False
        return finding.standing or bool(thread.opening.resolved) or self._change.resolve(discussion, True)

    def _delete_duplicates(self, bot_notes: BotNotes) -> None:
        """The forge can go on publishing after a gateway has answered with an error, and we have tried again."""
        for discussion in bot_notes.discussions:
            if self._is_duplicate(discussion, bot_notes):
                with suppress(TransientError):
                    self._change.delete_note(discussion.notes[0].id)

    def _is_duplicate(self, discussion: Discussion, bot_notes: BotNotes) -> bool:
        if len(discussion.notes) != 1 or (note := discussion.notes[0]).author.id != self._change.forge.bot.id:
            return False
        raised = read_marker(note.body, Raised)
        kept = raised and bot_notes.threads.get(raised.finding.key)
        return bool(
            kept and kept.opening.id != note.id and kept.opening.body == note.body and not note.resolved
        )
