"""The summary links to the code, and a thread has a prompt for a coding agent."""

import re

import pytest

from tests.support.world import finding, numbered_lines


@pytest.mark.both_forges
def test_places_are_links_and_threads_have_a_prompt(world):
    world.script.findings = [
        finding("a (1).py", 2, "value_2 = 2\nvalue_3 = 3", suggestion="value_2 = 0"),
        finding("a (1).py", 5, "found nowhere", title="Another"),
    ]
    mr = world.merge_request({"a (1).py": numbered_lines(5)})

    world.cli("review", mr.url)

    [summary] = [note.body for note in mr.bot_notes if note.body.startswith("## ")]
    [thread] = [note.body for note in mr.bot_notes if note.position]
    [link] = re.findall(r"\]\((http.*?)\)", summary)
    blob, lines = ("-/blob", "L2-3") if "/-/" in mr.url else ("blob", "L2-L3")
    assert link == f"{mr.project.url}/{blob}/{mr.head}/a%20%281%29.py?plain=1#{lines}"
    assert "Place:\n    a (1).py, lines 2-3 " in thread
    assert "Code:\n    value_2 = 2\n    value_3 = 3\n\nSuggested fix:\n    value_2 = 0\n```" in thread
