"""A pull request as a `ChangeRequest`, whose protocol says what each method promises."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from urllib.parse import quote

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Approval, Discussion, Note, Role, Snapshot
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.plan import Source
from reviewbot.core.review_state import Version
from reviewbot.forge import snapshots
from reviewbot.forge.base import Forge, NewComment, NewNote, NewReply, NewThread, Objection, Refused
from reviewbot.forge.checks import Checks
from reviewbot.forge.github import access, note_ids, rule_proposals
from reviewbot.forge.github.api_models import Branch, PullRequest, Repository
from reviewbot.forge.github.checks import GitHubChecks
from reviewbot.forge.github.ci_jobs import GitHubCi
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.discussions import is_thread, read_discussions
from reviewbot.forge.github.head_history import HeadHistory
from reviewbot.forge.github.intent import GitHubIntent
from reviewbot.forge.github.reviews import Reviews
from reviewbot.forge.github.votes import CANNOT_DISMISS, Votes
from reviewbot.forge.http import accepted, unless_missing
from reviewbot.forge.signatures import Signatures

_CANNOT_RESOLVE = (
    "GitHub does not let the bot resolve or reopen threads, which takes write access to the repository's "
    "contents. So go by this summary, and resolve the threads of fixed findings by hand."
)


class GitHubPullRequest:
    pushes_resolve_threads = False
    advisory_reason = "GitHub enforces a request for changes only on a branch that requires reviews"

    def __init__(self, forge: Forge, client: GitHub, ref: ChangeRef) -> None:
        assert ref.number is not None, "a local change has no pull request"
        self.forge = forge
        self._client = client
        self._ref = ref
        self._number = ref.number
        self._api = client.repository(ref.project)
        self.ci = GitHubCi(self._api)
        self.intent = GitHubIntent(self._api, client.url, lambda: self._repository, ref.number)
        self._reviews = Reviews(self._api, ref.number, lambda: client.bot.id)
        self._votes = Votes(self._api, self._reviews, lambda: self._pull().head.sha)
        # From a snapshot, which saves a request for the repository.
        self._project_id: int | None = None
        self._signatures = Signatures(
            lambda: client.signing_key, lambda: self._project_id or self._repository.id, ref.number
        )
        # None before any try.
        self._may_resolve: bool | None = None

    @cached_property
    def _repository(self) -> Repository:
        return Repository.model_validate(self._api.get(""))

    @property
    def canonical_ref(self) -> ChangeRef:
        return self._ref._replace(project=self._repository.full_name)

    @property
    def is_public(self) -> bool:
        return not self._repository.private

    @property
    def checks(self) -> Checks:
        return GitHubChecks(self._client, self._ref.project, self._number)

    def snapshot(self) -> Snapshot:
        pull = self._pull()
        head = pull.head.sha
        branch = self._branch(pull.base.ref)
        target = branch.commit.sha if branch else pull.base.sha
        base = self._merge_base(target, head)
        if base == head and pull.state != "open":
            # The branch holds the change by now, so it is compared with the branch as it was.
            target = pull.base.sha
            base = self._merge_base(target, head)
        version = Version(base=base, head=head) if base else None
        snapshot = pull.snapshot(self._ref)
        self._project_id = snapshot.project_id
        return snapshot.model_copy(update={"version": version, "target_commit": target})

    def until_settled(self, expected_head: str | None = None) -> Iterator[Snapshot]:
        problem = "GitHub finds no commit that this pull request shares with its base branch."
        return snapshots.until_settled(self, expected_head, problem)

    def heads(self) -> list[str]:
        return self._history(self._pull()).heads()

    def pushers(self) -> set[int]:
        return self._history(self._pull()).pushers()

    def current_since(self, snapshot: Snapshot) -> datetime | None:
        pull = self._pull()
        is_latest = (pull.head.sha, pull.base.ref) == (snapshot.head, snapshot.target_branch)
        history = self._history(pull)
        since = history.current_since() if is_latest else None
        if since is None or snapshot.version is None or pull.state != "open":
            return since
        base = snapshot.version.base
        return history.base_since(since, lambda target: self._merge_base(target, pull.head.sha) == base)

    def source(self, snapshot: Snapshot) -> Source:
        return snapshots.source_of(
            snapshot,
            trusted=self._trusted_commit(snapshot.stack_base or snapshot.target_branch),
            url=f"{self._client.url}/{self._repository.full_name}.git",
            head_ref=f"refs/pull/{self._number}/head",
        )

    def role(self, user: int) -> Role:
        return access.role_of(self._api, user)

    def require_posting(self) -> None:
        access.require_posting(self._client, self._api, self._repository)
        self._signatures.require_key()

    def discussions(self) -> list[Discussion]:
        bot = self._client.bot.id
        found = read_discussions(self._api, self._number, bot)
        return self._signatures.checked(found, bot, shared_account=self._client.has_job_token)

    def was_edited(self, note: Note) -> bool:
        return note.updated_at is not None

    def thumbs_down(self, note: int) -> int:
        route = note_ids.route(note)
        return sum(1 for _ in self._api.pages(f"{route}/reactions", content="-1")) if route else 0

    def description(self) -> str:
        return self._pull().body or ""

    def replace_description(self, text: str) -> None:
        self._api.patch(f"pulls/{self._number}", body=text)

    def add_comment(self, body: str) -> None:
        self._api.post(f"issues/{self._number}/comments", body=self._signatures.signed(body))

    def replace_comment(self, discussion: Discussion, body: str) -> None:
        note = discussion.notes[0]
        route = note_ids.route(note.id)
        signed = self._signatures.signed(body)
        if note.body != body and not (route and unless_missing(lambda: self._api.patch(route, body=signed))):
            self.add_comment(body)

    def delete_note(self, note: int) -> None:
        if route := note_ids.route(note):
            with suppress(Refused):
                self._api.delete(route)

    def open_thread(self, thread: NewThread, source: Source) -> bool:
        return self._reviews.open_thread(self._signatures.signed_note(thread), source.version.head)

    def reply(self, discussion: str, body: str) -> bool:
        if is_thread(discussion):
            return self._reviews.reply(discussion, self._signatures.signed(body))
        return accepted(lambda: self.add_comment(body))

    def answer(self, discussion: Discussion, body: str) -> bool:
        return self.reply(discussion.id, body)

    def resolve(self, discussion: str, resolved: bool) -> bool:
        if not is_thread(discussion) or self._may_resolve is False:
            return False
        name = "resolveReviewThread" if resolved else "unresolveReviewThread"
        mutation = f"mutation($id: ID!) {{ {name}(input: {{threadId: $id}}) {{ thread {{ id }} }} }}"
        try:
            self._api.graphql(mutation, id=discussion)
        except Refused as refusal:
            if refusal.status == 401:
                raise
            if refusal.status == 403:
                self._may_resolve = False
            return False
        self._may_resolve = True
        return True

    def with_refusals(self, notices: Sequence[str]) -> list[str]:
        cannot_resolve = None if self._may_resolve is None else not self._may_resolve
        known = {_CANNOT_RESOLVE: cannot_resolve, CANNOT_DISMISS: self._votes.objection_is_stuck}
        kept = [text for text in notices if known.get(text) is None]
        return kept + [text for text, refused in known.items() if refused]

    def prepare_batch(self) -> bool:
        return self._reviews.discard_leftovers()

    def write_batch(self, notes: Sequence[NewNote], source: Source, still_wanted: Callable[[], None]) -> None:
        """A plain comment cannot be a part of a review, and notifies by itself."""
        threads = [self._signatures.signed_note(note) for note in notes if isinstance(note, NewThread)]
        replies = [self._signatures.signed_note(note) for note in notes if isinstance(note, NewReply)]
        if threads or replies:
            for reply in self._reviews.publish(threads, replies, source.version.head, still_wanted):
                if reply.resolved:
                    self.resolve(reply.discussion, True)
        for note in notes:
            if isinstance(note, NewComment):
                still_wanted()
                self.add_comment(note.body)

    def react(self, emoji: str, *, present: bool = True, note: int | None = None) -> bool:
        if not (subject := note_ids.route(note) if note else f"issues/{self._number}"):
            return True
        route = f"{subject}/reactions"
        try:
            if present:
                self._api.post(route, content=emoji)
            for reaction in () if present else list(self._api.pages(route, content=emoji)):
                if (reaction["user"] or {}).get("id") == self._client.bot.id:
                    self._api.delete(f"{route}/{reaction['id']}")
        except TransientError:
            return False
        except SetupError:
            pass  # As in a conversation that is locked.
        return True

    def approvals(self) -> list[Approval]:
        return self._votes.approvals()

    def approve(self, head: str) -> bool:
        return self._votes.approve(head)

    def unapprove(self) -> None:
        self._votes.unapprove()

    def request_changes(self, *, recorded: bool, may_cast: bool) -> Objection:
        if not self._votes.request_changes(may_cast=may_cast):
            return Objection.ABSENT
        # Only an administrator can read whether a protected branch requires reviews.
        pull = self._pull()
        branch = self._branch(pull.stack.base if pull.stack else pull.base.ref)
        return Objection.BLOCKING if branch and branch.protected else Objection.ADVISORY

    def withdraw_objection(self, *, recorded: bool) -> None:
        self._votes.withdraw_objection()

    def propose_rule(self, rule: str, credit: str) -> int | None:
        return rule_proposals.propose_rule(self._api, self._repository, rule, credit)

    def _pull(self) -> PullRequest:
        return PullRequest.model_validate(self._api.get(f"pulls/{self._number}"))

    def _history(self, pull: PullRequest) -> HeadHistory:
        return HeadHistory(self._api, pull, self._reviews, self._client.own_account)

    def _merge_base(self, target: str, head: str) -> str | None:
        return unless_missing(lambda: self._client.merge_base(self._ref.project, target, head))

    def _branch(self, name: str) -> Branch | None:
        return unless_missing(lambda: Branch.model_validate(self._api.get(f"branches/{quote(name)}")))

    def _trusted_commit(self, target: str) -> str:
        """An author can write to an unprotected target, so its rules do not count."""
        default = self._repository.default_branch
        branch = self._branch(target)
        if branch is None or not (branch.protected or target == default):
            branch = Branch.model_validate(self._api.get(f"branches/{quote(default)}"))
        return branch.commit.sha
