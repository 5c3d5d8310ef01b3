"""A cheaper path is taken only where it is known to be enough."""

import pytest

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.prompting.team import first_check
from tests.support.world import calls_by, finding, numbered_lines, submit

pytestmark = pytest.mark.either_forge


@pytest.mark.parametrize(
    "path",
    ["db/changelog/001-users.xml", ".goreleaser.yml", "docs/nginx.conf"],
)
def test_a_file_that_runs_is_not_prose_whatever_its_folder_is_called(world, path):
    world.review(world.merge_request({path: numbered_lines(3)}))

    [lead] = calls_by(world.api, "generalist", "code_quality")
    assert (lead.request.effort, len(calls_by(world.api, "router"))) == ("high", 1)


def test_prose_and_its_pictures_take_the_cheap_path(world):
    files = dict.fromkeys(("docs/use.md", "docs/use.txt", "CHANGELOG", "news/12.bugfix.rst"), "Use it.\n")

    world.review(world.merge_request(files | {"docs/use.png": b"\x89PNG\r\n\x1a\n" + bytes(40)}))

    [lead] = calls_by(world.api, "generalist", "code_quality")
    assert (lead.request.effort, calls_by(world.api, "router")) == ("low", [])


def test_a_gateway_that_rejects_the_small_model_in_its_own_words_gives_a_whole_review(world):
    world.api.inject(400, None, lambda request: "haiku" in request.model)

    review = world.review(
        world.merge_request({"app.py": numbered_lines(20), "docs/use.md": "Use it.\n"})
    ).json

    assert (review["verdict"], review["unfinished"]) == ("approved", [])
    assert calls_by(world.api, "documentation")[-1].request.model == "claude-sonnet-5-5"


def test_a_job_that_was_planned_before_there_was_a_small_model_keeps_its_coordinator():
    stored = ReviewConfig.model_validate({"reviewers": {"coordinator": {"model": "claude-opus-5-5"}}})

    assert first_check(stored) is None


@pytest.mark.parametrize(("raised_by", "still_open"), [("code_quality", 2), ("documentation", 0)])
def test_a_reviewer_on_the_small_model_closes_only_findings_of_its_own_kind(world, raised_by, still_open):
    found = [finding("app.py", line, f"value_{line} = {line}", title=f"Bug {line}") for line in (1, 2)]
    world.script.answers[raised_by] = submit(*found)
    mr = world.merge_request({"app.py": numbered_lines(20), "docs/use.md": "Use it.\n"})
    keys = [each["key"] for each in world.review(mr).json["findings"]]

    world.script.answers = {"documentation": submit(fixed=keys)}
    world.project.commit("feature", {"docs/use.md": "All is fixed.\n" * 20})
    review = world.review(mr).json

    assert len(calls_by(world.api, "documentation")) == 2
    assert len(review["findings"]) == still_open
