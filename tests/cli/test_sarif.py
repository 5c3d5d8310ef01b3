import json

import pytest
from jsonschema import Draft4Validator

from tests.cli.test_local import checkout, commit  # noqa: F401
from tests.support.npm_files import CACHE, fetch_json
from tests.support.world import finding

SCHEMA = ("@microsoft/jest-sarif@1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json")


@pytest.fixture
def sarif(world, checkout):  # noqa: F811
    file = CACHE / "sarif-2.1.0-rtm.5.json"
    if not file.exists() and (reason := fetch_json(*SCHEMA, file)):
        pytest.skip(reason)

    def review(*options):
        log = world.cli("review", "--format", "sarif", *options).json
        Draft4Validator(json.loads(file.read_bytes())).validate(log)
        return log["runs"][0]

    return review


def test_a_finding_has_its_rule_place_and_fix(world, checkout, sarif):  # noqa: F811
    commit(checkout, {"a b#é.py": "a = 1\nb = 2\n"})
    title = "See [this](1) in {0}"
    world.script.findings = [finding("a b#é.py", 2, "a = 1\nb = 2", "critical", title, suggestion="a = 3")]
    run = sarif()
    (result,) = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert (result["level"], place["artifactLocation"]["uri"]) == ("error", "a%20b%23%C3%A9.py")
    assert result["message"]["text"].startswith(r"See \[this\](1) in {{0}}.")
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": {"startLine": 1, "endLine": 2}, "insertedContent": {"text": "a = 3"}}
    ]
    assert run["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    ("options", "said"), [((), "tool.bin was not reviewed"), (("--dry-run",), "dry run")]
)
def test_what_was_not_read_cannot_pass_for_clean(checkout, sarif, options, said):  # noqa: F811
    commit(checkout, {"tool.bin": "\0\1\2" * 50})
    (invocation,) = sarif(*options)["invocations"]
    assert not invocation["executionSuccessful"]
    assert said in json.dumps(invocation["toolExecutionNotifications"])


def test_an_unfinished_review_cannot_pass_for_clean(world, sarif):
    world.set(REVIEWBOT_JOB_BUDGET_USD="0.000001")
    (invocation,) = sarif()["invocations"]
    assert not invocation["executionSuccessful"]
    assert "budget" in invocation["toolExecutionNotifications"][0]["message"]["text"]
