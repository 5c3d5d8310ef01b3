"""A merge request as a `ChangeRequest`, whose protocol says what each method promises."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Approval, Discussion, Note, Role, Snapshot
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.plan import Source
from reviewbot.forge import snapshots
from reviewbot.forge.base import Forge, NewNote, NewThread, Objection, Refused
from reviewbot.forge.gitlab import access, api_models, rule_proposals
from reviewbot.forge.gitlab.ci_jobs import GitLabCi
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.descriptions import require_no_quick_action
from reviewbot.forge.gitlab.drafts import Drafts, position_fields
from reviewbot.forge.gitlab.intent import GitLabIntent
from reviewbot.forge.gitlab.pipelines import Pipeline
from reviewbot.forge.gitlab.statuses import Statuses
from reviewbot.forge.gitlab.votes import Votes
from reviewbot.forge.http import accepted, unless_missing
from reviewbot.forge.signatures import Signatures

# Only its system note says who made a push.
_PUSH_NOTE = re.compile(r"added \d+ commit")


class GitLabMergeRequest:
    advisory_reason = "This GitLab does not enforce a request for changes, which takes the Premium tier"

    def __init__(self, forge: Forge, client: GitLab, ref: ChangeRef, key: Callable[[], str]) -> None:
        assert ref.number is not None, "a local change has no merge request"
        self.forge = forge
        self._client = client
        self._ref = ref
        self._iid = ref.number
        # A handle has routes and no fields, so it costs no request.
        self._project_handle = client.project(ref.project)
        self._handle = self._project_handle.mergerequests.get(self._iid, lazy=True)
        self._route = f"{self._project_handle.mergerequests.path}/{self._iid}"
        # GitLab's answer for the latest snapshot, which also has the pipeline and the project's id.
        self._answer: dict[str, Any] = {}
        self.checks = Statuses(client, self._iid, self._head_pipeline)
        self.ci = GitLabCi(client, ref.project, self._iid, self._head_pipeline)
        self.intent = GitLabIntent(client, lambda: self._project, self._iid)
        self._signatures = Signatures(
            key, lambda: self._answer.get("project_id") or self._project.id, self._iid
        )
        self._drafts = Drafts(self._handle)
        self._votes = Votes(client, ref.project, self._iid, lambda: self._project.path_with_namespace)

    @cached_property
    def _project(self) -> api_models.Project:
        return api_models.Project.model_validate(self._client.api.projects.get(self._ref.project).asdict())

    @property
    def canonical_ref(self) -> ChangeRef:
        return self._ref._replace(project=self._project.path_with_namespace)

    @property
    def pushes_resolve_threads(self) -> bool:
        return bool(self._project.resolve_outdated_diff_discussions)

    @property
    def is_public(self) -> bool:
        return self._project.visibility != "private"

    def snapshot(self) -> Snapshot:
        self._answer = self._read()
        return api_models.MergeRequest.model_validate(self._answer).snapshot(self._ref)

    def _read(self) -> dict[str, Any]:
        return self._project_handle.mergerequests.get(self._iid).asdict()

    def _head_pipeline(self) -> Pipeline | None:
        found = (self._answer or self._read()).get("head_pipeline")
        return Pipeline.model_validate(found) if found else None

    def until_settled(self, expected_head: str | None = None) -> Iterator[Snapshot]:
        problem = "GitLab has not worked out this merge request's diff. Does its branch have commits?"
        return snapshots.until_settled(self, expected_head, problem)

    def heads(self) -> list[str]:
        return [version.head_commit_sha for version in self._handle.diffs.list(get_all=False)]

    def pushers(self) -> set[int]:
        listed = self._client.api.http_list(f"{self._route}/notes", {"activity_filter": "only_activity"})
        notes = map(api_models.Note.model_validate, listed)
        return {note.author.id for note in notes if note.system and _PUSH_NOTE.match(note.body)}

    def current_since(self, snapshot: Snapshot) -> datetime | None:
        newest = next(iter(self._handle.diffs.list(get_all=False)), None)
        if newest is None or newest.head_commit_sha != snapshot.head:
            return None
        return datetime.fromisoformat(newest.created_at)

    def source(self, snapshot: Snapshot) -> Source:
        return snapshots.source_of(
            snapshot,
            trusted=self._trusted_commit(snapshot.target_branch),
            url=f"{self._client.url}/{self._project.path_with_namespace}.git",
            head_ref=f"refs/merge-requests/{self._iid}/head",
        )

    def _trusted_commit(self, target: str) -> str:
        """An author can write to an unprotected target, so its rules do not count."""
        branches = self._project_handle.branches
        branch = unless_missing(lambda: branches.get(target))
        default = self._project.default_branch or target
        if branch is None or not (branch.protected or target == default):
            branch = branches.get(default)
        return str(branch.commit["id"])

    def role(self, user: int) -> Role:
        member = unless_missing(lambda: self._project_handle.members_all.get(user))
        return api_models.role_of(member.access_level) if member else Role.NONE

    def require_posting(self) -> None:
        access.require_posting(self._client, self._project)

    def discussions(self) -> list[Discussion]:
        found = self._client.discussions.read(self._client.api, self._route)
        read = [each.to_neutral() for each in found]
        return self._signatures.checked(read, self._client.bot.id, shared_account=False)

    def was_edited(self, note: Note) -> bool:
        if note.created_at and note.updated_at == note.created_at:
            return False
        # An emoji or a resolution moves `updated_at` too, and `lastEditedAt` falls back on it.
        query = "query($id: NoteID!) { note(id: $id) { lastEditedBy { id } } }"
        found = (self._client.query(query, id=f"gid://gitlab/Note/{note.id}") or {}).get("note")
        return not found or found["lastEditedBy"] is not None

    def thumbs_down(self, note: int) -> int:
        awards = self._handle.notes.get(note, lazy=True).awardemojis.list()
        return sum(award.name == "thumbsdown" for award in awards)

    def description(self) -> str:
        return self.snapshot().description

    def replace_description(self, text: str) -> None:
        require_no_quick_action(text)
        self._project_handle.mergerequests.update(self._iid, {"description": text})

    def add_comment(self, body: str) -> None:
        self._handle.notes.create({"body": self._signatures.signed(body)})

    def replace_comment(self, discussion: Discussion, body: str) -> None:
        note, *replies = discussion.notes
        changed = note.body != body
        fields = {"body": self._signatures.signed(body)}
        if changed and unless_missing(lambda: self._handle.notes.update(note.id, fields)) is None:
            self.add_comment(body)
        # Published as a draft, it is a thread, which would block the merge. One with replies is a person's.
        if not replies and note.resolved is False:
            self.resolve(discussion.id, True)

    def delete_note(self, note: int) -> None:
        with suppress(Refused):
            self._handle.notes.delete(note)

    def open_thread(self, thread: NewThread, source: Source) -> bool:
        position = position_fields(thread.position, source)
        try:
            self._handle.discussions.create(
                {"body": self._signatures.signed(thread.body), "position": position}
            )
        except Refused as refusal:
            if refusal.status in (400, 422):
                return False
            raise
        return True

    def reply(self, discussion: str, body: str) -> bool:
        notes = self._handle.discussions.get(discussion, lazy=True).notes
        return accepted(lambda: notes.create({"body": self._signatures.signed(body)}))

    def answer(self, discussion: Discussion, body: str) -> bool:
        """A reply turns a plain comment into a thread, so that is resolved."""
        try:
            return self.reply(discussion.id, body)
        finally:
            # Also after an error, which can follow a saved reply.
            if discussion.is_plain_comment and self._replied_first(discussion.id):
                self.resolve(discussion.id, True)

    def _replied_first(self, discussion: str) -> bool:
        found = unless_missing(lambda: self._handle.discussions.get(discussion))
        replies = api_models.Discussion.model_validate(found.asdict()).notes[1:] if found else []
        return bool(replies) and replies[0].author.id == self._client.bot.id

    def resolve(self, discussion: str, resolved: bool) -> bool:
        return accepted(lambda: self._handle.discussions.update(discussion, {"resolved": resolved}))

    def with_refusals(self, notices: Sequence[str]) -> list[str]:
        """The role that posts may also resolve and withdraw."""
        return list(notices)

    def prepare_batch(self) -> bool:
        return self._drafts.discard_leftovers()

    def write_batch(self, notes: Sequence[NewNote], source: Source, still_wanted: Callable[[], None]) -> None:
        self._drafts.publish([self._signatures.signed_note(note) for note in notes], source, still_wanted)

    def react(self, emoji: str, *, present: bool = True, note: int | None = None) -> bool:
        awards = self._handle.notes.get(note, lazy=True).awardemojis if note else self._handle.awardemojis
        try:
            if present:
                awards.create({"name": emoji})
            for award in () if present else awards.list():
                if award.name == emoji and award.user["id"] == self._client.bot.id:
                    award.delete()
        except TransientError:
            return False
        except SetupError:
            pass  # As for an emoji that is there already.
        return True

    def approvals(self) -> list[Approval]:
        return self._votes.approvals()

    def approve(self, head: str) -> bool:
        return self._votes.approve(head)

    def unapprove(self) -> None:
        self._votes.unapprove()

    def request_changes(self, *, recorded: bool, may_cast: bool) -> Objection:
        return self._votes.request_changes(recorded=recorded, may_cast=may_cast)

    def withdraw_objection(self, *, recorded: bool) -> None:
        self._votes.withdraw_objection(recorded=recorded)

    def propose_rule(self, rule: str, credit: str) -> int | None:
        return rule_proposals.propose_rule(self._client, self._project, rule, credit)
