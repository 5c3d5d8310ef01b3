"""What stays in view when much is deleted, moved or indented anew, and what that costs."""

import pytest

from reviewbot.core import limits
from tests.support.world import reviewing

pytestmark = pytest.mark.either_forge


def code(name, count):
    return "".join(f"def fn_{name}_{n}(v):\n    return v * {n}\n\n" for n in range(count))


def sent(world, before, after):
    world.review(world.merge_request({**after, "README.md": "b\n"}, {**before, "README.md": "a\n"}))
    assert sum(call.usage.cache_write_tokens for call in reviewing(world.api)) <= 25_000
    return reviewing(world.api)[0].request.text


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"deploy/net.yaml": "".join(f"- deny: host{n} from the public internet\n" for n in range(120))},
            "host119",
        ),
        (
            {
                "db/schema.sql": "".join(
                    f"ALTER TABLE t{n} ADD CONSTRAINT c{n} CHECK (a > 0);\n" for n in range(100)
                )
            },
            "c99",
        ),
        ({"net.yaml": "- deny: all\n" * 5_000}, "of 5,000 lines"),
        ({**{f"web/m{n}.py": "x=1\n" for n in range(500)}, "web/zz.conf": "deny all\n"}, "deny all"),
        ({**{f"web/m{n}.py": code(n, 5) for n in range(400)}, "web/z_check.py": code("g", 90)}, "z_check.py"),
    ],
)
def test_a_deletion_keeps_what_stands_out(world, files, expected):
    assert expected in sent(world, files, dict.fromkeys(files))


@pytest.mark.parametrize(
    ("path", "start", "end"),
    [("a.php", "<?php\n$a = 'x';\n", "$b = '\n@y';\n"), ("a.js", "a = `x`;\n", "b = `\n@y`;\n")],
)
def test_new_indentation_is_shown_only_in_strings(world, path, start, end):
    text = start + "".join(f"function f{n}() {{\n@return {n};\n}}\n" for n in range(1200)) + end
    shown = sent(world, {path: text.replace("@", "    ")}, {path: text.replace("@", "  ")})
    assert "1,200 lines changed only in" in shown
    assert "+  y" in shown


def test_a_folder_that_moves_is_said_once(world):
    old = {f"src/old/M{n}.java": code(n, 3) for n in range(600)}
    new = {path.replace("old", "new").replace("M77.", "Other."): text for path, text in old.items()}
    shown = sent(world, old, {**dict.fromkeys(old), **new})
    assert "599 .java files" in shown
    assert "Other.java (renamed from src/old/M77.java" in shown


def test_a_group_is_unread_if_its_note_is_left_out(world, monkeypatch):
    monkeypatch.setattr(limits, "PATCH_BYTES", 100)
    old = {f"old/m{n}.py": code(n, 120) for n in range(30)}
    result = world.review(world.merge_request({**dict.fromkeys(old), "a.py": "x = 1\n"}, old))
    assert {each["path"] for each in result.json["not_reviewed"]} == set(old)
