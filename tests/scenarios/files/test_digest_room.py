"""How the digests of one job share their room."""

import json
import re

import pytest

pytestmark = pytest.mark.either_forge


def lock(version):
    versions = {f"package-{n}": version if n < 25 else "1.0.0" for n in range(60)}
    packages = {
        f"node_modules/{name}": {"version": v, "resolved": f"https://example.com/{name}/-/{name}-{v}.tgz"}
        for name, v in versions.items()
    }
    return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2) + "\n"


def test_many_snapshots_do_not_shrink_the_digest_of_a_lock_file(world):
    def digest_beside(count):
        snapshots = {
            f"__snapshots__/view{n}.snap": f"exports[`view {n}`] = `a`;\n" * 200 for n in range(count)
        }
        before = {"package-lock.json": lock("1.0.0")}
        earlier = len(world.api.calls)
        world.review(world.merge_request({"package-lock.json": lock("1.1.0"), **snapshots}, before))
        sent = "\n".join(call.request.text for call in world.api.calls[earlier:])
        return re.findall(r"### package-lock.json .*digest.*(?:\n> .*)+", sent)[:1]

    alone = digest_beside(0)
    assert "package-24" in alone[0]
    assert digest_beside(150) == alone
