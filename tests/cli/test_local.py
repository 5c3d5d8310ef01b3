import json
import os

import pytest

from reviewbot.sandbox.messages import Reply
from reviewbot.settings import load_settings
from tests.git.support import git
from tests.support.providers import OURS
from tests.support.world import finding, reviewing, submit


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
        ((), ["app.py", "first.py", "second.py"]),
        (("--untracked",), ["app.py", "first.py", "new.py", "second.py"]),
        (("--base", "HEAD"), ["app.py"]),
        (("--head", "feature"), ["first.py", "second.py"]),
        (("--base", "HEAD~1", "--head", "HEAD"), ["second.py"]),
        (("--head", "main"), []),
        (("HEAD~1",), ["first.py"]),
        (("main",), [".gitignore", "app.py"]),
        (("main...feature",), ["first.py", "second.py"]),
        (("HEAD~1..",), ["second.py"]),
        (("--staged",), []),
        (("--path", "f*.py", "--path", "app.py"), ["app.py", "first.py"]),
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
        (("featur",), "no commit named 'featur'"),
        (("main..featur",), "no commit named 'featur'"),
        (("HEAD", "--staged"), "not both"),
        (("--path", "nowhere"), "matches no file"),
        (("--path", "../.."), "not in this repository"),
        (("http://localhost/a/b/-/merge_requests/1", "--path", "a"), "for local changes"),
        (("--untracked", "--head", "HEAD"), "--untracked is for the working tree"),
        (("http://localhost/a/b/-/merge_requests/1", "--untracked"), "for local changes"),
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

    out, err = world.spawn("review", "--untracked", "--format", "json").communicate(timeout=120)

    assert not sprung.exists(), sprung.read_text()
    assert json.loads(out)["verdict"] == "approved_with_comments", err
    assert {call.request.model for call in world.api.calls} == {"claude-sonnet-5-5", "claude-haiku-5-5"}


def sent(world):
    return json.dumps([call.request.messages for call in world.api.calls])


def test_an_untracked_file_is_named_to_the_user_and_never_to_a_model(world, checkout):
    (checkout / "customer-dump.csv").write_text("Ada,4111\n")
    result = world.cli("review", "--format", "json").json
    assert "price = -1" in sent(world)
    assert "4111" not in sent(world)
    assert "customer-dump" not in sent(world)
    assert result["verdict"] != "approved"

    planned = world.cli("review", "--dry-run", "--format", "json").json
    for listing in (result, planned):
        assert listing["needs_person"] is False
        assert [item["path"] for item in listing["not_reviewed"]] == ["customer-dump.csv", "new.py"]
    for options in ((), ("--dry-run",)):
        text = world.cli("review", *options).out
        assert "Not reviewed\n  customer-dump.csv: untracked" in text
        assert "--untracked" in text
        assert "person" not in text


@pytest.mark.parametrize(("options", "times"), [((), 0), (("--untracked",), 2)])
def test_tools_reach_an_untracked_file_only_when_asked(world, checkout, options, times):
    calls = [
        ("read_files", {"files": [{"path": "new.py"}]}),
        ("search_code", {"queries": [{"pattern": "new ="}]}),
    ]
    replies = iter([Reply(tool_calls=calls), submit()])
    world.script.answers["generalist"] = lambda request: next(replies)
    assert world.cli("review", *options).status == 0
    results = json.dumps(reviewing(world.api)[-1].request.messages[-1])
    assert (results.count("tool_use_id"), results.count("new = 3")) == (2, times)


@pytest.mark.parametrize("how", [(), ("--intent-to-add",)])
def test_a_staged_new_file_is_tracked(world, checkout, how):
    git(checkout, "add", *how, "new.py")
    result = world.cli("review", "--format", "json").json
    assert "new = 3" in sent(world)
    assert (result["verdict"], result["not_reviewed"]) == ("approved", [])


def test_untracked_files_alone_are_not_an_empty_change(world, checkout):
    git(checkout, "restore", "app.py")
    text = world.cli("review", "--base", "HEAD").out
    assert "new.py: untracked" in text
    assert "Approved" not in text
    assert not world.api.calls


@pytest.mark.parametrize("place", ["untracked", "staged", "committed"])
def test_invalid_settings_in_the_work_are_reported(world, checkout, place):
    (checkout / ".reviewbot.toml").write_text("\nexclud = ['docs/']\n")
    if place != "untracked":
        git(checkout, "add", ".reviewbot.toml")
    if place == "committed":
        git(checkout, "commit", "-m", "Add settings")
    options = ("--head", "HEAD") if place == "committed" else ()
    for more in ((), ("--dry-run",)):
        ran = world.cli("review", *options, *more)
        assert ran.status == 0
        assert ".reviewbot.toml, line 2: unknown key `exclud`" in ran.out


def test_settings_count_once_merged_and_the_review_says_so(world, checkout):
    def plan(base):
        return world.cli("review", "--base", base, "--dry-run", "--format", "json").json

    commit(checkout, {".reviewbot.toml": "exclude = ['first.py']\n"})
    assert "first.py" in plan("main")["files"]
    assert "once it is merged" in plan("main")["notices"][0]
    assert plan("HEAD")["notices"] == []


@pytest.mark.parametrize(
    ("format", "fault", "status"),
    [
        ("json", "broken", 1),
        ("codequality", "both broken", 0),
        ("text", "closed", 1),
        ("json", "all closed", 0),
    ],
)
def test_the_status_is_the_verdicts_when_nobody_reads(world, checkout, format, fault, status):
    world.script.findings = [finding("app.py", 1, "price = -1", "critical" if status else "suggestion")]
    world.set(PYTHONUNBUFFERED=None)
    reader, writer = os.pipe()
    os.close(reader)
    streams = {
        "broken": {"stdout": writer},
        "both broken": {"stdout": writer, "stderr": writer},
        "closed": {"preexec_fn": lambda: os.close(1)},
        "all closed": {"preexec_fn": lambda: os.closerange(0, 3)},
    }
    process = world.spawn("review", "--format", format, **streams[fault])
    os.close(writer)
    _, err = process.communicate(timeout=120)
    assert process.returncode == status, err
    assert "Traceback" not in (err or "")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a device that is always full")
def test_output_lost_to_a_full_disk_is_no_success(world, checkout):
    full = os.open("/dev/full", os.O_WRONLY)
    process = world.spawn("--version", stdout=full)
    os.close(full)
    _, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (3, "reviewbot: The output is incomplete: No space left on device.\n")


@pytest.mark.parametrize(
    "origin",
    [
        "git@git.example.com:acme/shop.git",
        "ssh://git@git.example.com:2222/acme/shop",
        "https://ann:pass@git.example.com/acme/shop.git/",
        "https://git.example.com/gitlab/acme/shop.git",
    ],
)
def test_the_operators_rules_find_a_clone_by_its_origin(world, checkout, ours, pin, origin):
    git(checkout, "remote", "add", "origin", origin)
    world.set(GITLAB_URL="https://git.example.com/gitlab")
    pin("ours", match="acme/shop", more=f'never_send = ["first.py"]\nsettings.model = "{OURS}"')

    assert world.cli("review").status == 0
    sent = "".join(call.request.text for call in ours.calls)
    assert ("second = 2" in sent, "first = 1" in sent, world.api.calls) == (True, False, [])
