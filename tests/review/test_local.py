import json

import pytest

from reviewbot.settings import load_settings
from tests.git.support import git
from tests.world import finding


def commit(root, files, message="Change files"):
    for name, text in files.items():
        (root / name).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "-m", message)


@pytest.fixture
def checkout(world, tmp_path, monkeypatch):
    root = tmp_path / "shop"
    git(tmp_path, "init", "-b", "main", root)
    commit(root, {"app.py": "price = 1\n", ".gitignore": "*.log\n"})
    git(root, "switch", "-c", "feature")
    commit(root, {"first.py": "first = 1\n"})
    commit(root, {"second.py": "second = 2\n"})
    (root / "app.py").write_text("price = -1\n")
    (root / "new.py").write_text("new = 3\n")
    (root / "debug.log").write_text("noise\n")
    monkeypatch.chdir(root)
    world.set(GITLAB_URL=None, GITLAB_TOKEN=None, HOME=tmp_path)
    return root


def test_uncommitted_work_is_reviewed_and_left_alone(world, checkout):
    status = git(checkout, "status", "--porcelain")
    world.script.findings = [finding("app.py", 1, "price = -1", "critical", "The price is negative")]
    ran = world.cli("review")
    assert ran.status == 1
    assert "The price is negative" in ran.out
    assert "price = -1" in ran.out
    assert git(checkout, "status", "--porcelain") == status


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ((), ["app.py", "first.py", "new.py", "second.py"]),
        (("--base", "HEAD"), ["app.py", "new.py"]),
        (("--head", "feature"), ["first.py", "second.py"]),
        (("--base", "HEAD~1", "--head", "HEAD"), ["second.py"]),
        (("--head", "main"), []),
    ],
)
def test_a_dry_run_needs_no_key_and_shows_the_chosen_work(world, checkout, options, files):
    world.set(ANTHROPIC_API_KEY=None)
    ran = world.cli("review", "--dry-run", "--format", "json", *options)
    assert (ran.status, ran.json["files"]) == (0, files)
    assert (ran.json["estimated_cost_usd"] > 0) == bool(files)
    assert not world.api.calls


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Set ANTHROPIC_API_KEY"),
        (("--base", "nowhere"), "Check --base"),
        (("--head=--all",), "Check --head"),
        (("feature",), "--head"),
        (("http://localhost/a/b/-/merge_requests/1", "--base", "main"), "for local changes"),
    ],
)
def test_bad_usage_says_what_to_do(world, checkout, options, message):
    world.set(ANTHROPIC_API_KEY=None)
    ran = world.cli("review", *options)
    assert ran.status == 2
    assert message in ran.err


def test_a_credential_in_a_commit_message_is_not_stored(world, checkout):
    token = "glpat-" + "q7Zp2Lx9Vb4Nc8Rt5Kw3"
    commit(checkout, {}, f"Use {token}\n\nIt is {token}")
    assert world.cli("review").status == 0
    rows = b"".join(path.read_bytes() for path in load_settings().data_dir.iterdir())
    assert b"It is [masked" in rows
    assert token.encode() not in rows


def test_nothing_is_loaded_or_run_from_the_checkout(world, checkout, tmp_path):
    sprung = tmp_path / "sprung"
    for module in ("celeryconfig", "sitecustomize", "anthropic", "celery", "env"):
        (checkout / f"{module}.py").write_text(f"open({str(sprung)!r}, 'a').write({module!r})\n")
    (checkout / ".env").write_text("REVIEWBOT_THREADS=0\nREVIEWBOT_MODEL=planted\n")
    (checkout / ".reviewbot.toml").write_text("model = 'planted'\n")
    (checkout / ".gitattributes").write_text("* filter=trap diff=trap\n")
    hooks = checkout / ".git/hooks"
    hooks.mkdir(exist_ok=True)
    for name in ("trap", "pre-commit", "post-index-change", "reference-transaction", "post-checkout"):
        (hooks / name).write_text(f"#!/bin/sh\necho {name} >> {sprung}\n")
        (hooks / name).chmod(0o755)
    for key in ("filter.trap.clean", "diff.trap.textconv", "diff.external", "core.fsmonitor"):
        git(checkout, "config", key, hooks / "trap")

    out, err = world.spawn("review", "--format", "json").communicate(timeout=120)

    assert not sprung.exists(), sprung.read_text()
    assert json.loads(out)["verdict"] == "approved_with_comments", err
    assert {call.request.model for call in world.api.calls} == {"claude-sonnet-5-5"}
