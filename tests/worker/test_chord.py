import json
import signal
import threading
from collections import Counter

import pytest
from celery.app.task import Task

from reviewbot.sandbox.messages import Status
from reviewbot.store import jobs, runs
from reviewbot.store.ledger import call_rows
from tests.support.world import finding, numbered_lines, role_of, submit

MAIN = ("code_quality", "security", "performance")
BUG = finding("app.py", 7, "value_7 = 7")
THREE_PARTS = {f"{name}/app.py": numbered_lines(800, name * 100) for name in "abc"}


def test_reviewers_are_in_flight_together_on_one_prefix_at_their_own_efforts(world, unrouted):
    efforts = dict(zip(MAIN, ("high", "medium", "low"), strict=True))
    world.set(REVIEWBOT_REVIEWERS=json.dumps({role: {"effort": effort} for role, effort in efforts.items()}))
    everyone = threading.Barrier(len(MAIN), timeout=20)
    world.script.answers = dict.fromkeys(MAIN, lambda request: (everyone.wait(), submit())[1])

    ran = world.review(world.merge_request({"app.py": numbered_lines(150)}))

    warm_up, *calls = world.api.calls
    assert (ran.json["verdict"], everyone.broken) == ("approved", False)
    assert {role_of(call.request): call.request.effort for call in calls} == efforts
    assert {call.usage.cache_read_tokens for call in calls} == {warm_up.usage.cache_write_tokens}


def test_parts_run_in_waves_each_warmed_just_before_it_starts(world, unrouted):
    world.set(REVIEWBOT_THREADS=4)

    ran = world.review(world.merge_request(THREE_PARTS))

    calls = world.api.calls
    assert [call.request.is_warm_up for call in calls] == [True, False, False, False] * 3
    assert all(call.usage.cache_read_tokens > 30_000 for call in calls if not call.request.is_warm_up)
    assert (ran.json["verdict"], ran.json["cost_usd"]) == ("approved", pytest.approx(world.api.bill))
    assert "security, part 3" in world.cli("show", ran.json["id"]).out


def test_credit_that_runs_out_between_waves_loses_no_finding(world, unrouted):
    world.set(REVIEWBOT_THREADS=4, REVIEWBOT_APPROVE="true")
    mr = world.merge_request(THREE_PARTS)
    world.script.findings = [finding("a/app.py", 7, f"{'a' * 100}_7 = 7")]
    world.api.inject(Status(402), None, lambda request: len(world.api.calls) > 4)

    ran = world.review(mr)

    assert (ran.status, len(mr.threads), mr.approval_log) == (3, 1, [])
    assert "out of credit" in mr.bot_notes[-1].body


def test_no_run_is_sent_to_wait_for_a_thread(world, unrouted):
    world.set(REVIEWBOT_THREADS=2)
    db, out_at_once = world.db, []

    def answer(request):
        out_at_once.append(sum(run.state in ("sent", "running") for run in runs.of_job(db, 1)))
        return submit()

    world.script.answers = dict.fromkeys(MAIN, answer)

    assert world.review(world.merge_request({"app.py": numbered_lines(150)})).json["verdict"] == "approved"
    assert (len(out_at_once), max(out_at_once)) == (3, 2)


def test_every_message_delivered_twice_does_no_harm(world, monkeypatch):
    send, sent = Task.apply_async, set()

    def send_twice(task, *arguments, **options):
        sent.add(task.name)
        send(task, *arguments, **options)
        return send(task, *arguments, **options)

    monkeypatch.setattr(Task, "apply_async", send_twice)
    mr = world.merge_request({"app.py": numbered_lines(150)})
    world.script.findings = [BUG]
    world.script.wakes("security", "performance")

    ran = world.review(mr)

    assert sent == {f"reviewbot.{name}" for name in ("prepare", "warm", "review", "conclude")}
    asked = Counter(role_of(call.request) for call in world.api.calls if not call.request.is_warm_up)
    assert asked == dict.fromkeys((*MAIN, "router", "coordinator"), 1)
    assert (ran.json["verdict"], len(mr.threads), len(mr.bot_notes)) == ("approved_with_comments", 1, 2)
    assert ran.json["cost_usd"] == pytest.approx(world.api.bill)


def test_ctrl_c_hangs_up_on_every_call_and_posts_nothing(world, unrouted):
    world.set(REVIEWBOT_APPROVE="true")
    mr = world.merge_request({"app.py": numbered_lines(150)})
    thinking, dropped = threading.Barrier(len(MAIN) + 1, timeout=60), threading.Semaphore(0)

    def think_on(request):
        thinking.wait()
        try:
            request.wait(600)
        finally:
            dropped.release()

    world.script.answers = dict.fromkeys(MAIN, think_on)
    process = world.spawn("review", mr.url)
    try:
        thinking.wait()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=30)
    finally:
        process.kill()

    assert (process.returncode, "Traceback" in errors) == (3, False)
    assert all(dropped.acquire(timeout=10) for _ in MAIN)
    assert (len(world.api.calls), mr.bot_notes, mr.approval_log) == (4, [], [])
    assert jobs.get(world.db, 1).state == "cancelled"
    _, *calls = call_rows.calls_of(world.db, 1)
    assert [(call.outcome, call.estimated) for call in calls] == [("stopped", True)] * 3
