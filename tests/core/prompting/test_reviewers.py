from dataclasses import replace

import pytest

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.files.diff import FilePatch, Hunk, Line
from reviewbot.core.prompting.team import assign, coordinator
from reviewbot.core.reviewers import Signals, interface_names, tier_of


def edit(path, count=1, text="x = 1", kind="+"):
    hunk = Hunk("", (Line(kind, 1, 1, text),) * count)
    return FilePatch(path, path, "modified", "a", "b", "100644", "100644", hunks=(hunk,))


def move(old, new):
    return FilePatch(new, old, "renamed", "a", "a", "100644", "100644")


def assigned(tier, *files, guide=False, documented=False, sensitive=False, locked=(), **reviewers):
    signals = Signals(tier, files, guide, documented, sensitive, locked=locked)
    return assign(signals, ReviewConfig(reviewers=reviewers, small_model="small"), 0)


def team(*arguments, **facts):
    return {member.reviewer: member.effort for member in assigned(*arguments, **facts).reviewers}


@pytest.mark.parametrize(
    ("files", "tier"),
    [
        ([edit("a.py", 10)], "trivial"),
        ([edit("a.py", 6), edit("b.py", 5, kind="-")], "lite"),
        ([edit("a.py", 100)], "lite"),
        ([edit("a.py", 101)], "full"),
        ([edit(f"{n}.py") for n in range(20)], "lite"),
        ([edit(f"{n}.py") for n in range(21)], "full"),
        ([move(f"a/{n}.py", f"b/{n}.py") for n in range(50)], "trivial"),
    ],
)
def test_tiers(files, tier):
    assert (tier_of(files, sensitive=False), tier_of(files, sensitive=True)) == (tier, "full")


@pytest.mark.parametrize(
    ("files", "effort", "routed"),
    [
        ([edit("README.md"), edit("CHANGELOG.md")], "low", False),
        ([edit("tests/test_a.py"), edit("README.md")], "medium", True),
        ([edit("a.py"), edit("tests/test_a.py")], "high", True),
        ([edit("src/main.unheard-of")], "high", True),
        ([edit("settings.yaml")], "high", True),
        ([edit("docs/conf.py")], "high", True),
        ([move("a.py", "tests/a.py")], "high", True),
        ([edit("INSTALL"), edit("docs/use.txt"), edit("a.mdx", text="Plain words.")], "low", False),
        ([edit("bin/install")], "high", True),
        ([edit("scripts/bumpversion")], "high", True),
        ([edit("docs/dev-requirements.txt")], "high", True),
        ([edit("docs/requirements/base.txt")], "high", True),
        ([edit("news/CMakeLists.txt")], "high", True),
        ([edit("pages/a.mdx", text="import {run} from 'a'")], "high", True),
        ([replace(edit("INSTALL"), new_mode="100755")], "high", True),
        ([replace(edit("README.md"), new_mode="120000")], "high", True),
    ],
)
def test_only_a_push_with_no_product_code_gets_less_effort(files, effort, routed):
    assert team("trivial", *files) == {"generalist": effort}
    assert bool(assigned("trivial", *files).router) == routed


def test_size_alone_starts_no_specialist():
    chosen = assigned("full", edit("a.py", 5_000))
    assert [member.reviewer for member in chosen.reviewers] == ["code_quality"]
    assert {member.reviewer: member.effort for member in chosen.standby} == {
        "security": "high",
        "performance": "high",
    }


def test_the_floor_starts_without_the_router():
    assert team("full", edit("REVIEW.md"), sensitive=True)["security"] == "high"
    assert list(team("trivial", edit("a.py"), locked=["performance"])) == ["generalist", "performance"]
    unrouted = assigned("trivial", edit("a.py"), risk_router={"enabled": False})
    assert [member.reviewer for member in unrouted.members] == ["generalist", "security", "performance"]


def test_light_reviewers_get_the_small_model_unless_they_name_another():
    lead, docs, release = assigned(
        "lite", edit("a.md"), edit("CHANGELOG.md"), release={"model": "own"}
    ).reviewers
    assert (docs.model, docs.backup_model, release.model) == ("small", lead.model, "own")


@pytest.mark.parametrize(
    ("file", "facts", "joins"),
    [
        (edit("docs/use.md"), {}, "documentation"),
        (edit("a.py"), {"documented": True}, "documentation"),
        (edit("AGENTS.md"), {}, "agents_md"),
        (edit("Makefile"), {"guide": True}, "agents_md"),
        (move("src/a.py", "lib/a.py"), {"guide": True}, "agents_md"),
        (edit("Makefile"), {}, None),
        (edit("CHANGELOG.md"), {}, "release"),
        (edit("package.json", text='  "version": "2.0.0",'), {}, "release"),
        (edit("package.json", text='  "left-pad": "2.0.0",'), {}, None),
    ],
)
def test_gates(file, facts, joins):
    assert list(team("lite", file, **facts).items())[1:] == ([(joins, "low")] if joins else [])


def test_one_lead_stands_in_for_the_other():
    off = {"enabled": False}
    assert team("lite", edit("a.py"), code_quality=off) == {"generalist": "high"}
    assert team("trivial", edit("a.py"), generalist=off) == {"code_quality": "high"}
    assert team("full", edit("a.py"), generalist=off, code_quality=off) == {}


def test_configuration_changes_a_reviewer():
    chosen = team(
        "full", edit("a.py"), sensitive=True, security={"effort": "low"}, performance={"enabled": False}
    )
    assert chosen == {"code_quality": "high", "security": "low"}
    judge = coordinator(ReviewConfig(model="other"))
    assert (judge.model, judge.effort) == ("claude-opus-5-5", "medium")


def test_interface_names_are_those_that_a_change_rewrites():
    texts = ("def load_cart():", "def open():", 'flag("--dry-run", "SHOP_URL")')
    files = [*(edit("a.py", text=text, kind="-") for text in texts), edit("b.py", text="def brand_new():")]
    assert interface_names(files) == ["--dry-run", "SHOP_URL", "load_cart"]
