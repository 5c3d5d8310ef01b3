"""Two jobs that share no database review one head at once, and the milder one posts last."""

import pytest

from reviewbot.jobs.posting.publish import Posting
from tests.support.story import Story, bug


@pytest.mark.either_forge
@pytest.mark.parametrize(
    "critical",
    [bug("critical"), bug("critical", "Crashes", "in no file", path="gone.py")],
    ids=["the same finding", "one with no thread"],
)
def test_the_other_jobs_critical_stays(world, tmp_path, monkeypatch, critical):
    world.set(REVIEWBOT_APPROVE="true")
    story, run, postings = Story(world, tmp_path), Posting.run, []
    monkeypatch.setattr(Posting, "run", lambda posting: postings.append(posting))
    story.review(critical)
    story.review(bug())
    for posting in postings:
        posting._confirm_job = posting._threads._confirm_job = lambda: None
        run(posting)

    assert "critical" in [finding.severity for finding in postings[-1].state.open]
    assert not story.mr.approvals
