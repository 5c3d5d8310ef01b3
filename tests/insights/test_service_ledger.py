"""What `eval`, `audit` and `backtest` leave in the service's ledger."""

import pytest

from reviewbot.settings import load_settings
from reviewbot.store.scheduling import queue
from tests.insights import test_audit, test_backtest_command, test_eval
from tests.insights.test_eval_relay import answering
from tests.support.world import finding

pytestmark = pytest.mark.xdist_group("fleet")
cases, audit, clone = test_eval.cases, test_audit.audit, test_backtest_command.clone


def recorded(world, kind):
    return [job for job in world.cli("jobs", "--format", "json").json if job["kind"] == kind]


def assert_billed(world, kind):
    jobs = recorded(world, kind)
    assert {(job["state"], job["verdict"]) for job in jobs} == {("done", None)}
    assert sum(job["cost_usd"] for job in jobs) == pytest.approx(world.api.bill)
    assert {world.cli("show", job["id"]).status for job in jobs} == {0}


def test_an_eval_is_entered_once_and_is_no_review_and_no_part_of_a_budget(world, database_url, cases):
    world.script.findings = [finding("a.py", 2, "value_2 = 2")]
    world.script.answers["other"] = test_eval.judged({"comment": 1, "bugs": []})

    assert test_eval.evaluate(world, cases, "run").status == 0
    next((cases.parent / "run/cases").glob("buggy*")).unlink()
    assert test_eval.evaluate(world, cases, "run").status == 0

    assert_billed(world, "eval")
    report = world.cli("report", "--format", "json").json
    assert report["cost_usd"] == pytest.approx(world.api.bill, abs=1e-4)
    assert report["reviews"] == 0
    assert not queue.spending_since(world.db, 0).committed


def test_an_audit_is_one_job(world, audit):
    test_audit.fill(world, 3)
    for _ in range(2):
        assert audit("--yes", sides=("effort:control", "effort:low")).status == 0
    assert_billed(world, "audit")
    assert len(recorded(world, "audit")) == 1


def test_a_backtest_enters_its_reviews_and_its_judges_calls(world, clone):
    assert world.cli("db", "upgrade").status == 0
    for _ in range(2):
        assert test_backtest_command.backtest(world, clone, "--bugs", "1").status == 0
    assert_billed(world, "backtest")


def test_no_database_is_made_for_it(world, cases):
    assert test_eval.evaluate(world, cases, "run", "--only", "clean").status == 0
    assert not load_settings().default_database_file.exists()


def test_a_relayed_run_is_not_entered(world, cases, tmp_path):
    def answer(path):
        if path.parent.name == "judge":
            return "submit_judgement", {"comments": [{"comment": 1, "bugs": [1]}]}
        if path.parent.parent.name == "router":
            return "submit_risks", {"risks": []}
        return "submit_findings", {"findings": [finding("a.py", 2, "value_2 = 2", severity="suggestion")]}

    assert world.cli("db", "upgrade").status == 0
    with answering(tmp_path / "relay", answer):
        ran = test_eval.evaluate(world, cases, "run", "--only", "buggy", "--relay", tmp_path / "relay")
    assert ran.json["totals"]["caught"] == 1
    assert not recorded(world, "eval")
