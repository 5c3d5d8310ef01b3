"""Reports count each act of a person once."""

from reviewbot.store import jobs
from tests.support.talk import BUG
from tests.support.world import finding


def report(world):
    return world.cli("report", "--format", "json").json


def test_break_glass_counts_once_though_a_full_review_follows(world, talking):
    talk = talking().open()
    talk.say("dev", "break glass")
    talk.say("dev", "@reviewbot full review")
    assert [job.kind for job in talk.service.jobs] == ["review", "override", "review"]
    assert report(world)["break_glass_rate"] == 1 / 2


def test_a_finding_that_got_worse_is_dismissed_and_voted_down_once(world, talking):
    talk = talking()
    critical, world.script.findings = (
        world.script.findings,
        [finding("app.py", 1, BUG, title="Divides by zero")],
    )
    talk.open()
    world.script.findings = critical
    talk.push()
    [thread] = talk.mr.threads
    assert "**Worse:**" in talk.summary
    talk.mr.resolve("dev", thread)
    talk.mr.award("dev", "thumbsdown", thread.notes[0])
    talk.mr.merge()
    talk.post(talk.mr.hook("merge"))
    totals = report(world)
    assert (totals["dismissed"], totals["thumbs_down"]) == (1, 1)
    assert [(row["dismissed"], row["thumbs_down"]) for row in totals["most_dismissed"]] == [(1, 1)]
    assert (totals["serious_at_merge"], totals["fixed_by_merge_rate"]) == (1, 0)


def test_a_fixed_finding_counts_once_its_change_is_merged(world, talking):
    talk = talking().open()
    [raised] = jobs.findings_of(world.db, talk.service.jobs[0].id)
    world.script.fixed = [raised.key]
    world.script.ruling = "fixed"
    world.script.findings = []
    talk.mr.push({"app.py": "total = 0\n"})
    talk.post(talk.mr.hook("update"))
    assert report(world)["fixed_by_merge_rate"] is None
    talk.mr.merge()
    talk.post(talk.mr.hook("merge"))
    totals = report(world)
    assert (totals["serious_at_merge"], totals["fixed_by_merge_rate"]) == (1, 1)
