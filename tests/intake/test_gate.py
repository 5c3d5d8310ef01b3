"""The gate, through the service and the command."""

import pytest

from reviewbot.cli.review.gating import gate_following, show_gate
from reviewbot.core.inbox_events import WHOLE_PROJECT, ApprovalChange, RefreshEvent, RerunEvent
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import JobState, Origin
from reviewbot.intake.refresh import refresh
from reviewbot.jobs import gate as gate_module
from reviewbot.jobs.services import Services
from reviewbot.sandbox.gitlab.commit_statuses import start_pipeline
from reviewbot.settings import load_settings
from reviewbot.store import events, jobs
from reviewbot.store.scheduling import queue
from tests.support.gates import gate, shown, with_pipeline
from tests.support.talk import BUG, merge_request_with_people
from tests.support.world import finding, ref_of, submit

pytestmark = pytest.mark.both_forges
on_gitlab = pytest.mark.only_on("gitlab", reason="A status is a job of a pipeline.")
CRITICAL = finding("app.py", 1, BUG, "critical", "Divides by zero")


@pytest.fixture
def talk(world, talking):
    talk = talking(REVIEWBOT_GATE="true")
    with_pipeline(talk.mr)
    world.script.findings = []
    return talk


@pytest.fixture
def mr(world):
    world.set(REVIEWBOT_GATE="true")
    mr = with_pipeline(merge_request_with_people(world))
    world.script.findings = []
    return mr


def send(talk, event, **other):
    events.add(talk.service.db, ref_of(talk.mr)._replace(**other), event)
    talk.service.wake()
    talk.service.settle()


def gates_during_reviews(world, mr):
    seen = []
    world.script.answers["generalist"] = lambda _: seen.append(gate(mr)) or submit()
    world.script.answers["code_quality"] = world.script.answers["generalist"]
    return seen


def test_it_is_pending_during_each_review_and_passes_after(world, talk):
    seen = gates_during_reviews(world, talk.mr)
    talk.open()
    assert gate(talk.mr) == "pass"

    talk.say("dev", "@reviewbot full review")
    assert (seen, gate(talk.mr)) == (["pending", "pending"], "pass")


def test_it_follows_a_dismissal_its_undoing_and_break_glass(world, talk):
    world.script.findings = [CRITICAL]
    mr = talk.open().mr
    assert shown(mr) == ("fail", "A critical finding is open. Fix it, or have it dismissed.")

    for resolved, state in ((True, "pass"), (False, "fail")):
        mr.resolve("mia", mr.threads[0], resolved)
        send(talk, RefreshEvent())
        assert gate(mr) == state
    talk.say("mia", "break glass: the site is down")
    assert gate(mr) == "pass"


def test_a_queued_review_makes_it_pending_without_the_notes_unless_glass_was_broken(world, mr):
    services = Services(load_settings())
    ref = ref_of(mr)

    def notes_read_for_a_queued_review():
        queue.enqueue(services.db, ref, Origin.REQUEST, ReviewRequest(head=mr.head, full=True))
        before = len(world.asked("read notes"))
        gate_module.update_gate(services, ref)
        return len(world.asked("read notes")) - before

    assert (notes_read_for_a_queued_review(), gate(mr)) == (0, "pending")
    mr.comment("mia", "break glass: the site is down")
    refresh(services, ref)
    assert (notes_read_for_a_queued_review(), gate(mr)) == (2, "pass")


def test_an_unread_file_fails_it_until_a_writer_approves(talk):
    talk.mr.push({"tool.bin": b"\x7fELF\x00\x01"})
    mr = with_pipeline(talk.mr)
    talk.open()
    assert gate(mr) == "fail"

    for act, state in ((mr.approve, "pass"), (mr.unapprove, "fail")):
        act(talk.world.forge.site.user("dev"))
        send(talk, ApprovalChange(actor="dev"))
        assert gate(mr) == state


def test_a_new_target_takes_the_pass_away_even_while_paused(talk):
    mr = talk.open().mr
    talk.say("dev", "@reviewbot pause")
    mr.project.commit("release", {"other.py": "other = 1\n"})
    mr.retarget("release")
    talk.service.tell(mr)
    talk.service.settle()

    assert shown(mr) == ("pending", "Not reviewed: it is paused. Comment `@reviewbot review`.")


def test_a_held_job_leaves_it_pending(talking):
    talk = talking(rule="gate = true\nday_budget_usd = 0")
    with_pipeline(talk.mr)
    state, text = shown(talk.open().mr)
    assert (state, "budget" in text) == ("pending", True)


@pytest.mark.parametrize("closes", [True, False], ids=["closed", "pushed to"])
def test_a_second_change_with_the_same_head_holds_the_pass_back(talk, closes):
    mr = talk.open().mr
    mr.project.commit("release", {"other.py": "other = 1\n"})
    mr.project.set_branch("copy", mr.head)
    other = with_pipeline(mr.project.open_merge_request("copy", "release", draft=True))
    talk.service.tell(other)
    talk.service.settle()
    talk.say("dev", "@reviewbot full review")
    assert (gate(mr), gate(other)) == ("pending", "pending")
    assert f"{other.iid} has this same commit" in shown(mr)[1]

    if closes:
        other.close()
    else:
        other.push({"more.py": "more = 1\n"})
    talk.post(other.hook("close" if closes else "update"))
    assert gate(mr) == "pass"


