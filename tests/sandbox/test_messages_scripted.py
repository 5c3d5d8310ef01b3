from statistics import mean

import pytest

from reviewbot.sandbox.messages import ScriptedModel
from reviewbot.sandbox.messages.scripting.script import Script
from tests.sandbox.messages_client import serving, text, tool, turn_after, user

ADDED = [("app.py", line, f"value = {line}") for line in range(100, 110)]
SEED = next(seed for seed in map(str, range(100)) if len(Script(seed, ADDED).findings) == 2)


@pytest.fixture
def api():
    with serving(ScriptedModel()) as api:
        api.server.model.begin(SEED, ADDED)
        yield api


def converse(api, brief, submit="submit_findings", title="A change"):
    messages, inputs = [user(text(title), text(brief))], []
    while True:
        reply = api.stream(tools=[tool("read_files"), tool(submit)], messages=messages)
        inputs.append(reply.content[-1].input)
        if reply.content[-1].name == submit:
            return inputs
        messages += turn_after(reply)


def test_the_draws_have_the_stated_means():
    scripts = [Script(str(seed), ADDED) for seed in range(3000)]
    for level, calls in (("low", 1.2), ("medium", 1.7), ("high", 3.4)):
        assert mean(script.calls("brief", level) for script in scripts) == pytest.approx(calls, abs=0.03)
    for count, share in enumerate((0.35, 0.25, 0.25, 0.15)):
        assert mean(len(script.findings) == count for script in scripts) == pytest.approx(share, abs=0.03)
    severities = [finding.severity for script in scripts for finding in script.findings]
    assert severities.count("warning") / len(severities) == pytest.approx(0.45, abs=0.03)


def test_reviewers_read_two_windows_a_call_and_the_first_to_finish_reports(api):
    *reads, submitted = first = converse(api, "Code quality")
    assert len(reads) in (2, 3)
    for read in reads:
        assert [window["last_line"] - window["first_line"] for window in read["files"]] == [119, 119]
        assert all(window["first_line"] < 100 and window["last_line"] > 110 for window in read["files"])
    assert [(f["path"], f["line"], f["quote"]) in ADDED for f in submitted["findings"]] == [True, True]
    assert converse(api, "Security")[-1]["findings"] == []
    assert converse(api, "Code quality") == first
    assert {call.usage.output_tokens for call in api.server.calls} == {600}


def test_the_coordinator_keeps_each_finding(api):
    rulings = converse(api, "## Finding 1\nOne\n\n## Finding 2\nTwo", "submit_rulings")[-1]["rulings"]
    assert [(ruling["finding"], ruling["ruling"]) for ruling in rulings] == [(1, "keep"), (2, "keep")]


def test_a_request_without_tools_puts_out_a_whole_conversation(api):
    assert api.stream().usage.output_tokens in (1800, 2400)


def test_jobs_are_told_apart_by_their_text(api):
    for number in (12, 1):
        api.server.model.begin(SEED, [(f"{number}.py", 1, "x = 1")], match=f"Change {number}")
    for number in (1, 12):
        (finding,) = converse(api, "Brief", title=f"Change {number}")[-1]["findings"]
        assert finding["path"] == f"{number}.py"


def test_a_router_that_is_shown_no_title_gets_the_decision_of_the_push_whose_lines_it_is_shown():
    model = ScriptedModel()
    for name in ("left", "right"):
        script = model.begin(name, [(f"{name}.py", 1, f"{name} = 1")], f"Title {name}")
        script.risks = [{"reviewer": "security", "path": f"{name}.py"}]

    with serving(model) as api:
        for name in ("left", "right"):
            shown = user(text(f"The diff\n### {name}.py (added)\n1+{name} = 1"))
            [risk] = api.stream(tools=[tool("submit_risks")], messages=[shown]).content[-1].input["risks"]
            assert risk["path"] == f"{name}.py"
