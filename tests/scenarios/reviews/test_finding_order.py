"""The order of findings, and the suggestions that are never left out."""

import re

import pytest

from tests.support.story import Story
from tests.support.world import finding, numbered_lines, rule, submit, wake

pytestmark = pytest.mark.either_forge


def at(line, severity="warning", **more):
    return finding("app.py", line, f"value_{line} = {line}", severity, f"Bug {line}", **more)


def listed(text):
    return [int(number) for number in re.findall(r"Bug (\d+)(?![\d,])", text)]


def summary(mr):
    return next(note.body for note in mr.bot_notes if not note.position)


def test_reviewers_take_turns_behind_what_both_found_and_a_later_job_agrees(world, tmp_path):
    mr = world.merge_request({"app.py": numbered_lines(150)})
    world.script.findings = [at(50, "critical"), at(9), at(7), at(5), at(3)]
    world.script.answers["security"] = submit(at(8), at(6), at(3))
    world.script.answers["router"] = wake("security")
    world.review(mr)
    assert listed(summary(mr)) == [50, 3, 9, 8, 7, 6, 5]

    world.set(REVIEWBOT_DATA_DIR=tmp_path / "later")
    world.script.findings, world.script.answers = [], {}
    mr.push({"other.py": "other = 1\n"})
    world.review(mr)
    assert listed(summary(mr)) == [50, 3, 9, 8, 7, 6, 5]


def test_defects_pass_the_cap_leave_its_room_and_come_first(world):
    mr = world.merge_request({"app.py": numbered_lines(9)})
    plain = [at(line, "suggestion", defect=None) for line in (1, 2, 3, 4)]
    world.script.findings = [at(9), *plain, *(at(line, "suggestion", defect=True) for line in (5, 6, 7, 8))]
    world.script.answers["coordinator"] = rule({"finding": 1, "ruling": "keep", "severity": "suggestion"})

    assert listed(world.cli("review", mr.url).out) == [9, 5, 6, 7, 8, 1, 2, 3]
    assert listed(summary(mr)) == [9, 5, 6, 7, 8, 1, 2, 3]
    assert [item["defect"] for item in world.review(mr).json["findings"]] == [True] * 5 + [False] * 3


def test_a_defect_in_code_that_was_reviewed_is_kept(world, tmp_path):
    story = Story(world, tmp_path)
    story.review()
    story.review(at(1, "suggestion"), at(2, "suggestion", defect=True), push={"other.py": "other = 1\n"})
    assert listed(story.summary) == [2]


def test_the_least_severity_hides_defects(world):
    world.set(REVIEWBOT_MIN_SEVERITY="warning")
    world.script.findings = [at(1, "suggestion", defect=True)]
    assert world.review(world.merge_request({"app.py": numbered_lines(9)})).json["findings"] == []
