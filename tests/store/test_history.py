"""Which of a change's jobs are loaded for an event, on each kind of database."""

import pytest

from reviewbot.core.job_requests import ReviewRequest
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job
from tests.support.world import ref

pytestmark = pytest.mark.xdist_group("fleet")


def test_the_history_leaves_out_what_a_finished_review_has_settled(world, database_url):
    db = world.db
    change = ref("acme/shop", 1)
    states = ["done", "failed", "held", "done", "done", "cancelled"]
    ids = [queue.enqueue(db, change, "webhook", ReviewRequest(head="a" * 40)).id for _ in states]
    assert [job.id for job in queue.history(db, change)] == ids[::-1]

    with db.write() as session:
        for job, state in zip(ids, states, strict=True):
            session.get(Job, job).state = state
        session.get(Job, ids[0]).override_by = "mia"
    assert [job.id for job in queue.history(db, change)] == [ids[5], ids[4], ids[2], ids[0]]
