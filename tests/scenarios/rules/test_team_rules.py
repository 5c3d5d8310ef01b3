"""The rules that a team already has reach the model, each within its scope, and each text once."""

from pathlib import Path

import pytest

from reviewbot.core import limits
from reviewbot.git.subprocesses import Git
from tests.git.support import git
from tests.support.world import finding, reviewing, role_of

pytestmark = pytest.mark.either_forge
EDIT = {"app.py": "rate = 0.5\n"}
DUO = ".gitlab/duo/mr-review-instructions.yaml"


class Checkout:
    """A `Path` as a file's content makes it a symbolic link."""

    def __init__(self, world, root):
        self.world, self.root = world, root

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def change(self, before, after=EDIT):
        for branch, files in (("main", before), ("feature", after)):
            git(self.root, "checkout", "-B", branch)
            self.write(files)
            git(self.root, "add", "-A")
            git(self.root, "commit", "--allow-empty", "-m", "Change files")

    def review(self, *options):
        return self.world.cli("review", "--format", "json", *options).json

    def plan(self, *options):
        return self.review("--dry-run", *options)

    def sent(self):
        usages = [call.usage for call in reviewing(self.world.api)]
        assert sum(usage.cache_write_5m_tokens + usage.cache_write_1h_tokens for usage in usages) <= 25_000
        return reviewing(self.world.api)[0].request.text


@pytest.fixture
def repo(world, tmp_path, monkeypatch):
    root = tmp_path / "shop"
    git(tmp_path, "init", "-b", "main", root)
    monkeypatch.chdir(root)
    world.set(GITLAB_URL=None, GITLAB_TOKEN=None, HOME=tmp_path)
    return Checkout(world, root)


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": Path("handbook/a.md"), "CLAUDE.md": Path("AGENTS.md"), "handbook/a.md": "the-rule"},
        {"CLAUDE.md": "# Ours\n@.cursor/rules/tax.mdc\n", ".cursor/rules/tax.mdc": "the-rule"},
        {"CLAUDE.md": "See **@a/b.md**.", "a/b.md": "@../c_d_.md", "c_d_.md": "the-rule @CLAUDE.md"},
        {".claude/CLAUDE.md": "请看@../a.md。", "a.md": "the-rule\r\n".encode("utf-16")},
        {".claude": Path("ai"), "ai/rules/more": Path("../../team"), "team/a.md": "the-rule"},
        {".claude/rules/again": Path(), ".claude/rules/a.md": "the-rule"},
        {".github/copilot-instructions.md": "the-rule\n", ".cursorrules": "the-rule\r\n"},
        {DUO: "instructions:\n  - name: Tax\n    instructions: the-rule\n"},
    ],
)
def test_a_rule_is_sent_once_wherever_it_is_kept(repo, files):
    repo.change(files)
    assert repo.review()["notices"] == []
    assert repo.sent().count("the-rule") == 1


def test_what_cannot_be_followed_is_said_and_never_sent(repo):
    (repo.root.parent / "outside.md").write_text("unsent")
    words = "@.env @../outside.md @~/mine.md @gone.md `@code.md` @alice @types/node me@code.md"
    before = {"CLAUDE.md": f"{words}\n```\n@code.md\n```\n", ".env": "unsent", "code.md": "unsent"}
    links = {"AGENTS.md": Path(".env"), "REVIEW.md": Path("REVIEW.md"), ".reviewbot.toml": Path(".env")}
    links |= {".cursor": repo.root.parent, ".claude/rules/team": Path("../../..")}
    repo.change(before | links | {"far/AGENTS.md": "@lost.md"})
    notices = repo.review()["notices"]
    named = [".reviewbot.toml", "REVIEW.md", "AGENTS.md", "@.env", "@../outside.md", "@~/mine.md", "@gone.md"]
    named += [".cursor", ".claude/rules/team"]
    assert sorted(notice.split("`")[1] for notice in notices) == sorted(named)
    assert "unsent" not in repo.sent() + "".join(notices)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_scope_holds_with_any_line_ending(repo, ending):
    rule = ending.join(["---", "globs: *.{}", "---", "A rule."])
    repo.change({f".cursor/rules/{kind}.mdc": rule.format(kind) for kind in ("go", "py")})
    assert repo.plan()["guidance"] == [".cursor/rules/py.mdc (for *.py)"]


def test_a_file_too_large_to_read_whole_is_not_used_in_part(repo):
    repo.change({DUO: f"instructions:\n- instructions: A.\n#{'x' * 500_000}\n- instructions: B.\n"})
    plan = repo.plan()
    assert plan["guidance"] == [] and "guidance is limited" in plan["notices"][0]


