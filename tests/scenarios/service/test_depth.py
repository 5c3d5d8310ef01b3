"""Asking for a thorough review: by a comment, by a command, or in a folder's settings."""

import pytest

from reviewbot.core.comments import answers
from reviewbot.core.job_states import JobState
from reviewbot.core.plan import Plan
from reviewbot.sandbox.messages import Hang
from reviewbot.store import documents, jobs
from tests.support.service import wait_until
from tests.support.talk import BUG, summary_of

THOROUGH = 'depth = "thorough"\n'
LOCKED = '[[projects]]\nmatch = "acme"\nlocked = ["depth"]\n'
ASKED = {"asked": ["reviewbot"], "actor": "dev"}


def depths(service):
    """Those that the finished jobs were planned with."""
    done = (job for job in service.jobs if job.state == "done")
    return [documents.load(service.db, job.id, documents.PLAN, Plan).config.depth for job in done]


@pytest.fixture
def locked(tmp_path):
    (path := tmp_path / "locked.toml").write_text(LOCKED)
    return path


def test_a_comment_gets_one_thorough_review_of_a_paused_and_reviewed_head(world, talking):
    talk = talking().open()
    assert "`@reviewbot thorough review`" in talk.say("dev", "@reviewbot help")[0]
    assert talk.say("rita", "@reviewbot thorough review") == [answers.needs_role(world.terms)]
    talk.say("dev", "@reviewbot pause")
    assert "thorough" not in talk.summary
    calls = len(world.api.calls)

    assert talk.say("dev", "@ReviewBot please, Thorough  review!") == []
    assert any(BUG in call.request.text for call in world.api.calls[calls:])
    assert "tier · thorough" in talk.summary
    assert len(talk.mr.threads) == 1
    assert "tier · thorough" in world.cli("show", talk.service.jobs[-1].id).out

    talk.say("dev", "@reviewbot resume")
    talk.push()
    assert depths(talk.service) == ["standard", "thorough", "standard"]
    assert "thorough" not in talk.summary


def test_no_comment_lowers_the_depth(talking):
    talk = talking({".reviewbot.toml": THOROUGH})
    talk.say("dev", "@reviewbot full review")
    assert depths(talk.service) == ["thorough"]


def test_whoever_comments_is_told_of_a_lock(talking):
    talk = talking(rule='locked = ["depth"]')
    [answer] = talk.say("dev", "@reviewbot thorough review")
    assert "locked `depth`" in answer
    assert depths(talk.service) == ["standard"]


@pytest.mark.parametrize("then", [{}, ASKED], ids=["a push", "a push and a plain request"])
def test_a_push_that_overtakes_the_request_is_reviewed_thoroughly(world, start, then):
    mr = world.merge_request({"app.py": f"{BUG}\n"})
    service = start()
    world.api.inject(Hang(), times=1)
    service.tell(mr, full=True, **ASKED)
    wait_until(lambda: world.api.calls)
    # The full review that is under way is not enough, and a later job must not hide this one.
    service.tell(mr, thorough=True, **ASKED)
    wait_until(lambda: len(service.jobs) == 2)
    world.cli("rereview", mr.url, "--depth", "standard")

    mr.push({"app.py": f"{BUG}\nversion = 2\n"})
    service.tell(mr, **then)
    service.settle()

    assert [job.state for job in service.jobs] == ["cancelled"] * 3 + ["done"]
    assert depths(service) == ["thorough"]


def test_rereview_takes_a_depth_and_keeps_that_of_a_failed_job(world, start):
    mr = world.merge_request({"app.py": f"{BUG}\n"})
    world.cli("rereview", mr.url, "--depth", "thorough")
    assert "already waiting as job 1" in world.cli("rereview", mr.url).out
    jobs.end(world.db, 1, JobState.FAILED, "The model was down.")
    service = start()
    for choice in (("--failed", "--yes"), (mr.url,)):
        world.cli("rereview", *choice)
        service.settle()
    assert depths(service) == ["thorough", "standard"]


def test_a_shadow_has_the_depth_of_its_live_job(world, start):
    mr = world.merge_request({"app.py": f"{BUG}\n"})
    assert (
        world.cli("experiment", "start", "bare", "--project", "acme", "--shadow", "context=false").status == 0
    )
    service = start()
    service.tell(mr, thorough=True, **ASKED)
    service.settle()
    assert depths(service) == ["thorough", "thorough"]


def test_a_shadow_can_try_the_other_depth(world, start):
    mr = world.merge_request({"app.py": f"{BUG}\n"})
    assert (
        world.cli("experiment", "start", "deep", "--project", "acme", "--shadow", "depth=thorough").status
        == 0
    )
    service = start()
    service.tell(mr)
    service.settle()
    assert depths(service) == ["standard", "thorough"]


def test_the_option_reviews_a_reviewed_head_again_and_says_so(world):
    mr = world.merge_request({"app.py": f"{BUG}\n"})
    assert world.review(mr).json["depth"] == "standard"

    assert "tier, thorough" in world.cli("review", mr.url, "--depth", "thorough", "--dry-run").out
    assert "tier · thorough" in world.cli("review", mr.url, "--depth", "thorough", "--no-post").out
    review = world.review(mr, "--depth", "thorough").json
    assert (review["depth"], bool(review["reviewers"])) == ("thorough", True)
    assert "tier · thorough" in summary_of(mr)
    assert world.review(mr, "--depth", "deep").status == 2


def test_the_option_outranks_the_repository_but_not_the_operator(world, locked):
    mr = world.merge_request({"app.py": f"{BUG}\n"}, {".reviewbot.toml": THOROUGH})

    def planned(depth):
        plan = world.review(mr, "--dry-run", "--depth", depth).json
        return plan["depth"], " ".join(plan["notices"])

    assert planned("standard") == ("standard", "")
    world.set(REVIEWBOT_CONFIG=locked)
    depth, notices = planned("thorough")
    assert depth == "standard" and "this review is standard, not thorough" in notices
    assert "locked `depth`" in world.cli("rereview", mr.url, "--depth", "thorough", "--dry-run").out

    world.set(REVIEWBOT_CONFIG=None)
    world.cli("config", "set", "depth", "thorough")
    shown = world.cli("config", "show", "--format", "json").json
    assert shown["depth"] == {"value": "thorough", "source": "config set"}
    depth, notices = planned("standard")
    assert depth == "thorough" and "for the whole fleet" in notices


@pytest.mark.parametrize(
    ("changed", "depth"), [(["pay/a.py", "web/a.py"], "thorough"), (["web/a.py"], "standard")]
)
def test_a_folder_makes_every_change_that_touches_it_thorough(world, changed, depth):
    mr = world.merge_request(dict.fromkeys(changed, f"{BUG}\n"), {"pay/.reviewbot.toml": THOROUGH})
    plan = world.review(mr, "--dry-run").json
    assert (plan["depth"], plan["notices"]) == (depth, [])
