"""Brings the summary and the verdict up to date with what people did. It calls no model."""

from reviewbot.core.errors import Overtaken, TransientError
from reviewbot.core.threads import read_board, recall
from reviewbot.pipeline.glass import find_override
from reviewbot.pipeline.publish import Posting
from reviewbot.pipeline.services import Services
from reviewbot.store import feedback, jobs, queue
from reviewbot.store.schema import WAITING


def refresh(services: Services, project: str, iid: int) -> None:
    """For the inbox only: a job waits to post while an event is in hand, and this waits for a job that posts."""
    db, api = services.db, services.merge_request(project, iid)
    history = queue.history(db, project, iid)
    if services.policy(project).mode in ("off", "silent"):
        return
    if any(job.state == "running" and job.stage == "post" for job in history):
        raise TransientError("A job is posting its review.")
    board, request = read_board(api.discussions(), api.gitlab.bot.id), api.get()
    state, override = recall(board, request.sha), find_override(api, board, request, explain=True)
    # Otherwise the verdict is of an older head, and the next review will heed the threads.
    state.override = None
    current = state.describes(request.sha, request.target_branch) and not state.holdup
    if request.state != "opened" or request.version is None or not (override or current):
        return
    state.holdup = None
    posting = Posting(
        api, api.source(request), state, services.policy(project).mode == "approve", lambda: None
    )
    try:
        posting.run()
    except Overtaken:
        return
    feedback.record(db, project, iid, posting.state)
    if override:
        for job in history:
            if job.state in WAITING:
                jobs.end(db, job.id, "cancelled", "someone broke glass", by=override.by)
        feedback.record_override(db, project, iid, posting.state)
