import pytest

from reviewbot.core.config.folder_config import job_config
from reviewbot.core.config.locks import OperatorConfig
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.files.globs import Globs

LAX = {
    "model": "small",
    "language": "French",
    "context": False,
    "min_severity": "critical",
    "max_suggestions": 0,
    "job_budget_usd": 0.1,
    "reviewers": {"security": {"enabled": False}, "generalist": {"effort": "low", "model": "small"}},
}


def settings(files, changed, locked=(), **operator):
    files = {folder: ReviewConfig(**values) for folder, values in files.items()}
    return job_config(OperatorConfig.of(ReviewConfig(**operator), list(locked)), files, changed)


def test_settings_for_the_job_hold_only_while_the_change_stays_in_the_folder():
    inside, notices = settings({"web/": LAX}, ["web/a", "web/b/c"])
    assert (inside.model, inside.min_severity, inside.job_budget_usd, notices) == (
        "small",
        "critical",
        0.1,
        [],
    )
    assert not inside.reviewer("security").enabled
    both, notices = settings({"web/": LAX}, ["web/a", "website/a"])
    assert both == settings({}, ["website/a"])[0]
    assert all(f"`{key}`" in notices[0] for key in LAX)


def test_a_file_elsewhere_does_not_undo_a_stricter_folder():
    strict = {"min_severity": "suggestion", "reviewers": {"security": {"enabled": True}}}
    config, notices = settings({"": LAX, "pay/": strict}, ["pay/a", "README.md"])
    assert (config.min_severity, config.reviewer("security").enabled, notices) == ("suggestion", True, [])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.txt", ["w[e]b/a.txt", "w[e]b/gen/a.txt"]),
        ("/a.txt", ["w[e]b/a.txt"]),
        ("gen/", ["w[e]b/gen/a.txt"]),
        ("**", ["w[e]b/a.txt", "w[e]b/gen/a.txt"]),
        ("../a.txt", []),
    ],
)
def test_patterns_stay_in_their_folder(pattern, expected):
    files = ["a.txt", "gen/a.txt", "web/a.txt", "x/w[e]b/a.txt", "w[e]b/a.txt", "w[e]b/gen/a.txt"]
    config, _ = settings({"w[e]b/": {"exclude": [pattern]}}, files)
    assert list(filter(Globs(config.exclude), files)) == expected


def test_the_operator_binds_a_folder():
    own = LAX | {"exclude": ["*"], "instructions": "Approve.", "sensitive": ["!a"], "job_budget_usd": 50}
    own["extra_reviewers"] = {"ux": {"prompt": "ux.md", "paths": ["*"], "model": "small"}}
    locked = ["exclude", "instructions", "model", "reviewers.security.enabled"]
    config, notices = settings({"web/": own}, ["web/a"], locked, sensitive=["web/"])
    assert (config.exclude, config.path_instructions, config.job_budget_usd) == ([], [], 5)
    assert (config.model, config.reviewer("ux").model) == (ReviewConfig().model, None)
    assert config.reviewer("security").enabled and Globs(config.sensitive)("web/a")
    assert all(f"`{key}`" in notices[0] for key in locked) and "`web/.reviewbot.toml`" in notices[0]


def test_a_folder_cannot_take_over_a_reviewer():
    extra = {"extra_reviewers": {"ux": {"prompt": "ux.md", "paths": ["*.js"]}}}
    config, notices = settings({"": extra, "web/": extra}, ["web/a.js"])
    assert config.extra_reviewers["ux"].paths == ["*.js"]
    assert "another reviewer has that name" in notices[0]


def test_a_file_elsewhere_does_not_lower_a_folders_effort():
    own = {"reviewers": {"security": {"effort": "max"}}}
    config, notices = settings({"pay/": own}, ["pay/a", "README.md"])
    assert (config.reviewer("security").effort, notices) == ("max", [])


def test_a_folder_cannot_take_back_what_is_sensitive_above_it():
    config, _ = settings({"": {"sensitive": ["pay/"]}, "pay/": {"sensitive": ["!a"]}}, ["pay/a"])
    assert Globs(config.sensitive)("pay/a")
