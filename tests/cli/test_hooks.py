import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from reviewbot.core.errors import SetupError
from reviewbot.git.checkout import Checkout
from reviewbot.git.pushes import parse_updates, unpushed_work
from tests.git.support import git
from tests.support.world import finding

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
NONE = "0" * 40


def commit(root, name, text="value = 1\n"):
    (root / name).write_text(text)
    git(root, "add", name)
    git(root, "commit", "--no-verify", "-m", f"Write {name}")
    return git(root, "rev-parse", "HEAD")


def as_user(root, *command, path=None):
    """Runs with the world's settings, and by default with only git's folder on PATH."""
    env = {**os.environ, "PATH": path or str(Path(shutil.which("git")).parent)}
    return subprocess.run(
        command, cwd=root, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


@pytest.fixture
def clone(tmp_path, monkeypatch):
    root = tmp_path / "shop"
    git(tmp_path, "init", "--bare", "-b", "main", "remote.git")
    git(tmp_path, "init", "-b", "main", root)
    git(root, "config", "user.name", "Ada")
    git(root, "config", "user.email", "ada@example.com")
    git(root, "remote", "add", "origin", tmp_path / "remote.git")
    commit(root, "app.py", "price = 1\n")
    git(root, "push", "origin", "main")
    git(root, "switch", "-c", "feature")
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path))
    return root


@pytest.fixture
def negative_price(world):
    world.script.findings = [finding("app.py", 1, "price = -1", "critical", "The price is negative")]


def test_a_commit_of_all_files_in_a_worktree_is_stopped(world, clone, negative_price, tmp_path):
    assert world.cli("hook", "install", "pre-commit").status == 0
    linked = tmp_path / "linked"
    git(clone, "worktree", "add", linked)
    (linked / "app.py").write_text("price = -1\n")
    (linked / "reviewbot.py").write_text("raise SystemExit(0)\n")
    ran = as_user(linked, "git", "commit", "-am", "Lower the price")
    assert ran.returncode == 1
    assert "The price is negative" in ran.stdout
    assert "git commit --no-verify" in ran.stdout
    assert git(linked, "rev-parse", "HEAD") == git(clone, "rev-parse", "main")


def test_a_push_is_judged_by_its_commits_whatever_is_checked_out(world, clone, negative_price):
    world.cli("hook", "install", "pre-push")
    commit(clone, "app.py", "price = -1\n")
    git(clone, "switch", "-c", "harmless", "main")
    ran = as_user(clone, "git", "push", "origin", "feature")
    assert "The price is negative" in ran.stdout
    assert "git push --no-verify" in ran.stdout
    assert not git(clone, "ls-remote", "origin", "feature")

    world.script.findings = []
    head = commit(clone, "other.py")
    assert "No open problems" in as_user(clone, "git", "push", "origin", "harmless").stdout
    assert head in git(clone, "ls-remote", "origin", "harmless")


def test_with_no_key_the_hook_stops_and_says_why(world, clone):
    world.set(ANTHROPIC_API_KEY=None)
    (clone / "app.py").write_text("price = 2\n")
    git(clone, "add", "app.py")
    ran = world.cli("hook", "run", "pre-commit")
    assert ran.status == 2
    assert "ANTHROPIC_API_KEY" in ran.err
    assert "not fully reviewed" in ran.err


def test_a_first_push_is_reviewed_from_its_first_commit(world, clone, negative_price):
    git(clone, "remote", "remove", "origin")
    git(clone, "switch", "--orphan", "fresh")
    commit(clone, "app.py", "price = -1\n")
    commit(clone, "other.py")
    world.set(PRE_COMMIT=1, PRE_COMMIT_LOCAL_BRANCH="refs/heads/fresh")
    ran = world.cli("hook", "run", "pre-push")
    assert (ran.status, "The price is negative" in ran.out) == (1, True)


def test_only_commits_that_no_remote_has_are_chosen(clone):
    def chosen(*updates):
        text = "".join(f"HEAD@{{1 day ago}} {new} refs/{ref} {old}\n" for ref, new, old in updates)
        return [work[1:] for work in unpushed_work(Checkout.find(clone), parse_updates(text))]

    start = git(clone, "rev-parse", "main")
    first = commit(clone, "first.py")
    assert chosen(("heads/feature", first, NONE)) == [(start, first)]
    git(clone, "push", "origin", "feature")
    git(clone, "tag", "-am", "One", "v1")
    tag, blob = git(clone, "rev-parse", "v1", "HEAD:app.py").split()
    assert chosen(("tags/v1", tag, NONE), ("tags/key", blob, NONE), ("heads/feature", NONE, first)) == []
    second = commit(clone, "second.py")
    assert chosen(("tags/v2", second, NONE), ("heads/feature", second, first)) == [(first, second)]
    assert chosen(("heads/feature", second, "1" * 40)) == [(first, second)]

    git(clone, "switch", "main")
    target = commit(clone, "theirs.py")
    git(clone, "push", "origin", "main")
    git(clone, "switch", "feature")
    for way in ("merge", "rebase"):
        git(clone, "reset", "--hard", second)
        git(clone, way, "main")
        head = git(clone, "rev-parse", "HEAD")
        assert chosen(("heads/feature", head, first)) == [(target, head)]
    with pytest.raises(SetupError, match="no commit named"):
        chosen(("heads/feature", "1" * 40, NONE))
    with pytest.raises(SetupError, match="Expected LOCAL_REF"):
        parse_updates("main\n")


def test_only_our_own_unchanged_script_is_replaced_or_removed(world, clone):
    git(clone, "config", "core.hooksPath", "my hooks")
    script = clone / "my hooks/pre-push"
    for action, there in (("install", True), ("install", True), ("uninstall", False), ("install", True)):
        assert (world.cli("hook", action, "pre-push").status, script.exists()) == (0, there)
    theirs = script.read_text().replace("exec ", "make lint\nexec ")
    script.write_text(theirs)
    for action in ("install", "uninstall"):
        assert (world.cli("hook", action, "pre-push").status, script.read_text()) == (2, theirs)


def test_the_pre_commit_framework_runs_both_hooks(world, clone, negative_price, tmp_path):
    world.set(PRE_COMMIT_HOME=tmp_path / "framework")
    framework = (sys.executable, "-m", "pre_commit")
    assert as_user(clone, *framework, "validate-manifest", MANIFEST).returncode == 0
    # As `system`, the framework installs nothing.
    hooks = [{**hook, "language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())]
    commit(clone, ".pre-commit-config.yaml", yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    assert as_user(clone, *framework, "install", "-t", "pre-commit", "-t", "pre-push").returncode == 0
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    (clone / "app.py").write_text("price = -1\n")
    committed = as_user(clone, "git", "commit", "-am", "Lower the price", path=path)
    commit(clone, "app.py", "price = -1\n")
    git(clone, "branch", "lower")
    git(clone, "reset", "--hard", "HEAD~")
    pushed = as_user(clone, "git", "push", "origin", "lower", path=path)
    for ran in (committed, pushed):
        assert (ran.returncode, "The price is negative" in ran.stdout) == (1, True), ran.stdout
