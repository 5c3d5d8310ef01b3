"""The relay's folders, what a run reports of its spending, and the audit of its threads."""

import json
import threading
from contextlib import contextmanager

import pytest

from benchmarks import audit_threads
from reviewbot.cli.evaluate.relaying import role_of
from reviewbot.core import limits
from reviewbot.sandbox.messages import Request
from reviewbot.sandbox.messages.__main__ import wait_for_requests
from reviewbot.sandbox.messages.relay import pending
from tests.insights.test_eval import BUG, case, evaluate, judged
from tests.support.world import finding, numbered_lines, submit


@contextmanager
def answering(folder, answer):
    """`answer` takes a request's path, and gives a tool's name and input, or None to let it wait."""
    done = threading.Event()

    def run():
        while not done.wait(0.05):
            for path in pending(folder):
                if call := answer(path):
                    reply = {"tool_calls": [{"name": call[0], "input": call[1]}]}
                    path.with_name(path.name.replace("request.md", "answer.json")).write_text(
                        json.dumps(reply)
                    )

    threading.Thread(target=run, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def text_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*.md"))


def listed(tmp_path, *cases):
    path = tmp_path / "cases.json"
    path.write_text(json.dumps(cases))
    return path


@pytest.mark.parametrize(
    ("tool", "brief", "role"),
    [
        ("submit_risks", "# Your role: security reviewer", "router"),
        ("submit_rulings", "# Your role: security reviewer", "coordinator"),
        ("submit_findings", "# Your role: code quality reviewer\nRead.", "lead"),
        ("submit_findings", "# Your role: general reviewer", "lead"),
        ("submit_findings", "# Your role: security reviewer\n# Your role: general reviewer", "security"),
        ("submit_findings", "# Your role: ../AGENTS.md reviewer", "agents-md"),
        ("submit_findings", "Look for typos.", "other"),
    ],
)
def test_a_role_has_a_plain_folder_name(tool, brief, role):
    assert (
        role_of(Request({"tools": [{"name": tool}], "messages": [{"role": "user", "content": brief}]}))
        == role
    )


def test_cases_of_one_title_wait_at_once_each_in_its_own_folder(world, tmp_path):
    numbers = range(1, 7)
    cases = [{**case(f"c{n}"), "title": "Same", "after": {"a.py": f"only_in_{n} = 1\n"}} for n in numbers]
    relay = tmp_path / "relay"

    def answer(path):
        if path.parent.parent.name == "router":
            return "submit_risks", {"risks": []}
        if len(list(relay.glob("reviews/lead/*/*.request.md"))) == len(cases):
            return "submit_findings", {"findings": []}
        return None

    with answering(relay, answer):
        ran = evaluate(world, listed(tmp_path, *cases), "run", "--relay", relay)

    assert (ran.status, world.api.calls) == (0, [])
    for number in numbers:
        text = text_in(relay / f"reviews/lead/{number:03}")
        assert [n for n in numbers if f"only_in_{n}" in text] == [number]
    assert wait_for_requests([relay, relay / "reviews/lead", relay / "reviews/never-ran"], 0) == "finished"


def test_pending_goes_on_until_every_run_is_over(tmp_path):
    over, running = tmp_path / "a/reviews", tmp_path / "b/reviews"
    for folder in (over, running):
        (folder / "lead/001").mkdir(parents=True)
        (folder / "lead/001/0001.request.md").touch()
    (over / "finished").touch()
    roles = [over / "lead", running / "lead"]
    assert wait_for_requests(roles, 30) == str(running / "lead/001/0001.request.md")
    (running / "finished").touch()
    assert wait_for_requests(roles, 30) == "finished"


@pytest.fixture
def reviewed(world, tmp_path):
    cases = listed(tmp_path, case("buggy", BUG), case("clean"))
    found = [
        finding("a.py", 2, "value_2 = 2", title="A warning"),
        finding("a.py", 4, "value_4 = 4", title="A nicety", severity="suggestion"),
    ]
    world.script.answers["generalist"] = lambda request: submit(*found * ("buggy" in request.text))
    world.script.answers["other"] = judged({"comment": 1, "bugs": [1]})
    return cases, evaluate(world, cases, "run").json


def test_a_run_reports_its_threads_and_the_tokens_that_the_api_counted(world, reviewed):
    _, report = reviewed
    calls = [call for call in world.api.calls if "submit_judgement" not in call.request.tools]
    billed = {
        "calls": len(calls),
        "input_tokens": sum(call.usage.input_tokens + call.usage.cache_write_tokens for call in calls),
        "cached_tokens": sum(call.usage.cache_read_tokens for call in calls),
        "output_tokens": sum(call.usage.output_tokens for call in calls),
        "cost_usd": sum(call.cost for call in calls),
    }
    means = report["mean_of_a_case"]
    assert means["all"] == pytest.approx({name: value / 2 for name, value in billed.items()})
    assert 0 < means["generalist"]["cost_usd"] < means["all"]["cost_usd"]
    assert (report["totals"]["comments"], report["totals"]["threads"]) == (2, 1)


def test_warnings_past_the_limit_count_as_comments_and_have_no_fix(world, tmp_path):
    count = limits.WARNING_THREADS + 2
    world.script.findings = [
        finding("a.py", n, f"value_{n} = {n}", title=f"Fault {n}", suggestion=f"value_{n} = 0")
        for n in range(1, count + 1)
    ]
    world.script.answers["other"] = judged()
    cases = listed(tmp_path, {**case("many"), "after": {"a.py": numbered_lines(count)}})
    totals = evaluate(world, cases, "run").json["totals"]
    assert (totals["comments"], totals["threads"], totals["one_click_fixes"]) == (count, count - 2, count - 2)


def test_a_model_that_is_turned_off_is_not_called(world, tmp_path):
    world.script.findings = [finding("a.py", 2, "value_2 = 2")]
    world.script.answers["other"] = judged({"comment": 1, "bugs": [1]})
    cases = listed(tmp_path, case("buggy", BUG))
    evaluate(world, cases, "one")
    [main] = {call.request.model for call in world.api.calls if "submit_findings" in call.request.tools}
    world.api.reset()
    assert world.cli("config", "set", f"models.{main}.enabled", "false").status == 0

    assert "other settings" in evaluate(world, cases, "one").err
    assert evaluate(world, cases, "two").json["totals"]["caught"] == 1
    assert main not in {call.request.model for call in world.api.calls}
    assert "is turned off" in evaluate(world, cases, "three", "--judge", main).err


def test_the_auditor_reads_the_code_and_never_the_labels(reviewed, tmp_path, capsys):
    cases, _ = reviewed
    relay, run = tmp_path / "audit", str(tmp_path / "run")
    turns = {
        "0001": ("read_files", {"files": [{"path": "b"}]}),
        "0002": ("submit_audit", {"comments": []}),
        "0003": ("submit_audit", {"comments": [{"comment": 1, "reason": "It was so.", "label": "older"}]}),
    }
    capsys.readouterr()
    with answering(relay, lambda path: turns[path.name[:4]]):
        audit_threads.main([run, "--cases", str(cases), "--relay", str(relay)])

    counts = json.loads(capsys.readouterr().out)["runs"][run]
    assert counts == {"threads": 1, "real": 0, "trivial": 0, "older": 1, "wrong": 0, "real_share": 0}
    text = text_in(relay)
    assert all(part in text for part in ("+value_2 = 2", "A warning", "### b, lines 1-1", "Submit again"))
    assert not any(part in text for part in (BUG["what"], "A nicety"))
