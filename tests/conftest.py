import os
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings

from reviewbot.sandbox.credentials import NO_CREDENTIAL_SEARCH
from reviewbot.sandbox.forges import FORGE_STAND_INS
from reviewbot.sandbox.messages import MessagesServer
from tests.support.isolation import isolate
from tests.support.world import Script, World

pytest_plugins = [
    "tests.support.forge_choice",
    "tests.support.github_validation",
    "tests.support.service",
    "tests.support.talk",
    "tests.support.fleet",
    "tests.support.providers",
    "tests.support.shared_work",
]
# These need programs that only "make test-servers" installs.
collect_ignore = ["real_servers"]

settings.register_profile("quick", derandomize=True, database=None, deadline=None)
settings.load_profile("quick")

# google-auth reads its switch on import, which may come before any fixture.
os.environ.update(NO_CREDENTIAL_SEARCH)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    # mktemp would list all the earlier tests' folders.
    isolate(monkeypatch, Path(mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp())))


@pytest.fixture
def world(clean_environment, forge_kind, tmp_path, monkeypatch, capsys):
    script = Script()
    with MessagesServer(script) as api, FORGE_STAND_INS[forge_kind](tmp_path / forge_kind) as forge:
        world = World(api, forge, script, monkeypatch, capsys)
        yield world
        assert not forge.unknown
        assert not world.never_asked, "a fault was aimed at a request that never came"


@pytest.fixture
def unrouted(world):
    """With no router the specialists start with the lead, in one wave on a warmed prefix."""
    world.turn_off("risk_router")


@pytest.fixture
def lead_alone(world):
    """One run at a time, for a test that aims a fault at the next call or depends on the calls' order."""
    world.turn_off("risk_router", "security", "performance")


def refuse_skip(report):
    """Where every program should be installed, a skipped test would be a silent hole."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("REQUIRE_ALL_TESTS") == "1":
        report.outcome = "failed"
        report.longrepr = f"REQUIRE_ALL_TESTS=1 allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return refuse_skip((yield))
