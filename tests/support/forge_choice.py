"""Chooses the forges on which a test that uses `world` runs. The nearest mark decides.

With no mark, a scenario runs on both and any other test on GitLab. With `--forges first` a case
that would run on both runs on one, and with `--forges second` on the other, with no other tests.
"""

from collections import defaultdict
from pathlib import Path
from zlib import crc32

import pytest

from reviewbot.sandbox.forges import FORGE_STAND_INS

SCENARIOS = Path(__file__).parents[1] / "scenarios"
MARKS = {
    "both_forges": "both_forges: runs on GitLab and on GitHub",
    "either_forge": "either_forge: does not depend on the forge, so it runs on one, chosen by its name",
    "only_on": "only_on(forge, reason): is about something that only this forge has",
}


def pytest_addoption(parser):
    parser.addoption("--forges", choices=("both", "first", "second"), default="both")


def pytest_configure(config):
    for line in MARKS.values():
        config.addinivalue_line("markers", line)


def pytest_generate_tests(metafunc):
    if "forge_kind" not in metafunc.fixturenames:
        return
    test, kinds = metafunc.definition, list(FORGE_STAND_INS)
    mark = next((mark for mark in test.iter_markers() if mark.name in MARKS), None)
    if mark is None and not test.path.is_relative_to(SCENARIOS):
        return
    if mark and mark.name == "either_forge":
        kinds = [kinds[crc32(test.name.encode()) % len(kinds)]]
    elif mark and mark.name == "only_on":
        assert mark.kwargs.get("reason"), f"{test.name} must say why it runs on one forge."
        kinds = mark.args
    metafunc.parametrize("forge_kind", kinds)


def pytest_collection_modifyitems(config, items):
    if (wanted := config.getoption("forges")) == "both":
        return
    second = set(_second_runs(items))
    config.hook.pytest_deselected(items=[item for item in items if (item in second) != (wanted == "second")])
    items[:] = [item for item in items if (item in second) == (wanted == "second")]


def _second_runs(items):
    """A test's cases take turns, so one that has several meets both forges in each half."""
    tests = defaultdict(lambda: defaultdict(list))
    for item in items:
        if "world" in item.fixturenames and hasattr(item, "callspec"):
            tests[item.originalname, item.path][item.callspec.params.get("forge_kind")].append(item)
    for (name, _), by_forge in tests.items():
        # A test that lists other cases for each forge runs whole in the first half.
        if by_forge.keys() == FORGE_STAND_INS.keys() and len(set(map(len, by_forge.values()))) == 1:
            for turn, runs in enumerate(zip(*by_forge.values(), strict=True), crc32(name.encode())):
                yield runs[turn % len(runs)]


@pytest.fixture
def forge_kind():
    return "gitlab"
