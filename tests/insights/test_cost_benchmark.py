"""The cost benchmark, on a workload of one small pull request."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.chart import chart
from benchmarks.cost import role_of
from benchmarks.cost_report import KINDS, cost
from reviewbot.sandbox.forge.origin import Repository
from reviewbot.sandbox.messages.request import Request


@pytest.fixture
def heads(tmp_path):
    repository = Repository(tmp_path / "acme/shop", borrow=None, fork_of=None)
    base = repository.commit([], {"app.py": "a = 1\n"}, "Start")
    first = repository.commit([base], {"app.py": "a = 2\n"}, "Change")
    second = repository.commit([first], {"app.py": "a = 2\nb = 3\n"}, "Add")
    pull = {"repo": "acme/shop", "base": base, "pushes": [first, second]}
    (tmp_path / "workload.json").write_text(json.dumps([pull]))
    return [first, second]


def peer_rows(heads, *costs):
    zero = dict.fromkeys((*KINDS, "refused", "lost_findings", "not_incremental", "seconds"), 0)
    return [
        zero | {"head": head, "first": head == heads[0], "tier": None, "calls": 1, "output": usd}
        for head, usd in zip(heads, costs, strict=True)
    ]


def bench(folder, earlier):
    (folder / "earlier.json").write_text(json.dumps(earlier))
    options = [
        "--workload",
        "workload.json",
        "--only",
        "reviewbot",
        "--reuse",
        "earlier.json",
        "--json",
        "new.json",
    ]
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.cost", ".", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
    )


def test_we_are_run_again_and_compared_with_the_cheapest_peer_of_an_earlier_run(tmp_path, heads):
    peers = {"PR-Agent": peer_rows(heads, 0.1, 0.3), "PR-Agent -i": peer_rows(heads, 0.1, 0.02)}
    done = bench(tmp_path, peers | {"reviewbot": peer_rows(heads, 9, 9)})
    assert done.returncode == 0, done.stderr
    kept = json.loads((tmp_path / "new.json").read_text())
    ours = kept["reviewbot"]
    assert {name: kept[name] for name in peers} == peers
    assert (
        f"PR-Agent -i is the cheapest. reviewbot costs {cost(ours) / 0.06:.3f} of it for a job, "
        f"and {cost(ours[:1]) / 0.1:.3f} for a first review."
    ) in done.stdout
    for row in ours:
        assert row["roles"]["lead"] > 0
        assert sum(row["roles"].values()) == pytest.approx(cost([row]))
    assert "PR-Agent, incremental" in chart(kept)


def test_rows_of_another_workload_are_refused(tmp_path, heads):
    done = bench(tmp_path, {"PR-Agent": peer_rows(["a" * 40, heads[1]], 0.1, 0.1)})
    assert done.returncode == 2
    assert "its rows for PR-Agent are not those of this workload" in done.stderr


@pytest.mark.parametrize(
    ("brief", "tool", "role"),
    [
        ("# Your role: code quality reviewer\nRead.", "submit_findings", "lead"),
        ("# Your role: security reviewer\nRead.", "submit_rulings", "specialists"),
        ("# Your role: router\nChoose.", "submit_risks", "router"),
        ("## Finding 1\n# Your role: router", "submit_rulings", "coordinator"),
        ("Answer this.", "submit_answer", "other"),
    ],
)
def test_a_request_is_billed_to_its_role(brief, tool, role):
    assert (
        role_of(Request({"messages": [{"role": "user", "content": brief}], "tools": [{"name": tool}]}))
        == role
    )
