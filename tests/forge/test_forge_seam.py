"""Differences between forges go through the protocols and `Markup`, and nothing else asks which forge it has."""

import ast

import pytest

from tests.support.world import ROOT

MAY_KNOW = (
    "forge/gitlab/",
    "forge/github/",
    "forge/forges.py",
    "sandbox/",
    "settings.py",
    "forge_settings.py",
    "core/forge_config.py",
    # It defines the names.
    "core/change_ref.py",
    # The rows of release 0.1 get GitLab's name as a column's default.
    "store/schema/",
)
NAMES = {"gitlab", "github"}


def lines_that_name_a_forge(source):
    """To test for a forge, code needs its name, its kind or its class."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        word = getattr(node, "id", None) or getattr(node, "attr", None)
        if isinstance(node, ast.alias):
            word = node.name
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.lower() in NAMES:
            found.add(node.lineno)
        if word and (
            word in ("GITLAB", "GITHUB") or word.startswith(("GitLab", "GitHub", "gitlab_", "github_"))
        ):
            found.add(node.lineno)
    return sorted(found)


@pytest.mark.parametrize(
    "source",
    [
        "ref.forge == GITLAB",
        "change_ref.GITHUB",
        "from reviewbot.core.change_ref import GITHUB as other",
        "config.kind in ('github',)",
        "forge.display_name != 'GitLab'",
        "isinstance(forge, GitHubForge)",
        "bool(settings.github_token)",
        "match kind:\n case 'gitlab': pass",
    ],
)
def test_the_search_finds_each_way_to_ask(source):
    assert lines_that_name_a_forge(source)


def test_no_other_file_asks_which_forge_it_has():
    package = ROOT / "reviewbot"
    files = [
        path
        for path in package.rglob("*.py")
        if not path.relative_to(package).as_posix().startswith(MAY_KNOW)
    ]
    assert len(files) > 100
    found = {str(path.relative_to(ROOT)): lines_that_name_a_forge(path.read_text("utf-8")) for path in files}
    assert {path: lines for path, lines in found.items() if lines} == {}
