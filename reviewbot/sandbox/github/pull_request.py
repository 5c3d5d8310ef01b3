"""A pull request: what people do to it, and what a test can see of it."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.branches import BranchPair, Version
from reviewbot.sandbox.forge.state import Json, locked
from reviewbot.sandbox.forge.suggestions import replace_lines
from reviewbot.sandbox.github import note_rules, note_text, webhooks
from reviewbot.sandbox.github.conversation import Conversation
from reviewbot.sandbox.github.notes import REACTIONS, Award, Discussion, Note, Review
from reviewbot.sandbox.github.site import Event, Site, User

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Project


class PullRequest(BranchPair, Conversation):
    site: Site
    project: Project
    source_project: Project

    def __init__(
        self, project: Project, source: Project, source_branch: str, target: str, title: str, author: User
    ) -> None:
        Conversation.__init__(self, project.site)
        self.project, self.source_project = project, source
        self.source_branch, self.target_branch = source_branch, target
        self.id, self.iid = self.site.next_id(), project.next_number()
        self.title, self.description, self.author = title, "", author
        # "opened", "closed" or "merged", as on the other stand-in.
        self.state = "opened"
        self.draft = False
        # The branch that its stack is merged into, if it is in one.
        self.stack_base: str | None = None
        self.merge_commit_sha: str | None = None
        self.created_at = self.updated_at = self.site.now()
        self.closed_at: datetime | None = None
        self.labels: list[str] = []
        self.reviewers: list[User] = []
        self.versions: list[Version] = []
        self.events: list[Event] = []
        self._add_version(self._current_refs())

    @property
    def url(self) -> str:
        return f"{self.project.url}/pull/{self.iid}"

    @property
    def ref(self) -> str:
        return f"refs/pull/{self.iid}"

    @property
    def commits(self) -> list[list[str]]:
        """The SHA, date and message of each, oldest first."""
        return self.project.repository.log(self.diff_refs["base_sha"], self.head)[::-1]

    @property
    def closed_issues(self) -> list[str]:
        """The references that merging would close."""
        if self.target_branch != self.project.default_branch:
            return []
        return note_text.closing_references(self.description, [message for _, _, message in self.commits])

    def touch(self) -> datetime:
        self.updated_at = self.site.now()
        return self.updated_at

    def fire(
        self,
        name: str,
        action: str,
        sender: User,
        subject: Note | Review | Discussion | None = None,
        details: Json | None = None,
    ) -> None:
        event = Event(
            name, action, self, sender, subject, details or {}, self.site.next_id(), self.site.now()
        )
        self.events.append(event)
        for callback in self.site.on_event:
            callback(event)

    @locked
    def refresh(self) -> None:
        """Catch up with the branches. A target that only moved ahead leaves `base.sha` behind."""
        before, refs = self.diff_refs, self._current_refs()
        if (refs["base_sha"], refs["head_sha"]) != (before["base_sha"], before["head_sha"]):
            self._add_version(refs)
        if self.head != (old := before["head_sha"]):
            forced = self.project.repository.merge_base(old, self.head) != old
            self._changed("synchronize", {"before": old, "after": self.head, "forced": forced})
            if self.project.dismiss_stale_approvals:
                for review in self.verdicts:
                    if review.state == "APPROVED":
                        note_rules.dismiss(self, self.author, review, "")

    @locked
    def retarget(self, branch: str) -> None:
        previous = {"ref": {"from": self.target_branch}, "sha": {"from": self.diff_refs["start_sha"]}}
        self.target_branch = branch
        self._add_version(self._current_refs())
        self._changed("edited", {"changes": {"base": previous}})

    @locked
    def set_draft(self, draft: bool) -> None:
        self.draft = draft
        self._changed("converted_to_draft" if draft else "ready_for_review")

    @locked
    def close(self) -> None:
        self.state, self.closed_at = "closed", self.site.now()
        self._changed("closed")

    @locked
    def reopen(self) -> None:
        self.state, self.closed_at = "opened", None
        self._changed("reopened")
        self.refresh()

    @locked
    def merge(self) -> str:
        self.merge_commit_sha = self.merged_result()
        self.state, self.closed_at = "merged", self.site.now()
        self.project.set_branch(self.target_branch, self.merge_commit_sha)
        self._changed("closed")
        return self.merge_commit_sha

    @locked
    def comment(self, user: User | str, body: str, discussion: Discussion | None = None) -> Note:
        """Comment, or reply in a thread. The conversation has no threads, so a reply there is a new comment."""
        if discussion is None or discussion.individual:
            return note_rules.add_comment(self, self.site.user(user), body)
        return note_rules.add_single(self, self.site.token_of(user), discussion, body)

    @locked
    def comment_on_line(self, /, user: User | str, body: str, path: str, line: int, **place: object) -> Note:
        """`place` takes `side`, `start_line` and `start_side`."""
        anchor = note_rules.place(self, self.head, {"path": path, "line": line, **place})
        return note_rules.add_single(self, self.site.token_of(user), anchor, body)

    @locked
    def edit(self, note: Note | Review, body: str, editor: User | str | None = None) -> None:
        """Anyone with write access can edit the comments of others."""
        note_rules.edit(self, self.site.user(editor or note.author), note, body)

    @locked
    def delete(self, note: Note) -> None:
        note_rules.delete_note(self, note.author, note)

    @locked
    def resolve(self, user: User | str, discussion: Discussion, resolved: bool = True) -> None:
        note_rules.resolve(self, self.site.token_of(user), discussion, resolved)

    @locked
    def award(self, user: User | str, name: str, note: Note | None = None) -> Award:
        content = next((content for content, alias in REACTIONS.items() if alias == name), name)
        return note_rules.react(self, self.site.user(user), content, note)

    @locked
    def review(self, user: User | str, event: str, body: str = "") -> Review:
        token = self.site.token_of(user)
        note_rules.check_verdict(self, token, event, says_something=bool(body))
        review = note_rules.start_review(self, token.user, self.head, body)
        note_rules.submit(self, token, review, event)
        return review

    def approve(self, user: User | str, body: str = "") -> Review:
        return self.review(user, "APPROVE", body)

    def request_changes(self, user: User | str, body: str = "Please change this.") -> Review:
        return self.review(user, "REQUEST_CHANGES", body)

    @locked
    def unapprove(self, user: User | str, by: User | str | None = None) -> None:
        """Dismiss the user's standing verdict."""
        (review,) = (review for review in self.verdicts if review.author is self.site.user(user))
        note_rules.dismiss(self, self.site.user(by or user), review, "Withdrawn.")

    @locked
    def apply_suggestion(self, note: Note | Discussion) -> str:
        """The text that the file would have after the one-click fix. Nothing is pushed."""
        thread = note.discussion if isinstance(note, Note) else note
        anchor = thread.anchor
        if anchor is None or anchor.end is None:
            raise ValueError("A suggestion needs a line on the new side.")
        start = anchor.start or anchor.end
        if "LEFT" in (start.side, anchor.end.side):
            raise ValueError("Applying suggestions on deleted lines is not supported.")
        if thread.outdated:
            raise ValueError("The note is outdated.")
        content = self.project.repository.read(self.head, anchor.file.new_path) or b""
        return replace_lines(
            content.decode(), start.number, anchor.end.number, note_text.suggestion(note.body)
        )

    @locked
    def hook(
        self, action: str, *, user: User | str | None = None, changes: Json | None = None
    ) -> webhooks.Payload:
        """An `update` with no `changes` is the last push."""
        return webhooks.on_demand(self, action, self.site.user(user or self.author), changes)

    @locked
    def note_hook(self, note: Note | Review, action: str = "create") -> webhooks.Payload:
        return webhooks.of_note(self, note, action)

    def _changed(self, action: str, details: Json | None = None) -> None:
        self.touch()
        self.fire("pull_request", action, self.author, None, details)

    def _add_version(self, refs: dict[str, str]) -> None:
        self.versions.append(Version(self.site.next_id(), self.touch(), refs))
        self.project.repository.set_ref(f"{self.ref}/head", self.head)
        for thread in self.discussions:
            note_rules.follow(self, thread)
