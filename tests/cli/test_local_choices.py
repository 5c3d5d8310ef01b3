"""What is staged, the filter by path, and choices that are refused."""

import shutil

import pytest

from tests.cli.test_local import checkout, commit  # noqa: F401
from tests.git.support import git
from tests.git.test_local import contents, write


@pytest.fixture
def root(checkout):  # noqa: F811
    return checkout


def planned(world, *options):
    return world.cli("review", "--dry-run", "--format", "json", *options).json["files"]


def test_staged_is_the_index_that_git_names_and_nothing_changes(world, root, tmp_path):
    git(root, "add", "new.py")
    shutil.copy(root / ".git/index", root / ".git/other")
    git(root, "add", "app.py")
    (root / "new.py").unlink()
    before = contents(root)
    assert planned(world, "--staged") == ["app.py", "new.py"]
    world.set(GIT_INDEX_FILE=".git/other")
    assert planned(world, "--staged") == ["new.py"]
    assert contents(root) == before


def test_staged_before_the_first_commit(world, root, tmp_path, monkeypatch):
    git(tmp_path, "init", "fresh")
    write(tmp_path / "fresh", {"a.py": "a = 1\n"})
    git(tmp_path / "fresh", "add", "a.py")
    monkeypatch.chdir(tmp_path / "fresh")
    assert world.cli("review", "--staged", "--format", "json").json["verdict"] == "approved"
    assert world.api.calls


def test_a_filter_starts_at_the_current_folder_and_approves_only_a_part(world, root, monkeypatch):
    write(root, {"[web]/deep/a.py": "a = 1\n", "[web]/b.js": "b = 1\n"})
    commit(root, {})
    monkeypatch.chdir(root / "[web]")
    assert planned(world, "--path", "*.py") == ["[web]/deep/a.py"]
    assert planned(world, "--path", "deep/", "--path", "../app.py") == ["app.py", "[web]/deep/a.py"]
    ran = world.cli("review", "--path", ".", "--format", "json")
    assert ran.json["verdict"] == "approved_with_comments"
    assert {item["reason"] for item in ran.json["not_reviewed"]} == {"left out by --path"}
    assert "in the chosen paths" in world.cli("review", "--path", ".").out


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["feature..main"], "already in feature"),
        (["--base", "feature", "--head", "main"], "already in feature"),
        ([""], "is empty"),
        (["--base", ""], "is empty"),
    ],
)
def test_what_names_no_work_is_refused(world, root, options, complaint):
    git(root, "branch", "-f", "main", git(root, "merge-base", "main", "feature"))
    ran = world.cli("review", *options)
    assert (ran.status, complaint in ran.err) == (2, True)


def test_an_error_passes_on_no_escape_code(world, root):
    (root / ".reviewbot.toml").write_text("\x1b[2Jexclude\n")
    ran = world.cli("config", "check")
    assert (ran.status, "\x1b" in ran.err) == (2, False)
