import re

import pytest

from reviewbot.core.masking.secrets import MASK
from reviewbot.sandbox.messages import Reply
from tests.scenarios.privacy.test_trust import sent, stored
from tests.support.world import finding, submit

pytestmark = pytest.mark.either_forge
OLD, NEW, OTHER = (f"{start}Zr2Lk9" + "Xw4Tb8Nc" for start in ("q7", "m3", "v5"))
FILLER = "".join(f"  key{number}: ''\n" for number in range(8))
COMMENTS = "  # Rotated each month.\n" * 8
MANIFESTS = {
    "interleaved": "env:\n- name: DB_PASSWORD\n  value: {}\n- name: API_TOKEN\n  value: OTHER\n",
    "name out of the hunk": "env:\n- name: DB_PASSWORD\n" + COMMENTS + "  value: {}\n",
    "kind out of the hunk": "data:\n" + FILLER + "  one: {}\n  two: OTHER\n" + FILLER + "kind: Secret\n",
}


@pytest.mark.parametrize("manifest", MANIFESTS.values(), ids=MANIFESTS)
def test_a_value_is_masked_though_only_other_lines_make_it_a_credential(world, manifest):
    before, after = (manifest.replace("OTHER", OTHER).format(value) for value in (OLD, NEW))
    mr = world.merge_request({"app.yaml": after}, {"app.yaml": before})
    number, line = next((n, text) for n, text in enumerate(after.split("\n"), 1) if NEW in text)
    calls = [
        ("search_code", {"queries": [{"pattern": line.split()[0]}]}),
        ("read_files", {"files": [{"path": "app.yaml", "first_line": number, "last_line": number}]}),
    ]
    replies = iter([Reply(tool_calls=calls)])
    found = finding("app.yaml", number, line.replace(NEW, MASK), "critical")
    world.script.answers["generalist"] = world.script.answers["code_quality"] = lambda _: (
        next(replies, None) or submit(found)
    )
    ran = world.review(mr)
    assert len(mr.threads) == 1
    assert re.search(f"{number} +{re.escape(line.strip().replace(NEW, MASK))}", sent(world))
    for text in (sent(world), stored(), ran.out, *(note.body for note in mr.bot_notes)):
        assert [value for value in (OLD, NEW, OTHER) if value in text] == []
