"""Which heads a pull request has had, and since when. A commit's own dates are its author's to choose."""

from collections.abc import Callable
from datetime import datetime
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple

from reviewbot.core.verdict.gate import GATE_NAME
from reviewbot.forge.github.api_models import BOT_SUFFIX, Account, PullRequest, Push
from reviewbot.forge.github.pull_queries import ask_pull, nodes_of
from reviewbot.forge.github.reviews import Reviews
from reviewbot.forge.github.transport import Api
from reviewbot.forge.http import PAGE_SIZE, unless_refused

# After any of these the change may be another one. A reopened one takes up what was pushed meanwhile.
_RESTARTS = """
forced: timelineItems(itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT], last: 100) {
  nodes { ... on HeadRefForcePushedEvent { createdAt afterCommit { oid } } } }
other: timelineItems(last: 1, itemTypes: [
  BASE_REF_CHANGED_EVENT, BASE_REF_FORCE_PUSHED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, REOPENED_EVENT
]) { nodes {
  ... on BaseRefChangedEvent { createdAt } ... on BaseRefForcePushedEvent { createdAt }
  ... on AutomaticBaseChangeSucceededEvent { createdAt } ... on ReopenedEvent { createdAt } } }
"""
# Each costs a request.
_TARGET_PUSHES_COMPARED = 20


class _Restart(NamedTuple):
    at: datetime
    is_force_push: bool
    # What a force push made the head, unless that commit is gone.
    head: str | None


class HeadHistory:
    def __init__(self, api: Api, pull: PullRequest, reviews: Reviews, bot: Account) -> None:
        self._api = api
        self._pull = pull
        self._reviews = reviews
        self._bot = bot

    def heads(self) -> list[str]:
        """Where the pushes cannot be read, every commit that is known to have been in it."""
        head = self._pull.head.sha
        if pushes := self._pushes():
            # The branch can be ahead of its pull request for a moment.
            earlier = list(dropwhile(lambda after: after != head, (push.after for push in pushes)))
        else:
            earlier = [each["sha"] for each in self._api.pages(f"pulls/{self._pull.number}/commits")]
            earlier += [each.head for each in self._restarts() if each.head]
        return list(dict.fromkeys([head, *filter(None, earlier)]))

    def pushers(self) -> set[int]:
        """An author can delete the branch and restore it, so all pushes under its name count."""
        return {push.actor.id for push in self._pushes(most=None) if push.actor}

    def current_since(self) -> datetime | None:
        """Never earlier than the truth. None if nothing shows that the head had arrived by some time."""
        restarts = self._restarts()
        restarted = max((each.at for each in restarts), default=None)
        if pushes := self._pushes():
            arrived = pushes[0].timestamp if pushes[0].after == self._pull.head.sha else None
        else:
            arrived = self._first_seen(restarts)
        return arrived and max(arrived, restarted or arrived)

    def base_since(self, start: datetime, gives_same_base: Callable[[str], bool]) -> datetime:
        """The later of `start` and the last push to the target that changed the merge base. Never too early."""
        entries = self._api.pages("activity", ref=f"refs/heads/{self._pull.base.ref}")
        later = takewhile(lambda push: push.timestamp >= start, map(Push.model_validate, entries))
        pushes = unless_refused(lambda: list(later), 403, 404)
        if not pushes:
            return start
        # While a branch only moves ahead, the merge base cannot leave and come back.
        only_ahead = all(push.activity_type != "force_push" for push in pushes)
        if only_ahead and gives_same_base(pushes[-1].before):
            return start
        for index, push in enumerate(pushes):
            if index == _TARGET_PUSHES_COMPARED or not gives_same_base(push.before):
                return push.timestamp
        return start

    def _pushes(self, most: int | None = PAGE_SIZE) -> list[Push]:
        """To its branch, newest first. None are shown of a fork that the token cannot see."""
        head = self._pull.head
        if head.repo is None:
            return []
        found = self._api.pages(f"/repos/{head.repo.full_name}/activity", ref=f"refs/heads/{head.ref}")
        entries = unless_refused(lambda: list(islice(found, most)), 403, 404)
        return [Push.model_validate(entry) for entry in entries or ()]

    def _restarts(self) -> list[_Restart]:
        """The latest of them. REST has them only among all commits, comments and reviews."""
        return [
            _Restart(
                datetime.fromisoformat(event["createdAt"]),
                kind == "forced",
                (event.get("afterCommit") or {}).get("oid"),
            )
            for kind, events in ask_pull(self._api, self._pull.number, _RESTARTS).items()
            for event in nodes_of(events)
        ]

    def _first_seen(self, restarts: list[_Restart]) -> datetime | None:
        """When the bot first acted on this head here. A head that went and came back took a force push."""
        head = self._pull.head.sha
        forced = max(
            (each for each in restarts if each.is_force_push), key=lambda each: each.at, default=None
        )
        if forced and forced.head == head:
            return forced.at
        own = (each for each in self._reviews.all() if each.user and each.user.id == self._bot.id)
        seen = [each.submitted_at for each in own if each.commit_id == head and each.submitted_at]
        seen += unless_refused(self._checks_started, 403, 404) or []
        return min((at for at in seen if not forced or at > forced.at), default=None)

    def _checks_started(self) -> list[datetime]:
        """Another pull request can have had the same commit earlier, so only the checks for this one count."""
        route = f"commits/{self._pull.head.sha}/check-runs"
        own = (self._bot.login, str(self._pull.number))
        return [
            datetime.fromisoformat(run["started_at"])
            for run in self._api.pages(route, "check_runs", check_name=GATE_NAME, filter="all")
            if run["started_at"]
            and ((run["app"] or {}).get("slug", "") + BOT_SUFFIX, run["external_id"]) == own
        ]
