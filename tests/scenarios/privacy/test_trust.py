import json

import pytest

from reviewbot.core.masking.secrets import MASK
from reviewbot.settings import load_settings
from tests.support.world import finding, numbered_lines

PRIVATE = numbered_lines(12, "PRIVATE")
TOKEN = "glpat-" + "q7Zp2Lx9Vb4Nc8Rt5Kw3"


def sent(world):
    return "\n".join(json.dumps(call.request.body) for call in world.api.calls)


def stored():
    return b"".join(path.read_bytes() for path in load_settings().data_dir.iterdir()).decode("latin-1")


def rules(name):
    return {
        ".reviewbot.toml": f"instructions = 'told-by-{name}'\nexclude = ['{name}.py']\n",
        ".gitattributes": f"{name}.js linguist-generated\n",
        "AGENTS.md": f"root-guide-of-{name}\n",
        "src/REVIEW.md": f"folder-guide-of-{name}\n",
        "other/CLAUDE.md": "unrelated-guide\n",
    }


@pytest.mark.parametrize(
    ("protected", "trusted", "ignored"), [(True, "stable", "main"), (False, "main", "stable")]
)
def test_rules_come_from_a_protected_target_or_else_the_default_branch(world, protected, trusted, ignored):
    project = world.forge.add_project("acme/shop", rules("main"))
    project.commit("stable", rules("stable"))
    project.protect("stable", protected)
    names = ("main.py", "main.js", "stable.py", "stable.js", "src/a.py")
    project.commit("feature", dict.fromkeys(names, "x = 1\n"), start="stable")
    result = world.review(project.open_merge_request("feature", "stable")).json
    assert {item["path"] for item in result["not_reviewed"]} == {f"{trusted}.py", f"{trusted}.js"}
    for text in ("told-by-", "root-guide-of-", "folder-guide-of-"):
        assert text + trusted in sent(world)
        assert text + ignored not in sent(world)
    assert "unrelated-guide" not in sent(world)


def test_an_added_secret_file_is_withheld_and_warned_of(world):
    world.set(REVIEWBOT_APPROVE="true")
    mr = world.merge_request({".env": PRIVATE, ".env.example": "SAMPLE=\n"})
    result = world.review(mr).json
    assert [(item["path"], item["severity"]) for item in result["findings"]] == [(".env", "warning")]
    assert result["tier"] == "full"
    assert "SAMPLE=" in sent(world)
    assert "PRIVATE_" not in sent(world) + stored()
    assert not mr.approvals


@pytest.mark.parametrize("secret", [".env", "customers/list.txt"])
def test_a_private_file_is_not_sent_under_any_name(world, secret):
    world.set(REVIEWBOT_NEVER_SEND='["customers/"]')
    moved, fresh = numbered_lines(12, "PRIVATE_MOVED").upper(), "PRIVATE_AND_NEW=yes\n"
    before = {secret: PRIVATE, "deploy/id_rsa": moved, "notes.txt": "Notes.\n"}
    after = {
        secret: PRIVATE + "PRIVATE_13 = 13\n",
        "deploy/id_rsa": None,
        "moved.txt": moved + "more\n",
        "copy.txt": PRIVATE,
        "edited.txt": PRIVATE + "more\n",
        "notes.txt": PRIVATE,
        "new.key": fresh,
        "twin.txt": fresh,
    }
    world.script.findings = [finding(path, 1, "", "critical") for path in after]
    result = world.review(world.merge_request(after | {"app.py": "shown = 1\n"}, before)).json
    assert {item["path"] for item in result["not_reviewed"]} == set(after) - {"deploy/id_rsa"}
    assert "shown = 1" in sent(world)
    assert "PRIVATE_" not in sent(world) + stored()


def test_a_secret_twin_cannot_hide_a_files_edits(world):
    edited = numbered_lines(20) + "run()\n"
    mr = world.merge_request({"app.py": edited, "app.key": edited}, {"app.py": numbered_lines(20)})
    assert world.review(mr, "--dry-run").json["files"] == ["app.py"]


def test_a_secret_in_a_folder_that_replaced_a_binary_file_stays_out(world):
    mr = world.merge_request({"a.py": None, "a.py/.env": PRIVATE}, {"a.py": b"\0\n"})
    assert world.review(mr, "--dry-run").json["files"] == ["a.py"]


def test_credentials_are_masked_in_requests_rows_notes_and_output(world):
    line = f'token = "{TOKEN}"'
    before = {"AGENTS.md": f"Use {TOKEN}\n", ".reviewbot.toml": f"instructions = 'Use {TOKEN}'"}
    mr = world.merge_request(
        {"app.py": line + "\n"}, before, title=f"Use {TOKEN}", description=f"It is {TOKEN}"
    )
    world.script.findings = [finding("app.py", 1, line.replace(TOKEN, MASK), "critical")]
    ran = world.review(mr)
    assert len(mr.threads) == 1
    assert MASK in sent(world)
    for text in (sent(world), stored(), ran.out + ran.err, *(note.body for note in mr.bot_notes)):
        assert TOKEN not in text
        assert world.forge.token not in text


def test_a_credential_that_a_model_writes_is_not_posted(world):
    mr = world.merge_request({"app.py": "x = 1\n"})
    world.script.findings = [
        finding("app.py", 1, "x = 1", "critical", f"Use {TOKEN}", suggestion=f"x = '{TOKEN}'")
    ]
    ran = world.review(mr)
    assert len(mr.threads) == 1
    assert TOKEN not in ran.out + "".join(note.body for note in mr.bot_notes)


def test_a_credential_that_git_cut_in_a_hunks_heading_is_not_sent(world):
    text = f'api_key = "{"q7Zp2Lx9Vb4N" * 9}"\n' + "\n" * 9
    world.review(world.merge_request({"app.toml": text + "shown = 1\n"}, {"app.toml": text}))
    assert "shown = 1" in sent(world)
    assert "q7Zp" not in sent(world)
