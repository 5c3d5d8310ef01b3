import json
import re
import shlex
import signal
import threading
import time
from dataclasses import replace

import pytest

from reviewbot.insights.evaluation.cases import read_cases
from reviewbot.sandbox.messages import Reply
from reviewbot.sandbox.messages.relay import pending
from tests.support.past import Clone, code, is_confirmation, judge, judgement, suspect_of
from tests.support.world import finding, submit


@pytest.fixture
def clone(world, tmp_path):
    clone = Clone(tmp_path / "checkout")
    clone.commit("Add stock", {"stock.py": code("stock", "*")})
    clone.bugs = {name: clone.bug(name, "Add a sum") for name in ("cart", "tax", "fee")}
    world.script.answers["other"] = judge
    return clone


def backtest(world, clone, *options):
    return world.cli("backtest", clone.path, "--out", clone.path.with_name("run"), "--clean", "1", *options)


def cases_of(clone):
    return read_cases(clone.path.with_name("run") / "cases.json")


def scores_of(clone):
    return [json.loads(path.read_text()) for path in clone.path.with_name("run").glob("cases/*.json")]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def confirmations(world):
    return [call.request for call in world.api.calls if is_confirmation(call.request)]


def test_a_dry_run_needs_no_key_and_writes_nothing(world, clone, tmp_path):
    world.set(ANTHROPIC_API_KEY=None, REVIEWBOT_DATA_DIR=tmp_path / "data")
    before = files_in(tmp_path)

    ran = backtest(world, clone, "--dry-run", "--format", "json", "--bugs", "1")

    assert files_in(tmp_path) == before
    assert not world.api.calls
    assert ran.json["estimated_cost_usd"] > 0
    (tmp_path / "listed.json").write_text(json.dumps(ran.json["cases"]))
    cases = read_cases(tmp_path / "listed.json")
    assert sorted((case.head, case.fixed_by) for case in cases) == sorted(clone.bugs.values())
    assert {(case.repo, case.evidence) for case in cases} == {("acme/shop", "named")}


def test_without_a_key_it_points_to_its_own_dry_run(world, clone):
    world.set(ANTHROPIC_API_KEY=None)
    ran = backtest(world, clone)
    assert ran.status == 2
    assert "reviewbot backtest --dry-run" in ran.err


def test_it_confirms_reviews_resumes_and_writes_cases_that_eval_runs(world, clone, tmp_path, monkeypatch):
    found = finding("cart.py", 2, "total = a - b")
    world.script.answers["code_quality"] = lambda request: (
        submit(found) if "def cart" in request.text else submit()
    )
    before = files_in(clone.path)

    ran = backtest(world, clone)

    assert ran.status == 0, ran.err
    assert "Budget: $20.00. Likely cost: $" in ran.err
    assert sorted(any(each["bugs"] for each in score["comments"]) for score in scores_of(clone)) == [
        0,
        0,
        0,
        1,
    ]
    [case] = [case for case in cases_of(clone) if case.head == clone.bugs["cart"][0]]
    assert (case.fixed_by, case.language, case.lines) == (clone.bugs["cart"][1], "python", 11)
    assert (case.defects[0].kind, case.defects[0].needs) == ("correctness", "diff")
    assert files_in(clone.path) == before
    assert not world.gitlab.requests

    calls = len(world.api.calls)
    clone.bug("later")
    assert backtest(world, clone).out == ran.out
    assert len(world.api.calls) == calls

    monkeypatch.chdir(tmp_path)
    command = shlex.split(ran.out[ran.out.index("reviewbot eval") :].split("\n")[0])
    difference = world.cli(*command[1:], "--format", "json").json["difference"]
    assert (difference["before"]["caught"], difference["after"]["caught"]) == (1, 1)


def test_it_asks_no_more_than_it_needs_and_keeps_refusals(world, clone):
    refusal = Reply([("submit_judgement", {"reasoning": "It was older.", "confirmed": False})])
    first = iter([refusal])
    world.script.answers["other"] = lambda request: next(first, None) or judge(request)

    assert backtest(world, clone, "--cases-only", "--bugs", "1").status == 0
    assert len(world.api.calls) == 2

    assert backtest(world, clone, "--cases-only", "--since", "700d").status == 0
    assert len({suspect_of(request) for request in confirmations(world)}) == len(world.api.calls) == 3
    assert sorted(len(case.defects) for case in cases_of(clone)) == [0, 1, 1]


@pytest.mark.parametrize("place", [{"path": "README.md", "first_line": 1, "last_line": 1}, {"last_line": 12}])
def test_a_bug_outside_the_change_is_no_case(world, clone, place):
    world.script.answers["other"] = lambda request: judge(request, **place)
    backtest(world, clone, "--cases-only", "--clean", "0")
    assert (len(world.api.calls), cases_of(clone)) == (3, [])


def test_the_budget_holds_in_parallel_and_over_a_resume(world, clone):
    def slow_and_long(request):
        request.wait(0.5)
        return replace(judge(request), output_tokens=15_000)

    world.script.answers["other"] = slow_and_long
    world.script.answers["code_quality"] = replace(submit(), output_tokens=7_000)

    assert backtest(world, clone, "--cases-only", "--budget", "0.7").status == 3
    assert 0.3 < world.api.bill <= 0.7

    for budget in (0.7, 1, 1.3):
        ran = backtest(world, clone, "--budget", budget)
        assert ran.status == 3
        assert "--budget" in ran.out
        assert world.api.bill <= budget

    assert backtest(world, clone).status == 0
    assert (len(confirmations(world)), len(scores_of(clone))) == (3, 4)


