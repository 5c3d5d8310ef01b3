"""A large lock file is reviewed through its digest, or else needs a person."""

import json

import pytest

from tests.support.world import reviewing

pytestmark = pytest.mark.either_forge
LOCK = "services/auth/package-lock.json"


def lock(version):
    packages = {
        f"node_modules/lib{n}": {
            "version": version,
            "resolved": f"https://npm.example.com/lib{n}/-/lib{n}-{version}.tgz",
        }
        for n in range(900)
    }
    return json.dumps({"packages": packages}, indent=2)


def test_a_new_lock_file_of_900_packages_is_approved_cheaply(world):
    world.set(REVIEWBOT_APPROVE="true")
    mr = world.merge_request({LOCK: lock("1.0.0")})
    assert world.review(mr).json["verdict"] == "approved"
    assert mr.approval_log == [("approve", mr.head)]
    assert any("NEW registry https://npm.example.com" in call.request.text for call in world.api.calls)
    assert sum(call.usage.cache_write_tokens for call in reviewing(world.api)) <= 25_000


def test_a_large_lock_file_with_a_repeated_key_needs_a_person(world):
    world.set(REVIEWBOT_APPROVE="true")
    repeated = lock("1.0.1").replace('"node_modules/lib7"', '"node_modules/lib8"')
    mr = world.merge_request({LOCK: repeated}, before={LOCK: lock("1.0.0")})
    assert "lock file that could not be digested" in world.review(mr).out
    assert mr.approval_log == []
