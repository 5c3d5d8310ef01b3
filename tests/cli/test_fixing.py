import os
import pty
from codecs import BOM_UTF8

import pytest

from reviewbot.core.findings.edits import Edit, NotApplied
from reviewbot.git import work_tree
from reviewbot.git.checkout import Checkout
from tests.cli.test_local import checkout  # noqa: F401
from tests.git.support import git
from tests.support.world import finding


@pytest.fixture
def app(world, checkout):  # noqa: F811
    (checkout / "app.py").write_text("price = -1\ntax = 2\n\ntotal = 0\n")
    world.script.findings = [
        finding(
            "app.py", 2, "price = -1\ntax = 2", "critical", "Negative \x1b]0;x\a", suggestion="price = 1"
        ),
        finding("app.py", 4, "total = 0", "warning", "Always zero", suggestion="total = price\nlog(total)"),
    ]
    return checkout / "app.py"


def test_a_review_and_then_its_fixes_keep_the_files_form_and_the_index(world, app):
    app.write_bytes(BOM_UTF8 + b"price = -1\r\ntax = 2\r\n\r\ntotal = 0")
    app.chmod(0o751)
    index = git(app.parent, "ls-files", "--stage")
    review = world.cli("review", "--format", "json").json
    shown = world.cli("show", review["id"], "--format", "json").json
    for found in (review["findings"], shown["findings"]):
        assert sorted(
            (each["line"], each["last_line"], each["replaces"], each["suggestion"]) for each in found
        ) == [
            (1, 2, "price = -1\ntax = 2", "price = 1"),
            (4, 4, "total = 0", "total = price\nlog(total)"),
        ]

    ran = world.cli("review", "--fix", "--yes", "--format", "json")

    assert app.read_bytes() == BOM_UTF8 + b"price = 1\r\n\r\ntotal = price\r\nlog(total)"
    assert (app.stat().st_mode & 0o777, git(app.parent, "ls-files", "--stage")) == (0o751, index)
    assert (ran.status, len(ran.json["findings"])) == (1, 2)
    assert "@@ -3,1 +3,2 @@\n-total = 0\n+total = price\n" in ran.err
    assert "\x1b" not in ran.err


def test_a_fix_that_adds_lines_is_not_applied_twice(world, app):
    git(app.parent, "add", "app.py")
    world.script.findings = [finding("app.py", 4, "total = 0", suggestion="total = 0\ntotal += tax")]
    for _ in range(2):
        world.cli("review", "--staged", "--fix", "--yes")
        assert app.read_text().count("total += tax") == 1


def test_what_stands_for_hidden_text_is_never_written(world, app):
    app.write_text(text := 'a = 1\nb = 2\nc = 3\npassword = "x8Kq2mZ7pLw94Rt"\n')
    world.script.findings = [
        finding("app.py", 1, "a = 1", title="Wrong key", suggestion='a = "[masked credential]"'),
        finding("app.py", 2, "b = 2", title="Odd space", suggestion='b = "⟦U+200B⟧"'),
        finding("app.py", 3, "c = 3", title="Dull colour", suggestion='c = "\x1b[2J"'),
        finding("app.py", 4, 'password = "[masked credential]"', title="Leak", suggestion="password = ask()"),
    ]
    ran = world.cli("review", "--fix", "--yes", "--format", "json")
    assert [(each["last_line"], each["replaces"]) for each in ran.json["findings"]] == [(None, None)] * 4
    assert app.read_text() == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Add --yes"),
        (("--yes", "--dry-run"), "Leave out one"),
    ],
)
def test_a_refusal_comes_before_the_review(world, app, options, message):
    ran = world.cli("review", "--fix", *options)
    assert (ran.status, message in ran.err, world.api.calls) == (2, True, [])


def test_an_address_is_refused(world):
    ran = world.review(world.merge_request({"a.py": "a = 1\n"}), "--fix", "--yes")
    assert (ran.status, "--fix is for local work" in ran.err, world.api.calls) == (2, True, [])


def test_a_terminal_is_asked_and_lines_are_checked_again_after_the_answer(world, app):
    ours, theirs = pty.openpty()
    process = world.spawn("review", "--fix", stdin=theirs, stdout=theirs, stderr=theirs, cwd=app.parent)
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as terminal:

        def read_until(text):
            seen = b""
            while text not in seen:
                seen += terminal.read(4096)
            return seen

        assert b"\x1b]0;" not in read_until(b"Apply it?")
        terminal.write(b"n\n")
        read_until(b"Apply it?")
        app.write_text(edited := app.read_text().replace("total = 0", "total = 5"))
        terminal.write(b"y\n")
        assert b"Skipped app.py:4" in read_until(b"Applied 0 of 2")
        assert (process.wait(30), app.read_text()) == (1, edited)


@pytest.mark.parametrize("path", ["../outside/a", "{outside}/a", "folder/a", "link", ".git/a", "gone"])
def test_only_the_work_trees_own_files_are_written(app, tmp_path, path):
    root = app.parent
    (outside := tmp_path / "outside").mkdir()
    files = [outside / "a", root / ".git/a"]
    for file in files:
        file.write_text("old\n")
    (root / "folder").symlink_to(outside)
    (root / "link").symlink_to(outside / "a")
    with pytest.raises(NotApplied):
        work_tree.write(Checkout.find(root), Edit(path.format(outside=outside), 1, "old", "new"))
    assert [file.read_text() for file in files] == ["old\n"] * 2


def test_a_fix_from_an_earlier_review_follows_its_lines(world, app):
    app.write_text("a = 1\nb = 2\n" + app.read_text())
    world.cli("review")
    world.script.findings = []
    app.write_text("import os\n" + app.read_text().replace("total = 0", "total = 5"))
    world.cli("review", "--fix", "--yes")
    assert app.read_text() == "import os\na = 1\nb = 2\nprice = 1\n\ntotal = 5\n"
