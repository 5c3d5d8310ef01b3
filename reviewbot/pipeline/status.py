"""Shows on a merge request that a review is under way, held up, or has failed."""

from typing import TYPE_CHECKING

from reviewbot.core import notes
from reviewbot.core.state import Holdup, State
from reviewbot.core.threads import read_board
from reviewbot.pipeline.publish import write_summary
from reviewbot.pipeline.services import Services
from reviewbot.store import queue

if TYPE_CHECKING:
    from reviewbot.gitlab.merge_request import MergeRequestApi

UNDER_WAY = "eyes"


def show_status(services: Services, project: str, iid: int) -> None:
    history = queue.history(services.db, project, iid)
    if not history or services.policy(project).mode in ("off", "silent"):
        return
    api, latest = services.merge_request(project, iid), history[0]
    running = any(job.state == "running" for job in history)
    api.react(UNDER_WAY, present=running)
    # A running job is the only one that may write the summary.
    if running:
        return
    if latest.state in ("held", "failed"):
        announce(api, Holdup(failed=latest.state == "failed", reason=latest.detail))
    elif latest.state == "cancelled":
        reason = f"It was cancelled: {latest.detail.rstrip('.')}."
        announce(api, Holdup(failed=True, reason=reason), only_if_waiting=True)


def announce(api: "MergeRequestApi", holdup: Holdup, *, only_if_waiting: bool = False) -> None:
    """In the summary, so that there is never a second note to keep true."""
    board = read_board(api.discussions(), api.gitlab.bot.id)
    state = board.state or State()
    if state.holdup or not only_if_waiting:
        state.holdup = holdup
        write_summary(api, board, notes.summary_note(state, board.links))
