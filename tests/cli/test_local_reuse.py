"""A local review builds on the last one of the same work."""

import json
import shutil

import pytest

from reviewbot.sandbox.messages import Reply
from reviewbot.settings import load_settings
from tests.cli.test_local import checkout, commit  # noqa: F401
from tests.cli.test_local_choices import planned, root  # noqa: F401
from tests.git.support import git
from tests.support.world import finding

ALL = ["app.py", "first.py", "second.py"]
pytestmark = pytest.mark.usefixtures("root")


def review(world, *options):
    return world.cli("review", "--format", "json", *options).json


def test_a_finding_is_kept_for_free_followed_and_closed(world, tmp_path):
    app = tmp_path / "shop/app.py"
    world.script.findings = [finding("app.py", 1, "price = -1", "critical")]
    key = review(world)["findings"][0]["key"]
    world.script.findings = []
    calls = len(world.api.calls)
    again = review(world)
    assert (again["verdict"], len(world.api.calls)) == ("significant_concerns", calls)
    assert "Reused the review of job 1" in again["notices"][-1]

    app.write_text("import os\nprice = -1\n")
    assert planned(world) == ["app.py"]
    assert [(item["key"], item["line"]) for item in review(world)["findings"]] == [(key, 2)]

    app.write_text("import os\nprice = 2\n")
    world.script.fixed = [key]
    world.script.ruling = "fixed"
    assert review(world)["findings"] == []


@pytest.mark.xdist_group("fleet")
def test_each_database_finds_the_last_review(world, database_url):
    review(world)
    assert planned(world) == []


def test_nothing_else_inherits_a_review(world, tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    review(world)
    assert planned(world) == []
    assert planned(world, "--full") == planned(world, "--depth", "thorough") == ALL
    assert planned(world, "--path", "app.py") == planned(world, "--base", "HEAD") == ["app.py"]
    git(shop, "switch", "-c", "other")
    assert planned(world) == ALL
    git(shop, "switch", "feature")
    (shop / "AGENTS.md").write_text("Prices are in cents.\n")
    assert planned(world, "--try-rules") == ALL
    monkeypatch.chdir(shutil.copytree(shop, tmp_path / "elsewhere/shop"))
    assert planned(world) == ALL

    monkeypatch.chdir(shop)
    (shop / "app.py").write_text("price = -2\n")
    shutil.rmtree(load_settings().cache_dir / "snapshots")
    assert planned(world) == ALL


def test_what_a_failed_reviewer_left_is_read_again(world):
    world.script.answers = dict.fromkeys(("generalist", "code_quality"), Reply(text="No idea."))
    assert review(world)["verdict"] == "no_verdict"
    assert planned(world) == ALL


def test_staged_work_is_free_once_committed(world, tmp_path):
    shop = tmp_path / "shop"
    git(shop, "add", "app.py")
    review(world, "--staged")
    git(shop, "commit", "-m", "Lower the price")
    assert planned(world, f"HEAD~1..{git(shop, 'rev-parse', 'HEAD')}") == []
    assert planned(world, "main..HEAD") == ALL


def test_a_dismissal_covers_one_finding_in_the_reviews_that_build_on_it(world, tmp_path):
    world.script.findings = [
        finding("app.py", 1, "price = -1", "critical"),
        finding("first.py", 1, (tmp_path / "shop/first.py").read_text().strip(), "warning"),
    ]
    wrong, other = (item["key"] for item in review(world)["findings"])
    printed = world.cli("review").out
    assert wrong in printed and "reviewbot dismiss 2 KEY" in printed
    assert "Job 2 has reviewed" in world.cli("dismiss", "1", wrong).err
    assert world.cli("dismiss", "2", wrong, "0000").status == 2
    assert world.cli("dismiss", "2", wrong).status == 0

    (tmp_path / "shop/app.py").write_text("import os\nprice = -1\n")
    for options in ((), ("--full",)):
        assert [item["key"] for item in review(world, *options)["findings"]] == [other]
    ran = world.cli("review")
    assert (ran.status, "Dismissed: " in ran.out) == (0, True)
    rows = world.cli("show", "1", "--format", "json").json["findings"]
    assert {row["key"]: row["status"] for row in rows if row["status"] != "dropped"} == {
        wrong: "dismissed",
        other: "open",
    }


def test_a_file_with_a_new_lint_result_is_read_again_once(world, tmp_path):
    report = tmp_path / "lint.json"
    place = {"path": "app.py", "lines": {"begin": 1}}
    report.write_text(json.dumps([{"description": "Negative", "check_name": "N1", "location": place}]))
    review(world)
    assert planned(world, "--lint", str(report)) == ["app.py"]
    review(world, "--lint", str(report))
    assert planned(world, "--lint", str(report)) == []
