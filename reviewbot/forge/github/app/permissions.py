"""What the App must be allowed and must hear, and what more it may be given."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from reviewbot.forge.admin import Extra
from reviewbot.forge.github.webhooks.registration import HOOK_EVENTS

_LEVELS = ("read", "write", "admin")


class Grant(NamedTuple):
    permissions: Mapping[str, str]
    events: Collection[str] = ()

    def lacking(self, wanted: "Grant") -> list[str]:
        permissions = [
            f"{name}: {level}"
            for name, level in wanted.permissions.items()
            if name not in self.permissions or _LEVELS.index(self.permissions[name]) < _LEVELS.index(level)
        ]
        return permissions + [f"the {event} event" for event in wanted.events if event not in self.events]


# Without `issues`, GitHub sends no event for a comment on a pull request.
LEAST = Grant(
    {"pull_requests": "write", "checks": "write", "contents": "read", "issues": "read", "metadata": "read"},
    (*HOOK_EVENTS, "check_run", "check_suite"),
)
EXTRAS = {
    Extra.WRITE_CONTENTS: Grant({"contents": "write"}),
    Extra.READ_LOGS: Grant({"actions": "read", "statuses": "read"}),
    Extra.MERGE_QUEUES: Grant({"merge_queues": "read"}, ("merge_group",)),
}
BUYS = {
    Extra.WRITE_CONTENTS: (
        "resolves threads once they are fixed, makes its approvals count, and lets `remember` propose a rule. "
        "Whoever holds the key could then push"
    ),
    Extra.READ_LOGS: (
        "lets a review or an answer read the end of a failed job's log, and so say why CI failed, "
        "and see a private repository's failed commit statuses"
    ),
    Extra.MERGE_QUEUES: "answers a merge queue, which otherwise waits for a required check until it times out",
}


def grant_with(extras: Collection[Extra]) -> Grant:
    permissions = dict(LEAST.permissions)
    events = list(LEAST.events)
    for extra in set(extras):
        permissions |= EXTRAS[extra].permissions
        events += EXTRAS[extra].events
    return Grant(permissions, events)


def listed(grant: Grant) -> str:
    return ", ".join(f"{name}: {level}" for name, level in grant.permissions.items())