def test_a_budget_too_small_to_start_names_one_that_is_enough(world, clone):
    notices = backtest(world, clone, "--budget", "0.3", "--format", "json").json["notices"]
    assert not world.api.calls
    assert backtest(world, clone, *re.search(r"--budget \d+", notices[0])[0].split()).status == 0


def test_the_two_years_end_where_the_search_does(world, clone):
    ran = backtest(world, clone, "--dry-run", "--until", "2020-01-01", "--format", "json")
    assert ran.json["since"].startswith("2018-01-01")


def test_a_dry_run_refuses_a_judge_at_an_unknown_provider(world, clone):
    ran = backtest(world, clone, "--dry-run", "--judge", "nosuch/model")
    assert ran.status == 2
    assert "nosuch" in ran.err


def test_a_review_that_the_budget_cut_short_is_not_a_miss(world, clone):
    def reader(request):
        if request.turn == 6 or ("submit" in request.text.rpartition("A shop.")[2] and request.turn):
            return submit()
        return Reply([("read_files", {"files": [{"path": "README.md"}]})], output_tokens=4_000)

    world.script.answers["code_quality"] = reader
    options = ("--bugs", "1", "--clean", "0")
    backtest(world, clone, *options, "--cases-only")

    assert backtest(world, clone, *options, "--budget", "0.7").status == 3
    assert len(world.api.calls) > 1
    assert world.api.bill <= 0.7
    assert scores_of(clone) == []

    assert backtest(world, clone, *options).status == 0
    assert [score["verdict"] for score in scores_of(clone)] == ["approved"]


def test_a_model_with_no_price_counts_against_the_budget(world, clone):
    ran = backtest(world, clone, "--cases-only", "--judge", "unheard-of", "--budget", "0.2")
    assert (ran.status, world.api.calls) == (3, [])
    assert "No price is set for unheard-of" in ran.out


def test_an_outage_ends_the_run_and_is_no_refusal(world, clone):
    world.api.inject(529, times=None)
    assert backtest(world, clone, "--cases-only").status == 3

    world.api.clear_faults()
    assert backtest(world, clone, "--cases-only").status == 0
    assert len(cases_of(clone)) == 4


def test_ctrl_c_keeps_what_is_done(world, clone):
    waiting = threading.Event()

    def slow_after_one(request):
        while len(world.api.calls) == 2:
            waiting.set()
            request.wait(0.05)
        return judge(request)

    world.script.answers["other"] = slow_after_one
    process = world.spawn("backtest", clone.path, "--out", clone.path.with_name("run"), "--parallel", "1")
    assert waiting.wait(60)
    assert "Another backtest is running" in backtest(world, clone).err
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=60)

    assert process.returncode == 3, err
    assert "left for the next run: it was interrupted" in err
    assert backtest(world, clone, "--cases-only").status == 0
    assert len(world.api.calls) == 4


def test_a_folder_that_is_not_this_runs_is_refused(world, clone, tmp_path):
    backtest(world, clone, "--cases-only")
    namesake = Clone(tmp_path / "namesake")
    assert "which this clone lacks" in backtest(world, namesake).err
    assert "a backtest of acme/shop" in backtest(world, Clone(tmp_path / "other", "acme/other")).err
    assert "was judged by" in backtest(world, clone, "--judge", "claude-sonnet-5-5").err
    assert "holds other files" in backtest(world, clone, "--out", clone.path).err


def test_a_folder_inside_the_clone_is_no_part_of_it(world, clone):
    assert backtest(world, clone, "--cases-only", "--out", clone.path / "run").status == 0
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "options",
    [
        ("--since", "soon"),
        ("--since", "9999-01-01"),
        ("--until", "0001-01-01", "--since", "1d"),
        ("--branch", "none"),
    ],
)
def test_a_bad_option_is_named(world, clone, options):
    ran = backtest(world, clone, "--dry-run", *options)
    assert ran.status == 2
    assert "--since" in ran.err or options[0] in ran.err


def test_the_relay_keeps_confirmations_and_cases_of_one_title_apart(world, clone, tmp_path):
    world.set(ANTHROPIC_API_KEY=None)
    relay = tmp_path / "relay"
    ended = threading.Event()

    def answer():
        while not ended.is_set():
            for path in pending(relay):
                call = {"name": "submit_findings", "input": submit().tool_calls[0][1]}
                if path.parent.parent.name == "router":
                    call = {"name": "submit_risks", "input": {"risks": []}}
                if path.parent.name == "confirm":
                    [name] = [name for name in clone.bugs if f"{name}.py" in path.read_text()]
                    call = {"name": "submit_judgement", "input": judgement(f"{name}.py")}
                answered = path.with_name(path.name.replace("request.md", "answer.json"))
                answered.write_text(json.dumps({"tool_calls": [call]}))
            time.sleep(0.02)

    threading.Thread(target=answer, daemon=True).start()
    try:
        ran = backtest(world, clone, "--relay", relay)
    finally:
        ended.set()

    assert (ran.status, world.api.calls) == (0, [])
    assert len(list(relay.glob("confirm/*.request.md"))) == 3
    for number, case in enumerate(cases_of(clone), 1):
        text = "".join(path.read_text() for path in relay.glob(f"reviews/*/{number:03}/**/*.md"))
        assert [f"{name}.py" for name in clone.bugs if f"def {name}(" in text] == [
            bug.path for bug in case.defects
        ]
        assert "Fix the sign" not in text
