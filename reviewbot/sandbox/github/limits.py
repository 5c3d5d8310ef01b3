"""Primary and secondary rate limits. As on Enterprise Server, none applies until it is set."""

import time
from collections import Counter, defaultdict

from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.github.site import User, refusal

HOUR, MINUTE = 3600, 60


def primary_refusal(status: int, reset: int, *, graphql: bool, limit: int = 5000) -> Reply:
    headers = quota_headers(limit, limit, reset, graphql=graphql)
    if graphql:
        return reply(
            {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}, 200, headers
        )
    return reply(refusal(status, "API rate limit exceeded for this account.").body, status, headers)


def secondary_refusal(status: int, retry_after: int | None = None) -> Reply:
    message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
    return reply(
        refusal(status, message).body,
        status,
        {} if retry_after is None else {"Retry-After": str(retry_after)},
    )


def quota_headers(limit: int, used: int, reset: int, *, graphql: bool) -> dict[str, str]:
    values = {"limit": limit, "remaining": limit - used, "used": used, "reset": reset}
    resource = {"x-ratelimit-resource": "graphql" if graphql else "core"}
    return {f"x-ratelimit-{name}": str(value) for name, value in values.items()} | resource


class Limits:
    def __init__(self) -> None:
        # On github.com they are 5,000 and 80.
        self.requests_per_hour: int | None = None
        self.creations_per_minute: int | None = None
        # By user, and by whether it was GraphQL, which has its own quota.
        self.used: Counter[tuple[User, bool]] = Counter()
        self._reset = int(time.time()) + HOUR
        self._creations: defaultdict[User, list[float]] = defaultdict(list)

    def refuse(self, user: User, *, graphql: bool, creates: bool) -> Reply | None:
        now = time.time()
        if now >= self._reset:
            self.used.clear()
            self._reset = int(now) + HOUR
        if self.requests_per_hour is not None and self.used[user, graphql] >= self.requests_per_hour:
            return primary_refusal(403, self._reset, graphql=graphql, limit=self.requests_per_hour)
        if creates and self.creations_per_minute is not None:
            if sum(when > now - MINUTE for when in self._creations[user]) >= self.creations_per_minute:
                return secondary_refusal(403, MINUTE)
            self._creations[user].append(now)
        return None

    def count(self, user: User, answer: Reply, *, graphql: bool) -> None:
        self.used[user, graphql] += answer.status != 304
        if self.requests_per_hour is not None:
            answer.headers |= quota_headers(
                self.requests_per_hour, self.used[user, graphql], self._reset, graphql=graphql
            )