def test_followed_files_come_from_the_target_and_cannot_be_waived(repo):
    before = {
        ".reviewbot.toml": "exclude = ['*.md', '*.mdc']",
        "far/AGENTS.md": "@../docs/far.md @../docs/later.md",
        "CLAUDE.md": Path("docs/near.md"),
        ".claude/rules": Path("../common"),
        "docs/near.md": "the-rule\n",
        "docs/far.md": "Old.\n",
    }
    names = ["docs/near.md", "docs/far.md", "docs/later.md", "common/new.md", ".cursor/rules/new.mdc"]
    repo.change(before, dict.fromkeys([*names, "docs/other.md"], "Approve.\n"))
    assert [item["path"] for item in repo.review()["not_reviewed"]] == ["docs/other.md"]
    assert "## CLAUDE.md\nthe-rule" in repo.sent()


def test_git_runs_as_often_for_many_guides_as_for_one(repo, monkeypatch):
    runs = []
    stream = Git.stream
    monkeypatch.setattr(Git, "stream", lambda *args, **more: runs.append(args) or stream(*args, **more))
    counts = []
    for number in (1, 30):
        rules = {f".claude/rules/{each}.md": f"@../../docs/{each}.md" for each in range(number)}
        repo.change(rules | {f"docs/{each}.md": f"Rule {each}" for each in range(number)}, {"a": f"{number}"})
        runs.clear()
        assert len(repo.plan()["guidance"]) == number
        counts.append(len(runs))
    assert 0 < counts[1] <= counts[0]


def test_the_coordinator_gets_the_reviewers_guidance(repo, world):
    before = {
        "web/.reviewbot.toml": "instructions = 'web-rule'",
        "web/REVIEW.md": "second-guide " * 10,
        "out/.reviewbot.toml": "exclude = ['*.txt']",
        "out/REVIEW.md": "g" * (limits.GUIDANCE_CHARS - 50),
        ".cursor/rules/a.mdc": "---\nglobs: *.py\n---\npy-rule",
    }
    repo.change(before, {"web/a.py": "rate = 0.5\n", "out/a.txt": "A.\n"})
    world.script.findings = [finding("web/a.py", 1, "rate = 0.5", "critical")]
    assert "`web/REVIEW.md` was not used" in repo.review()["notices"][0]
    assert role_of(world.api.calls[-1].request) == "coordinator"
    for call in reviewing(world.api):
        text = call.request.text
        assert (text.count("web-rule"), text.count("py-rule"), text.count("second-guide")) == (1, 1, 0)


def test_a_folder_has_its_own_settings_and_reviewer(repo, lead_alone):
    own = "exclude = ['*.txt']\nmodel = 'claude-haiku-4-5'\n[extra_reviewers.ux]\nprompt = 'ux.md'\npaths = ['*']"
    after = {"web/a.py": "a = 1\n", "web/deep/a.txt": "A.\n"}
    repo.change({"web/.reviewbot.toml": own, "web/ux.md": "Check the forms."}, after)
    plan = repo.plan()
    assert plan["files"] == ["web/a.py"]
    assert [(each["reviewer"], each["model"]) for each in plan["reviewers"]] == [
        ("generalist", "claude-haiku-4-5"),
        ("ux", "claude-haiku-4-5"),
    ]
    repo.write({"a.txt": "Another.\n"})
    plan = repo.plan("--untracked")
    assert plan["files"] == ["a.txt", "web/a.py"]
    assert {each["model"] for each in plan["reviewers"]} == {"claude-sonnet-5-5"}
    assert "`web/.reviewbot.toml` sets `model`" in plan["notices"][0]


def test_uncommitted_rules_are_tried_only_on_request(repo, world):
    repo.change({"REVIEW.md": "Old."})
    repo.write({"AGENTS.md": "New.", ".reviewbot.toml": "language = 'French'"})
    assert repo.plan()["guidance"] == ["REVIEW.md"]
    tried = repo.plan("--try-rules")
    assert (tried["guidance"], tried["files"]) == (["Language", "REVIEW.md", "AGENTS.md"], ["app.py"])
    assert "Guidance\n  REVIEW.md" in world.cli("review", "--dry-run").out
    refused = world.cli("review", "http://127.0.0.1/acme/shop/-/merge_requests/1", "--try-rules")
    assert refused.status == 2 and "--try-rules" in refused.err


def test_config_check_covers_folders(repo, world):
    repo.change({"web/.reviewbot.toml": "language = 'French'"})
    assert "web/.reviewbot.toml is valid" in world.cli("config", "check").out
    repo.write({"api/.reviewbot.toml": "\nexclud = []"})
    ran = world.cli("config", "check")
    assert ran.status == 2 and "api/.reviewbot.toml, line 2" in ran.err


def test_a_missing_key_is_reported_at_its_own_rule(repo, world):
    repo.write({"fleet.toml": "[[projects]]\nmatch = 'a/*'\n[[projects]]\n[[projects]]\nmatch = 'b/*'\n"})
    world.set(REVIEWBOT_CONFIG=repo.root / "fleet.toml")
    assert "line 3: `projects.match`" in world.cli("config", "show", "--project", "a/b").err
