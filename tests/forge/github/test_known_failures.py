"""What has gone wrong for other reviewers on GitHub, each through a whole `reviewbot review`."""

import pytest

from reviewbot.core.notes.markers import Raised, read_marker
from reviewbot.forge.github import rate_limits
from reviewbot.forge.github.reviews import signed
from tests.support.world import finding, numbered_lines

pytestmark = pytest.mark.usefixtures("lead_alone")


def bug(line, path="app.py", severity="warning"):
    return finding(path, line, f"value_{line} = {line}", severity, f"Bug {line} in {path}")


def lines_of(mr):
    return sorted(thread.position["new_line"] for thread in mr.threads)


def summary(mr):
    [note] = (note for note in mr.bot_notes if not note.position)
    return note.body


def fix(world, mr):
    [thread] = mr.threads
    world.script.findings = []
    world.script.fixed = [read_marker(thread.body, Raised).finding.key]
    world.script.ruling = "fixed"
    mr.push({"app.py": numbered_lines(5).replace("value_2 = 2", "value_2 = 20")})
    return world.review(mr)


@pytest.mark.parametrize("keeps_refused_review", [False, True])
def test_one_bad_line_neither_loses_nor_doubles_the_review(world, keeps_refused_review):
    world.forge.site.saves_refused_reviews = keeps_refused_review
    before = numbered_lines(40)
    mr = world.merge_request(
        {"app.py": numbered_lines(5), "old.py": before + "end = 1\n"}, {"old.py": before}
    )
    world.script.findings = [bug(2), bug(4), finding("old.py", 41, "end = 1", title="On a refused line")]

    def move_out_of_the_diff():
        params = world.forge.requests[-1].params
        for place in params.get("comments") or [params.get("variables", {}).get("input", params)]:
            if place.get("path") == "old.py":
                place["line"] = 1

    world.forge.before("POST", "", move_out_of_the_diff, times=None)
    world.review(mr)
    assert lines_of(mr) == [2, 4]
    assert [review.state for review in mr.reviews] == ["COMMENTED"]
    assert "On a refused line" in summary(mr)


@pytest.mark.parametrize("route", ["/reviews$", "/events$", "/issues/1/comments$"])
@pytest.mark.parametrize(("status", "saved"), [(422, True), (502, True), (502, False)])
def test_a_write_that_fails_is_looked_at_before_it_is_repeated(world, mr, route, status, saved):
    world.script.findings = [bug(2), bug(4)]
    world.forge.inject("POST", route, status, after=saved)
    world.review(mr)
    assert status in [request.status for request in world.forge.requests]
    assert lines_of(mr) == [2, 4]
    assert [kind for _, kind in mr.notifications] == ["review", "comment"]


def start_review(change, mr, body):
    change.forge.client.repository(mr.project.path).post(f"pulls/{mr.iid}/reviews", body=body)


def test_a_leftover_pending_review_is_removed(world, mr, change):
    start_review(change, mr, signed("From a job that died."))
    world.script.findings = [bug(2), bug(4)]
    world.review(mr)
    assert (lines_of(mr), [review.state for review in mr.reviews]) == ([2, 4], ["COMMENTED"])


def test_the_pending_review_of_the_tokens_owner_is_left_alone(world, mr, change):
    start_review(change, mr, "My own thoughts.")
    world.script.findings = [bug(2), bug(4)]
    world.review(mr)
    assert [(review.state, review.body) for review in mr.reviews] == [("PENDING", "My own thoughts.")]
    assert "Bug 2" in summary(mr)


def test_a_bot_that_may_not_resolve_says_so_and_goes_on(world, mr):
    world.set(GITHUB_TOKEN=world.forge.actions_token(mr.project))
    world.script.findings = [bug(2)]
    world.review(mr)
    assert "does not let the bot resolve" not in summary(mr)
    assert fix(world, mr).status == 0
    [thread] = mr.unresolved
    assert len(thread.notes) == 2
    assert summary(mr).count("does not let the bot resolve") == 1


@pytest.mark.parametrize("may_dismiss", [True, False])
def test_a_request_for_changes_does_not_outlive_its_finding(world, mr, may_dismiss):
    world.set(REVIEWBOT_APPROVE="true")
    mr.project.dismissers = None if may_dismiss else []
    world.script.findings = [bug(2, severity="critical")]
    world.review(mr)
    assert mr.changes_requested == ["reviewbot"]
    fix(world, mr)
    assert (mr.changes_requested, mr.approvals) == ([], ["reviewbot"])
    assert "dismiss its request" not in summary(mr)


def test_a_request_for_changes_that_cannot_be_lifted_says_that_it_is_stale(world, mr):
    world.set(REVIEWBOT_APPROVE="true", GITHUB_TOKEN=world.forge.actions_token(mr.project))
    mr.project.dismissers = []
    world.script.findings = [bug(2, severity="critical")]
    world.review(mr)
    fix(world, mr)
    [review] = mr.verdicts
    assert "dismiss its request" in review.body
    assert "dismiss its request" in summary(mr)


def test_the_bot_finds_its_threads_though_graphql_drops_its_suffix(world, mr):
    world.set(GITHUB_TOKEN=world.forge.actions_token(mr.project))
    world.script.findings = [bug(2), bug(4)]
    world.review(mr)
    world.review(mr, "--full")
    assert (lines_of(mr), len(mr.bot_notes)) == ([2, 4], 3)


def test_a_change_too_large_for_the_diff_api_is_reviewed_from_git(world):
    world.set(REVIEWBOT_EXCLUDE='["data/*"]')
    mr = world.merge_request(
        {"app.py": numbered_lines(5)} | {f"data/{n}.txt": "x\n" * 70 for n in range(301)}
    )
    world.script.findings = [bug(2)]
    world.review(mr)
    assert lines_of(mr) == [2]
    assert not [
        each
        for each in world.forge.requests
        if each.path.endswith("/files") or "diff" in each.headers["Accept"]
    ]


def test_posting_does_not_loop_on_a_secondary_limit(world, mr, monkeypatch):
    # So that the minute which GitHub asks for is too long to wait.
    monkeypatch.setattr(rate_limits, "_LONGEST_WAIT_SECONDS", 1)
    world.script.findings = [bug(2), bug(4)]
    world.forge.rate_limit("POST", "/reviews$", times=None)
    ran = world.review(mr)
    assert "limiting our requests" in ran.err + ran.out
    assert [request.status for request in world.forge.requests].count(403) == 1
    assert world.forge.requests[-1].status == 403
