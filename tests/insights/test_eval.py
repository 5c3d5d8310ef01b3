import json
import subprocess
import threading
from pathlib import Path

import pytest

from reviewbot.insights.evaluation.cases import read_cases
from reviewbot.sandbox.messages import Reply
from reviewbot.sandbox.messages.relay import pending
from tests.support.world import ROOT, finding, numbered_lines, submit

BUG = {"path": "a.py", "first_line": 2, "last_line": 2, "what": "A label that no reviewer may see."}


def case(name, *defects):
    return {
        "id": name,
        "title": f"Title {name}",
        "defects": defects,
        "before": {"b": "b\n"},
        "after": {"a.py": numbered_lines(5)},
    }


def judged(*comments):
    return Reply([("submit_judgement", {"comments": list(comments)})])


@pytest.fixture
def cases(tmp_path):
    path = tmp_path / "cases.json"
    path.write_text("\ufeff" + json.dumps([case("buggy", BUG), case("clean")]))
    return path


def evaluate(world, cases, out, *options):
    return world.cli("eval", cases, "--out", cases.parent / out, "--format", "json", *options)


def test_it_counts_what_the_judge_matched_resumes_and_compares(world, cases):
    found = [
        finding("a.py", 2, "value_2 = 2", suggestion="value_2 = 3"),
        finding("a.py", 4, "value_4 = 4", title="Again"),
    ]
    world.script.answers["generalist"] = lambda request: (
        submit(*found) if "buggy" in request.text else submit()
    )
    world.script.answers["other"] = judged({"comment": 1, "bugs": [1]}, {"comment": 2, "bugs": [1, 9]})

    totals = evaluate(world, cases, "one").json["totals"]

    wanted = {
        "caught_as_serious": 1,
        "duplicates": 1,
        "comments_on_clean": 0,
        "one_click_fixes": 1,
        "broken_fixes": 0,
    }
    assert {name: totals[name] for name in wanted} == wanted
    assert totals["cost_usd"] + totals["judge_cost_usd"] == pytest.approx(world.api.bill, abs=1e-3)
    assert all(
        "submit_judgement" in call.request.tools
        for call in world.api.calls
        if BUG["what"] in call.request.text
    )
    assert not world.gitlab.requests

    calls = len(world.api.calls)
    assert evaluate(world, cases, "one").json["totals"] == totals
    assert len(world.api.calls) == calls

    strict = cases.with_name("strict.toml")
    strict.write_text('min_severity = "critical"')
    assert "other settings" in evaluate(world, cases, "one", "--settings", strict).err
    compared = evaluate(world, cases, "two", "--settings", strict, "--compare", cases.parent / "one").json
    [changed] = compared["difference"]["cases"]
    assert (changed["case"], changed["before"]["caught"], changed["after"]["caught"]) == (
        "buggy",
        "warning",
        None,
    )


def test_a_failed_judgement_does_not_cost_the_review_again(world, cases):
    world.script.findings = [finding("a.py", 2, "value_2 = 2")]
    world.script.answers["other"] = Reply(text="No idea.")
    assert evaluate(world, cases, "run", "--only", "buggy").status == 3

    world.api.reset()
    world.script.answers["other"] = judged({"comment": 1, "bugs": []})
    assert evaluate(world, cases, "run", "--only", "buggy").json["totals"]["caught"] == 0
    assert len(world.api.calls) == 1


def test_an_outage_is_not_scored_as_a_miss(world, cases):
    world.api.inject(529, times=None)
    assert evaluate(world, cases, "run").json["cases"] == []

    world.api.clear_faults()
    assert len(evaluate(world, cases, "run").json["cases"]) == 2


def test_the_relay_needs_no_key_and_reviews_a_clone(world, tmp_path):
    clone, relay = tmp_path / "acme/shop", tmp_path / "relay"
    mr = world.merge_request({"a.py": "x = 1\n"})
    subprocess.run(["git", "clone", "-q", "--mirror", world.project.git_dir, clone], check=True)
    listed = {
        "id": "one",
        "title": "One",
        "defects": [],
        "repo": "acme/shop",
        "base": "main",
        "head": mr.head,
    }
    (tmp_path / "cases.json").write_text(json.dumps([listed]))
    world.set(ANTHROPIC_API_KEY=None)
    done = threading.Event()

    def answer():
        while not done.wait(0.05):
            for path in pending(relay):
                kind = "risks" if path.parent.parent.name == "router" else "findings"
                reply = {"tool_calls": [{"name": f"submit_{kind}", "input": {kind: []}}]}
                Path(str(path).replace("request.md", "answer.json")).write_text(json.dumps(reply))

    threading.Thread(target=answer, daemon=True).start()
    ran = evaluate(world, tmp_path / "cases.json", "run", "--relay", relay, "--repositories", tmp_path)
    done.set()

    assert ran.json["cases"][0]["verdict"] == "approved"
    assert not world.api.calls


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[{", "Invalid JSON"),
        (json.dumps([case("a"), {"id": "b", "title": "B", "defects": []}]), "case 2: give `repo`"),
        (json.dumps([case("a"), case("a")]), "two cases"),
        (json.dumps([case("../a")]), "case 1 id"),
        (
            json.dumps([{**case("a"), "after": {}, "repo": "no/where", "base": "a", "head": "b"}]),
            "needs a clone",
        ),
    ],
)
def test_bad_cases_are_refused_before_any_call(world, cases, content, said):
    cases.write_text(content)
    ran = evaluate(world, cases, "run")
    assert ran.status == 2 and said in ran.err and not world.api.calls


@pytest.mark.parametrize(("name", "count"), [("regressions", 20), ("planted", 14), ("large", 3)])
def test_our_own_lists_are_valid(name, count):
    assert len(read_cases(ROOT / f"benchmarks/{name}.json")) == count


def test_an_unmet_requirement_is_scored_and_compares_with_a_run_without_issues(world, cases):
    evaluate(world, cases, "one", "--only", "clean")
    wished = case("wished") | {"issue": {"title": "A wish"}, "unmet": ["First label", "Second label"]}
    cases.write_text(json.dumps([case("clean"), wished]))
    unmet = [{"issue": 1, "missing": "No rounding"}, {"issue": 1, "missing": "No tax"}]
    world.script.answers["generalist"] = Reply([("submit_findings", {"findings": [], "unmet": unmet})])
    world.script.answers["other"] = judged({"comment": 1, "bugs": [2, 9]})

    totals = evaluate(world, cases, "two").json["totals"]

    assert [totals[f"unmet_{name}"] for name in ("requirements", "caught", "unlabelled")] == [2, 1, 1]
    assert sum("First label" in call.request.text for call in world.api.calls) == 1
    compared = world.cli("eval", cases, "--out", cases.parent / "two", "--compare", cases.parent / "one")
    assert compared.status == 0 and "unmet caught" in compared.out