@pytest.mark.parametrize("named", [True, False], ids=["by its id", "by its head"])
def test_a_rerun_reviews_in_full_unless_it_is_of_an_older_head(world, talk, named):
    mr = talk.open().mr
    asker = {"actor": "dev", "actor_id": world.forge.site.user("dev").id}
    for head in ("0" * 40, mr.head):
        send(talk, RerunEvent(head=head, **asker), number=mr.iid if named else WHOLE_PROJECT)

    assert [job.request["full"] for job in talk.service.jobs] == [False, True]


@pytest.mark.parametrize("rule", ['mode = "silent"', "gate = false"])
def test_a_rule_keeps_it_off(talking, rule):
    talk = talking(rule=f'[[projects]]\nmatch = "acme"\n{rule}', REVIEWBOT_GATE="true")
    with_pipeline(talk.mr)
    talk.open()
    assert ([job.state for job in talk.service.jobs], gate(talk.mr)) == (["done"], None)


def test_by_default_it_is_on_only_where_it_blocks_nothing(world, mr):
    world.set(REVIEWBOT_GATE=None)
    world.review(mr)
    assert gate(mr) == {"github": "pass", "gitlab": None}[world.forge.kind]


def test_the_command_sets_it_only_when_it_posts(world, mr):
    seen = gates_during_reviews(world, mr)
    world.review(mr, "--no-post")
    assert gate(mr) is None

    world.review(mr)
    assert (seen, gate(mr)) == ([None, "pending"], "pass")


def test_a_refusal_loses_no_review(world, mr):
    world.forge.inject("POST", "/statuses/", 403, times=9)
    ran = world.review(mr)
    assert (ran.status, len(mr.bot_notes), gate(mr)) == (0, 1, None)
    assert "The gate was not set." in ran.err


@pytest.mark.parametrize("overtaken", [False, True])
def test_a_failed_run_fails_it_unless_another_has_posted_since(world, mr, overtaken):
    services = Services(load_settings())
    job = jobs.start(services.db, ref_of(mr), Origin.CI, ReviewRequest(), 60)
    with gate_following(services, job):
        if overtaken:
            world.review(mr)
        jobs.end(services.db, job.id, JobState.FAILED, "The model is down.")

    assert gate(mr) == ("pass" if overtaken else "fail")


def test_a_job_for_an_older_head_leaves_it_alone(world, mr):
    world.review(mr)
    services = Services(load_settings())
    job = jobs.start(services.db, ref_of(mr), Origin.CI, ReviewRequest(head="0" * 40), 60)
    with gate_following(services, job):
        assert gate(mr) == "pass"


def test_a_pass_that_is_outdated_as_it_is_written_is_mended(world, mr):
    world.set(REVIEWBOT_GATE="false")
    world.review(mr)
    world.set(REVIEWBOT_GATE="true")
    mr.project.commit("release", {"other.py": "other = 1\n"})
    world.forge.before("POST", "/statuses/", lambda: mr.retarget("release"))

    gate_module.update_gate(Services(load_settings()), ref_of(mr))
    assert gate(mr) == "pending"


@on_gitlab
@pytest.mark.parametrize("kind", ["branch", "head", "merge"])
def test_it_joins_the_merge_requests_pipeline_and_masks_no_failure(world, mr, kind):
    pipeline = start_pipeline(mr, {"test": "failed"}, kind)
    world.review(mr)
    assert (mr.head_pipeline, gate(mr), pipeline.status) == (pipeline, "pass", "failed")


@on_gitlab
@pytest.mark.parametrize("lack", ["none", "broken", "of an older head"])
def test_it_never_stands_in_for_a_pipeline(world, mr, lack):
    if lack == "of an older head":
        mr.push({"more.py": "more = 1\n"})
    else:
        mr.head_pipeline = start_pipeline(mr, {}) if lack == "broken" else None

    assert world.review(mr).status == 0
    assert not [request for request in world.forge.requests if "/statuses/" in request.path]


@on_gitlab
@pytest.mark.parametrize("kind", ["branch", "merge"])
def test_a_new_pipeline_gets_it_too(world, talk, kind):
    world.script.findings = [CRITICAL]
    pipeline = start_pipeline(talk.open().mr, {"test": "success"}, kind)
    talk.post(pipeline.hook())
    assert pipeline.status == "failed"


@on_gitlab
@pytest.mark.parametrize("by_the_bot", [False, True])
def test_a_job_with_its_name_does_not_keep_it_out(world, mr, by_the_bot):
    """The CI template's own job has that name."""
    pipeline = start_pipeline(mr, {"reviewbot": "success", "reviewbot gate": "success"})
    for job in pipeline.statuses if by_the_bot else ():
        job.author = world.gitlab.bot
    world.script.findings = [CRITICAL]
    world.review(mr)
    assert [job.status for job in pipeline.latest.values()] == ["success", "success", "failed"]


@on_gitlab
@pytest.mark.parametrize("status", [409, 400])
def test_a_write_that_collides_with_another_is_tried_again(world, mr, status):
    world.review(mr)
    mr.project.commit("release", {"other.py": "other = 1\n"})
    mr.retarget("release")
    world.forge.inject("POST", "/statuses/", status)
    show_gate(Services(load_settings()), ref_of(mr))
    assert gate(mr) == "pending"


@on_gitlab
def test_a_forks_change_with_the_same_head_holds_nothing_back(world, mr):
    mr.project.open_merge_request(mr.source_branch, source_project=mr.project.fork("stranger/shop"))
    world.review(mr)
    assert gate(mr) == "pass"
