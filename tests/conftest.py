import os

import pytest
from hypothesis import settings

from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import MessagesServer
from tests.world import Script, World

settings.register_profile("quick", derandomize=True, database=None, deadline=None)
settings.load_profile("quick")

FOREIGN = ("ANTHROPIC_", "GITLAB_", "REVIEWBOT_", "CI_", "CELERY_")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test can reach a real service, or touch the user's own data."""
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    monkeypatch.setenv("REVIEWBOT_DATA_DIR", str(home / "data"))
    monkeypatch.setenv("REVIEWBOT_CACHE_DIR", str(home / "cache"))


@pytest.fixture
def world(clean_environment, tmp_path, monkeypatch, capsys):
    script = Script()
    with MessagesServer(script) as api, GitLabServer(tmp_path / "gitlab") as gitlab:
        yield World(api, gitlab, script, monkeypatch, capsys)
        assert not gitlab.unknown
