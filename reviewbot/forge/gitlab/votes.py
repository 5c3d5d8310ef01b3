"""Approvals and requests for changes, which work differently on each of GitLab's tiers and versions."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from gitlab.v4.objects import ProjectMergeRequest

from reviewbot.core.change_request import Approval
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.forge.base import Objection, Refused
from reviewbot.forge.gitlab import api_models
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.drafts import Drafts
from reviewbot.forge.http import PAGE_SIZE, unless_missing
from reviewbot.forge.snapshots import POLL_SECONDS

_APPROVED_NOTE = "approved this merge request"


class Votes:
    def __init__(self, client: GitLab, project: str, iid: int, full_path: Callable[[], str]) -> None:
        """GraphQL takes only the project's `full_path`, which costs a request to find."""
        self._client = client
        self._merge_requests = client.project(project).mergerequests
        self._iid = iid
        self._full_path = full_path
        # Whether our last act was to request changes. None before any.
        self._requested: bool | None = None

    @property
    def _handle(self) -> ProjectMergeRequest:
        """A new one each time, since approving overwrites its fields."""
        return self._merge_requests.get(self._iid, lazy=True)

    def approvals(self) -> list[Approval]:
        entries = [
            api_models.Approval.model_validate(each) for each in self._handle.approvals.get().approved_by
        ]
        untimed = any(not entry.approved_at and entry.user.id != self._client.bot.id for entry in entries)
        noted = self._noted_times() if untimed else {}
        return [
            Approval(user=entry.user, approved_at=entry.approved_at or noted.get(entry.user.id))
            for entry in entries
        ]

    def _noted_times(self) -> dict[int, datetime | None]:
        """Older servers give an approval's time only in a system note. The newest page is read."""
        listed = self._handle.notes.list(get_all=False, per_page=PAGE_SIZE, activity_filter="only_activity")
        notes = (api_models.Note.model_validate(each.asdict()) for each in reversed(listed))
        return {
            note.author.id: note.created_at for note in notes if note.system and note.body == _APPROVED_NOTE
        }

    def approve(self, head: str) -> bool:
        for wait in POLL_SECONDS:
            current = api_models.MergeRequest.model_validate(self._merge_requests.get(self._iid).asdict())
            # A reset that is still pending from the push would erase the approval.
            if current.detailed_merge_status not in ("checking", "approvals_syncing"):
                break
            time.sleep(wait)
        try:
            self._handle.approve(head)
        except Refused:
            # GitLab says 401 both for "already approved" and for "may not approve".
            return any(approval.user.id == self._client.bot.id for approval in self.approvals())
        return True

    def unapprove(self) -> None:
        unless_missing(lambda: self._client.retrying(self._handle.unapprove))

    def request_changes(self, *, recorded: bool, may_cast: bool) -> Objection:
        """Each request leaves a note and fires a hook, even if one stands already."""
        blocks = self._blocks_merge()
        stands = self._was_requested(recorded) if blocks is None else blocks
        if may_cast and not stands and self._mutate("mergeRequestRequestChanges"):
            self._requested = True
            blocks = self._blocks_merge()
            stands = blocks is not False
        if not stands:
            return Objection.ABSENT
        return Objection.BLOCKING if blocks else Objection.ADVISORY

    def withdraw_objection(self, *, recorded: bool) -> None:
        blocks = self._blocks_merge()
        if blocks is not False:
            self._mutate("mergeRequestDestroyRequestedChanges")
        if blocks is None and self._was_requested(recorded):
            # The Free tier withdraws nothing, and would go on showing the request beside the reviewer.
            with suppress(SetupError, TransientError):
                Drafts(self._handle).mark_reviewed()
        self._requested = False

    def _was_requested(self, recorded: bool) -> bool:
        return recorded if self._requested is None else self._requested

    def _blocks_merge(self) -> bool | None:
        """Whether the bot's request for changes stands. None where one blocks nothing, as on the Free tier."""
        data = self._client.query(
            "query($projectPath: ID!, $iid: String!) { project(fullPath: $projectPath) "
            "{ mergeRequest(iid: $iid) { changeRequesters { nodes { username } } } } }",
            projectPath=self._full_path(),
            iid=str(self._iid),
        )
        for field in ("project", "mergeRequest", "changeRequesters", "nodes"):
            data = (data or {}).get(field)
        return None if data is None else any(user["username"] == self._client.bot.username for user in data)

    def _mutate(self, name: str) -> bool:
        return self._client.mutate(name, self._full_path(), self._iid)
