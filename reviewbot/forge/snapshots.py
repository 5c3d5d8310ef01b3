"""What every forge does with its snapshots: waits for one that is settled, and turns it into a source."""

import time
from collections.abc import Iterator

from reviewbot.core.change_request import Snapshot
from reviewbot.core.errors import TransientError
from reviewbot.core.plan import Source
from reviewbot.forge.base import ChangeRequest

# Between looks at what a forge works out in the background after a push.
POLL_SECONDS = (0.1, 0.2, 0.4, 0.8, 1.5, 2, 3, 4, 4, 4, 5, 5)


def until_settled(change: ChangeRequest, expected_head: str | None, problem: str) -> Iterator[Snapshot]:
    """`problem` is what to say if there is still no merge base in the end."""
    for wait in (*POLL_SECONDS, 0):
        snapshot = change.snapshot()
        yield snapshot
        # A head that never shows up was pushed over before the forge got to it.
        if snapshot.base and (
            expected_head in (None, snapshot.head) or not wait or expected_head in change.heads()
        ):
            return
        time.sleep(wait)
    raise TransientError(problem)


def source_of(snapshot: Snapshot, *, trusted: str, url: str, head_ref: str) -> Source:
    assert snapshot.version
    return Source(
        version=snapshot.version,
        start=snapshot.target_commit or snapshot.version.base,
        target_branch=snapshot.target_branch,
        trusted=trusted,
        project_id=snapshot.project_id,
        closed=snapshot.is_closed,
        author=snapshot.author.id,
        title=snapshot.title,
        description=snapshot.description,
        url=url,
        refs=[head_ref, f"refs/heads/{snapshot.target_branch}"],
    )
