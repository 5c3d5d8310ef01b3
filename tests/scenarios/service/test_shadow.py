import threading

import pytest

from tests.support.service import wait_until
from tests.support.world import finding, numbered_lines, submit

CANDIDATE = "claude-sonnet-5-6"
SMALL = {"app.py": numbered_lines(8)}


@pytest.fixture(autouse=True)
def shadow(world):
    ran = world.cli("experiment", "start", "next", "--shadow", f"model={CANDIDATE}", "--project", "acme")
    assert ran.status == 0, ran.err


def bug(line, title):
    return finding("app.py", line, f"value_{line} = {line}", title=title)


def test_a_shadow_reviews_the_same_scope_posts_nothing_and_is_compared(world, start):
    service, mr, seen = start(), world.merge_request(SMALL), []
    answers = [
        submit(bug(1, "Shared"), bug(3, "Live alone")),
        submit(bug(1, "Shared"), {**bug(8, "Candidate alone"), "severity": "critical"}),
        submit(),
        submit(),
    ]

    def answer(request):
        seen.append(request)
        return answers[len(seen) - 1]

    world.script.answers["generalist"] = answer
    service.tell(mr)
    service.settle()
    mr.push({"more.py": numbered_lines(2, "more")})
    service.tell(mr)
    service.settle()

    assert [(job.kind, job.state) for job in service.jobs] == [("review", "done"), ("shadow", "done")] * 2
    assert [request.model == CANDIDATE for request in seen] == [False, True] * 2
    assert seen[0].text == seen[1].text != seen[2].text == seen[3].text
    posted = " ".join(note.body for note in mr.notes)
    assert "Live alone" in posted
    assert "Candidate alone" not in posted
    report = world.cli("experiment", "report", "next", "--format", "json").json["shadow"]
    assert (report["jobs"], report["same_verdict"], report["shared_findings"]) == (2, 0.5, 1)
    lone = [(each["side"], each["title"]) for each in report["lone_findings"]]
    assert lone == [("live", "Live alone"), ("candidate", "Candidate alone")]
    assert 2 * (report["live_cost_usd"] + report["candidate_cost_usd"]) == pytest.approx(world.api.bill)
    assert "50% got the same verdict" in world.cli("experiment", "report").out


@pytest.mark.parametrize(("threads", "fate"), [(64, "running"), (2, "cancelled")])
def test_a_stuck_shadow_does_not_hold_up_a_live_review(world, start, threads, fate):
    stuck = threading.Event()

    def answer(request):
        if request.model == CANDIDATE and not stuck.is_set():
            stuck.set()
            request.wait(60)
        return submit()

    world.script.answers["generalist"] = answer
    service, mr = start(REVIEWBOT_THREADS=threads), world.merge_request(SMALL)
    service.tell(mr)
    wait_until(stuck.is_set)
    mr.push({"more.py": numbered_lines(2, "more")})
    service.tell(mr)

    wait_until(lambda: [job.state for job in service.jobs if job.kind == "review"] == ["done", "done"])
    assert service.jobs[1].state == fate


def test_a_waiting_shadow_is_dropped_when_its_experiment_stops(world, start):
    reviewing, stopped = threading.Event(), threading.Event()

    def answer(_):
        reviewing.set()
        stopped.wait(30)
        return submit()

    world.script.answers["generalist"] = answer
    service = start()
    service.tell(world.merge_request(SMALL))
    wait_until(reviewing.is_set)
    world.cli("experiment", "stop", "next")
    stopped.set()
    service.settle()

    assert [job.state for job in service.jobs] == ["done", "cancelled"]
    assert CANDIDATE not in {call.request.model for call in world.api.calls}
