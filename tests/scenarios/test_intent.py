"""Reviewers get a change's issues, commit messages and branch, and the summary says what the change leaves out."""

import pytest

from reviewbot.core.background import Background, Issue
from reviewbot.core.config.policy import Policy, Rollout, Rule
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.plan import Source
from reviewbot.core.prompting.background import background_block
from reviewbot.core.review_state import Version
from reviewbot.forge.github.intent import closing_links
from reviewbot.jobs.review.intent import _is_no_stricter
from reviewbot.resources import prompt
from reviewbot.sandbox.messages import Reply
from tests.support.story import Story, code
from tests.support.world import calls_by, ref

KEY = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"


@pytest.fixture
def story(world, tmp_path):
    return Story(world, tmp_path)


def lead_request(world):
    return calls_by(world.api, "generalist", "code_quality")[-1].request


def lead_says(world, unmet):
    answer = Reply(tool_calls=[("submit_findings", {"findings": [], "unmet": unmet})])
    world.script.answers |= {"generalist": answer, "code_quality": answer}


def link(story, *issues):
    story.mr.description = "\n".join(f"Closes {path}#{issue.iid}" for path, issue in issues)


def other_project(world, path, *, public):
    project = world.forge.add_project(path, {"README.md": "Other.\n"})
    if world.forge.kind == "gitlab":
        project.public = public
    elif public:
        project.visibility = "public"
    return project


@pytest.mark.both_forges
def test_what_is_left_out_is_listed_until_a_push_adds_it(world, story):
    issue = story.mr.project.add_issue("Totals", f"Round them.\n## Patches\nUse {KEY}")
    link(story, ("", issue))
    story.mr.project.commit("feature", {"b.py": "b = 1\n"}, message="Change values\n\nPrices are in cents.")
    lead_says(
        world, [{"issue": 1, "missing": "Rounding, @all\n/merge"}, {"issue": 9, "missing": "No such"}, 3]
    )

    result = story.review().json

    request = lead_request(world)
    assert "> Totals\n> \n> Round them.\n> ## Patches\n> Use [masked credential]" in request.text
    assert "> - Prices are in cents." in request.text and request.text.count("Change values") == 1
    assert "## Branch\n> feature" in request.text and prompt("addenda/issues") in request.brief
    assert not any("Round them" in call.request.text for call in calls_by(world.api, "router"))
    assert result["verdict"] == "approved"
    assert f"- `#{issue.iid}`: Rounding, `@all` /merge" in story.summary and "No such" not in story.summary

    story.review()
    assert "Rounding" in story.summary

    lead_says(world, "malformed")
    story.mr.project.commit("feature", {"app.py": code("total = round(price)")}, message="Round totals")
    assert story.review().json["verdict"] == "approved"
    request = lead_request(world)
    assert "since the last review\n> - Round totals" in request.text and "in cents" not in request.text
    assert "Rounding" not in story.summary


@pytest.mark.both_forges
def test_another_projects_issue_is_read_only_if_it_is_public_and_the_operator_allows(world, story, tmp_path):
    rules = {"pinned": 'providers = ["anthropic"]', "off": 'mode = "off"', "guarded": 'never_send = ["x"]'}
    (tmp_path / "operator.toml").write_text(
        "".join(f'[[projects]]\nmatch = "acme/{name}"\n{rule}\n' for name, rule in rules.items())
    )
    world.set(REVIEWBOT_CONFIG=tmp_path / "operator.toml")
    names = [*rules, "private", "open"]
    projects = [other_project(world, f"acme/{name}", public=name != "private") for name in names]
    link(story, *((project.path, project.add_issue(f"Wish of {project.path}")) for project in projects))

    story.review()

    assert [name for name in names if f"Wish of acme/{name}" in lead_request(world).text] == ["open"]


@pytest.mark.parametrize(
    ("own", "read"), [(["anthropic"], True), (["anthropic", "openai", "bedrock"], False)]
)
def test_a_pinned_projects_issue_is_read_only_within_its_pin(own, read):
    def pinned_to(providers):
        rollout = Rollout(projects=[Rule(match="acme", providers=providers)])
        return Policy([ref("acme/shop", 1)], rollout, "comment", ReviewConfig(), [])

    assert _is_no_stricter(pinned_to(["anthropic", "openai"]), pinned_to(own)) == read


@pytest.mark.only_on("gitlab", reason="GitHub has no such issues")
@pytest.mark.parametrize("confidential", [True, False])
def test_a_confidential_or_members_only_issue_goes_nowhere(world, story, tmp_path, confidential):
    project = story.mr.project
    if not confidential:
        project.public, project.issues_access_level = True, "private"
    link(story, ("", project.add_issue("Embargoed", "Embargoed", confidential=confidential)))

    ran = story.review()

    request = lead_request(world)
    assert "Embargoed" not in request.text + ran.out + ran.err and "unmet" not in request.brief
    assert not any(b"Embargoed" in path.read_bytes() for path in tmp_path.glob("job1/*") if path.is_file())


@pytest.mark.only_on("github", reason="the keywords are read only there")
def test_keywords_link_an_issue_where_the_target_is_not_the_default_branch(world):
    project = world.merge_request({"a.py": "a = 1\n"}).project
    project.set_branch("release", project.branches["main"])
    issue = project.add_issue("Wish for a release")
    world.review(
        project.open_merge_request("feature", "release", description=f"Fixes #{issue.iid}, fixes #1")
    )
    text = lead_request(world).text
    assert "Wish for a release" in text and "Linked issue 2" not in text


@pytest.mark.both_forges
def test_a_forge_that_fails_is_asked_once_and_the_review_goes_on(world, story):
    world.fail("read commits", 502)
    assert story.review().json["verdict"] == "approved"
    assert "Commit messages" not in lead_request(world).text


def test_closing_keywords_count_only_in_prose():
    text = (
        "**Fixes** #1, closes: a/b#2, resolved https://git.test/c/d/issues/3, fix GH-4, see #5, prefixes #6\n\n"
        "`fixes #7` <!-- fixes #8 --> fixes https://other.test/c/d/issues/9 fixes a/..#10\n\n    fixes #11"
    )
    assert closing_links(text, "o/r", "https://git.test") == [("o/r", 1), ("a/b", 2), ("c/d", 3), ("o/r", 4)]


@pytest.mark.parametrize("room", [-1, 150, 400, 700, 2000])
def test_background_takes_no_more_than_its_room(room):
    source = Source(
        version=Version(base="a", head="b"),
        target_branch="main",
        trusted="a",
        title="Title",
        branch="feature",
        issues=[Issue(title="Wish", text="é" * 100)],
        background=[Background(heading="Log", text="x" * 200)],
    )
    written = background_block(source, room, 100)
    assert len(written.text.encode()) + 100 * written.has_issues <= max(room, 0)
    assert (written.has_issues, written.is_whole) == (room >= 700, room == 2000)
