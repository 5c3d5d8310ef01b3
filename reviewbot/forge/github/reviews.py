"""Writes threads and replies, many of them as one review with one notification."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from reviewbot.core.errors import TransientError
from reviewbot.core.notes.markers import is_ours
from reviewbot.forge.base import NewReply, NewThread, Refused
from reviewbot.forge.github.api_models import Account, Review, user_of
from reviewbot.forge.github.pull_queries import ACTOR, actor_of, ask_pull, nodes_of
from reviewbot.forge.github.transport import Api, Json
from reviewbot.forge.http import accepted, unless_missing, unless_refused

# For a person who runs reviewbot with their own token, only this tells their reviews from its.
_MARKER = "<!-- reviewbot:review -->"
_BATCH_TEXT = "The verdict is in reviewbot's summary comment."
_ADD_THREAD = (
    "mutation($input: AddPullRequestReviewThreadInput!) "
    "{ addPullRequestReviewThread(input: $input) { thread { id } } }"
)
_ADD_REPLY = (
    "mutation($input: AddPullRequestReviewThreadReplyInput!) "
    "{ addPullRequestReviewThreadReply(input: $input) { comment { id } } }"
)
_LAST_PAGE = (
    "{ pageInfo { hasPreviousPage } "
    f"nodes {{ id fullDatabaseId body state submittedAt commit {{ oid }} author {ACTOR} }} }}"
)
_VOTES = (
    f"headRefOid live: reviews(states: [APPROVED, CHANGES_REQUESTED, PENDING], last: 100) {_LAST_PAGE} "
    f"dismissed: reviews(states: [DISMISSED], last: 100) {_LAST_PAGE}"
)
_GRAPHQL_NAMES = {"start_line": "startLine", "start_side": "startSide"}


def signed(text: str) -> str:
    return f"{text}\n\n{_MARKER}"


class Reviews:
    def __init__(self, api: Api, number: int, bot: Callable[[], int]) -> None:
        self._api = api
        self._number = number
        self._pull = f"pulls/{number}"
        self._bot = bot

    def all(self) -> list[Review]:
        """Oldest first."""
        return [Review.model_validate(each) for each in self._api.pages(f"{self._pull}/reviews")]

    def votes(self) -> list[Review]:
        """Pending reviews, and enough votes to tell which of the bot's and of this head's stand. Oldest first.

        Every push adds reviews, so the comments and the older dismissed votes are left out.
        """
        found = ask_pull(self._api, self._number, _VOTES)
        live = [_review(node) for node in nodes_of(found["live"])]
        dismissed = [_review(node) for node in nodes_of(found["dismissed"])]
        whole = not found["live"]["pageInfo"]["hasPreviousPage"]
        if whole and found["dismissed"]["pageInfo"]["hasPreviousPage"]:
            # A dismissed vote that was left out may have taken the place of one of these.
            older = (each for each in live if all(each.id < other.id for other in dismissed))
            whole = not any(
                each.commit_id == found["headRefOid"] or self.is_by_account(each) for each in older
            )
        return sorted(live + dismissed, key=lambda each: each.id) if whole else self.all()

    def is_by_account(self, review: Review) -> bool:
        return user_of(review.user).id == self._bot()

    def is_own(self, review: Review) -> bool:
        return self.is_by_account(review) and (review.body or "").rstrip().endswith(_MARKER)

    def route(self, review: Review) -> str:
        return f"{self._pull}/reviews/{review.id}"

    def create(self, text: str, **fields: object) -> Review:
        """Without an `event`, it is pending."""
        return Review.model_validate(self._api.post(f"{self._pull}/reviews", body=signed(text), **fields))

    def discard_leftovers(self, votes: list[Review] | None = None) -> bool:
        """Deletes the pending review of a job that did not finish. Whether none of anyone's is left."""
        votes = self.votes() if votes is None else votes
        pending = (each for each in votes if each.state == "PENDING" and self.is_by_account(each))
        return all(self._discard(review) for review in pending)

    def open_thread(self, thread: NewThread, head: str) -> bool:
        for form in _forms(thread):
            fields = form if "line" in form else form | {"subject_type": "file"}
            if unless_refused(
                partial(self._api.post, f"{self._pull}/comments", commit_id=head, **fields), 400, 422
            ):
                return True
        return False

    def reply(self, thread: str, body: str, review: Review | None = None) -> bool:
        """At once, or as a part of that pending review."""
        fields = {"pullRequestReviewThreadId": thread, "body": body}
        fields |= {"pullRequestReviewId": review.node_id} if review else {}
        return accepted(lambda: self._api.graphql(_ADD_REPLY, input=fields))

    def publish(
        self,
        threads: Sequence[NewThread],
        replies: Sequence[NewReply],
        head: str,
        still_wanted: Callable[[], None],
    ) -> list[NewReply]:
        """The replies that went up. The review is pending until it is whole, so a failure publishes nothing."""
        try:
            review, left = self._start(threads, head)
            opened = len(threads) - len(left) + sum(self._add_thread(review, thread) for thread in left)
            replied = [reply for reply in replies if self.reply(reply.discussion, reply.body, review)]
            still_wanted()
            if opened or replied:
                self._api.post(f"{self.route(review)}/events", event="COMMENT", body=review.body)
                return replied
        except BaseException:
            with suppress(Refused, TransientError):
                self.discard_leftovers()
            raise
        self._discard(review)
        return []

    def _start(self, threads: Sequence[NewThread], head: str) -> tuple[Review, Sequence[NewThread]]:
        """A pending review, and the threads that it does not hold yet."""
        # REST takes no comment on a whole file here.
        on_lines = [thread for thread in threads if "line" in _forms(thread)[0]]
        comments = [_forms(thread)[0] for thread in on_lines]
        if review := unless_refused(lambda: self.create(_BATCH_TEXT, commit_id=head, comments=comments), 422):
            return review, [thread for thread in threads if thread not in on_lines]
        # One bad line fails them all, GitHub does not say which, and it may have kept the review.
        self.discard_leftovers()
        return self.create(_BATCH_TEXT, commit_id=head), threads

    def _add_thread(self, review: Review, thread: NewThread) -> bool:
        for form in _forms(thread):
            fields = {_GRAPHQL_NAMES.get(name, name): value for name, value in form.items()}
            fields |= {
                "pullRequestReviewId": review.node_id,
                "subjectType": "LINE" if "line" in form else "FILE",
            }
            data = unless_refused(partial(self._api.graphql, _ADD_THREAD, input=fields), 422) or {}
            # A bad line may also get no thread and no error.
            if (data.get("addPullRequestReviewThread") or {}).get("thread"):
                return True
        return False

    def _discard(self, review: Review) -> bool:
        """GitHub adds what a person writes to their pending review, whoever started it."""
        route = self.route(review)
        if not (
            self.is_own(review)
            and all(is_ours(each["body"]) for each in self._api.pages(f"{route}/comments"))
        ):
            return False
        unless_missing(lambda: self._api.delete(route))
        return True


def _review(node: Json) -> Review:
    author = actor_of(node["author"])
    return Review(
        id=node["fullDatabaseId"],
        node_id=node["id"],
        user=Account(id=author.id, login=author.username),
        body=node["body"],
        state=node["state"],
        commit_id=(node["commit"] or {}).get("oid"),
        submitted_at=node["submittedAt"],
    )


def _forms(thread: NewThread) -> list[Json]:
    """As REST takes it, best first. A one-click fix replaces the very lines that it is put on."""
    at = thread.position
    plain: Json = {"path": at.new_path, "body": thread.body}
    if at.new_line or at.old_line:
        plain |= {"line": at.new_line or at.old_line, "side": "RIGHT" if at.new_line else "LEFT"}
    if not (fix := thread.fix):
        return [plain]
    start = {"start_line": fix.first, "start_side": "RIGHT"} if fix.first < fix.last else {}
    return [{"path": at.new_path, "body": fix.body, "line": fix.last, "side": "RIGHT", **start}, plain]
