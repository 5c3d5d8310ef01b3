"""A merge request: what people do to it, and what a test can see of it."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

from reviewbot.sandbox.forge.branches import BranchPair, Version
from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.gitlab import note_rules, note_text, webhooks
from reviewbot.sandbox.gitlab.ci import Job
from reviewbot.sandbox.gitlab.commit_statuses import PipelineRun
from reviewbot.sandbox.gitlab.notes import Award, Discussion, Draft, Note, QuickAction
from reviewbot.sandbox.gitlab.site import DEVELOPER, Site, User

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.project import Project

DRAFT_PREFIXES = ("draft:", "[draft]", "(draft)")


class MergeRequest(BranchPair):
    site: Site
    project: Project
    source_project: Project

    def __init__(
        self, project: Project, source: Project, source_branch: str, target: str, title: str, author: User
    ) -> None:
        self.site = project.site
        self.project, self.source_project = project, source
        self.source_branch, self.target_branch = source_branch, target
        self.id, self.iid = self.site.next_id(), len(project.merge_requests) + 1
        self.title, self.description, self.author = title, "", author
        self.state = "opened"
        self.detailed_merge_status = "mergeable"
        self.merge_commit_sha: str | None = None
        self.created_at = self.updated_at = self.site.now()
        self.head_pipeline: PipelineRun | None = None
        self.labels: list[str] = []
        self.reviewers: list[User] = []
        self.versions: list[Version] = []
        self.discussions: list[Discussion] = []
        self.drafts: list[Draft] = []
        self.awards: list[Award] = []
        self.approvals: list[str] = []
        self.approved_at: dict[str, datetime] = {}
        self.approval_log: list[tuple[str, str]] = []
        self.changes_requested: list[str] = []
        self.quick_actions: list[QuickAction] = []
        # What each participant was mailed about the comments: "comment", "review" or "all resolved".
        self.notifications: list[tuple[str, str]] = []
        self._add_version(self._current_refs())

    @property
    def url(self) -> str:
        return f"{self.project.url}/-/merge_requests/{self.iid}"

    @property
    def ref(self) -> str:
        return f"refs/merge-requests/{self.iid}"

    @property
    def draft(self) -> bool:
        return self.title.lower().startswith(DRAFT_PREFIXES)

    @property
    def all_notes(self) -> list[Note]:
        """Oldest first, system notes included."""
        with self.site.lock:
            return sorted(
                (note for each in self.discussions for note in each.notes), key=lambda note: note.id
            )

    @property
    def notes(self) -> list[Note]:
        return [note for note in self.all_notes if not note.system]

    @property
    def bot_notes(self) -> list[Note]:
        return [note for note in self.notes if note.author is self.site.bot]

    @property
    def threads(self) -> list[Discussion]:
        with self.site.lock:
            return [discussion for discussion in self.discussions if discussion.position]

    @property
    def mentions(self) -> list[str]:
        """Whom the bot's notes would have notified, in any of their edits."""
        return [name for note in self.bot_notes for name in note.mentions]

    @property
    def emoji(self) -> list[str]:
        return [award.name for award in self.awards]

    @property
    def unresolved(self) -> list[Discussion]:
        with self.site.lock:
            return [each for each in self.discussions if not (each.individual or each.resolved)]

    def fire(self, action: str, user: User, changes: Json | None = None) -> None:
        if self.site.on_hook:
            self.site.on_hook(self.hook(action, user=user, changes=changes or {}))

    def fire_note(self, note: Note, action: str) -> None:
        if self.site.on_hook:
            self.site.on_hook(self.note_hook(note, action))

    def touch(self) -> datetime:
        self.updated_at = self.site.now()
        return self.updated_at

    @locked
    def retarget(self, branch: str) -> None:
        text = f"changed target branch from `{self.target_branch}` to `{branch}`"
        self.target_branch = branch
        self._add_version(self._current_refs())
        note_rules.add_system_note(self, self.author, text)

    @locked
    def close(self) -> None:
        self._enter("closed", "closed")

    @locked
    def reopen(self) -> None:
        self._enter("opened", "reopened")
        self.refresh()

    @locked
    def merge(self) -> str:
        self.merge_commit_sha = self.merged_result()
        self._enter("merged", "merged")
        self.project.set_branch(self.target_branch, self.merge_commit_sha)
        return self.merge_commit_sha

    @locked
    def refresh(self) -> None:
        """Catch up with the branches. A target that only moved ahead makes no new version."""
        before, refs = self.diff_refs, self._current_refs()
        if (refs["base_sha"], refs["head_sha"]) != (before["base_sha"], before["head_sha"]):
            self._add_version(refs)
        if self.head != before["head_sha"]:
            pusher = self.site.user(self.source_project.pusher or self.author)
            note_rules.add_system_note(self, pusher, f"added 1 commit\n\n* {self.head[:8]}")

    @locked
    def comment(self, user: User | str, body: str, discussion: Discussion | None = None) -> Note | None:
        """Comment, or reply in a discussion. A body of quick actions alone leaves no note."""
        discussion = discussion or note_rules.new_discussion(self, individual=True)
        return note_rules.add_note(self, self.site.user(user), body, discussion)

    @locked
    def comment_on_line(self, user: User | str, body: str, path: str, line: int) -> Note | None:
        """Start a thread on an added line."""
        place = {"position_type": "text", "old_path": path, "new_path": path, "new_line": line}
        discussion = note_rules.new_discussion(self, individual=False, position=self.diff_refs | place)
        return note_rules.add_note(self, self.site.user(user), body, discussion)

    @locked
    def edit(self, note: Note, body: str) -> None:
        """Its author edits a comment."""
        note_rules.edit_note(self, note.author, note, body)

    @locked
    def resolve(self, user: User | str, discussion: Discussion, resolved: bool = True) -> None:
        note_rules.resolve(self, self.site.user(user), discussion, resolved)

    @locked
    def award(self, user: User | str, name: str, note: Note | None = None) -> Award:
        return note_rules.add_award(self, self.site.user(user), name, note)

    def may_approve(self, user: User) -> bool:
        eligible = self.project.level(user) >= DEVELOPER
        return eligible and self.state != "merged" and user.username not in self.approvals

    @locked
    def approve(self, user: User) -> None:
        self.approvals.append(user.username)
        self.approved_at[user.username] = self.site.now()
        self.approval_log.append(("approve", self.head))
        self.withdraw_change_request(user)
        note_rules.add_system_note(self, user, "approved this merge request")
        self.fire("approved", user)

    @locked
    def unapprove(self, user: User) -> None:
        self.approvals.remove(user.username)
        self.approval_log.append(("unapprove", self.head))
        note_rules.add_system_note(self, user, "unapproved this merge request")
        self.fire("unapproved", user)

    @locked
    def request_changes(self, user: User) -> None:
        """It leaves a note and fires a hook each time, even if nothing changes."""
        if not self.reviewers:  # The Free tier has one slot.
            self.reviewers.append(user)
            self.fire("update", user, {"reviewers": {"previous": [], "current": [webhooks.user(user)]}})
        if user.username not in self.changes_requested:
            self.changes_requested.append(user.username)
        note_rules.add_system_note(self, user, "requested changes")
        self.fire("update", user)

    @locked
    def withdraw_change_request(self, user: User) -> None:
        if user.username in self.changes_requested:
            self.changes_requested.remove(user.username)
            self.fire("update", user)

    @locked
    def apply_suggestion(self, note: Note | Discussion) -> str:
        """The text that the file would have after the one-click fix. Nothing is pushed."""
        position = note.position or {}
        if not position.get("new_line") or position["new_path"].endswith(".ipynb"):
            raise ValueError("A suggestion needs a line on the new side of a plain text file.")
        if position["head_sha"] != self.head:
            raise ValueError("The note is outdated.")
        content = self.project.repository.read(self.head, position["new_path"]) or b""
        return note_text.apply_suggestion(note.body, content.decode(), position["new_line"])

    @locked
    def hook(
        self,
        /,
        action: str,
        *,
        user: User | str | None = None,
        changes: Json | None = None,
        **attributes: Any,
    ) -> Json:
        """A Merge Request Hook. An `update` with no `changes` is the last push, and carries its `oldrev`."""
        earlier = [each.refs["head_sha"] for each in self.versions if each.refs["head_sha"] != self.head]
        if action == "update" and changes is None and earlier:
            attributes.setdefault("oldrev", earlier[-1])
        actor = self.site.user(user or self.author)
        return webhooks.merge_request_event(self, actor, changes or {}, {"action": action, **attributes})

    @locked
    def note_hook(self, note: Note, action: str = "create") -> Json:
        return webhooks.note_event(self, note, action)

    @locked
    def ci_job(self) -> Job:
        self.site.jobs.append(Job(self))
        return self.site.jobs[-1]

    def _enter(self, state: str, text: str) -> None:
        self.state = state
        note_rules.add_system_note(self, self.author, text)

    def _add_version(self, refs: dict[str, str]) -> None:
        self.versions.append(Version(self.site.next_id(), self.touch(), refs))
        self.project.repository.set_ref(f"{self.ref}/head", self.head)
        note_rules.follow_push(self)
