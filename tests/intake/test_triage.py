import threading

import pytest

from reviewbot.core.errors import TransientError
from reviewbot.intake.sweep import sweep
from reviewbot.sandbox.messages import Hang
from reviewbot.store import connections, jobs, setting_changes
from tests.support.service import wait_until
from tests.support.world import finding, numbered_lines, reviewing, role_of, submit

pytestmark = pytest.mark.both_forges
SMALL = {"app.py": numbered_lines(3)}


def states(service):
    return [job.state for job in service.jobs]


def hanging(world, service, mr, **details):
    """Starts a review that stays in its first call."""
    world.api.inject(Hang(), when=lambda request: role_of(request) != "router")
    service.tell(mr, **details)
    return wait_until(lambda: [call for call in world.api.calls if call.fault])[0]


def test_repeated_and_late_events_give_one_review_of_the_newest_head(world, start):
    service = start(REVIEWBOT_APPROVE="true")
    mr = world.merge_request(SMALL)
    old, new = mr.head, mr.push({"app.py": numbered_lines(8)})
    world.script.findings = [finding("app.py", 7, "value_7 = 7")]

    for head in (old, new, new, old):
        service.tell(mr, head=head)
    service.settle()

    assert [(job.head, job.verdict) for job in service.jobs] == [(new, "approved_with_comments")]
    assert (len(mr.bot_notes), len(mr.approvals), len(mr.emoji)) == (2, 1, 0)


def test_drafts_edits_and_the_bots_own_events_are_skipped_until_someone_asks(world, start):
    service = start()
    draft, plain = world.merge_request(SMALL, draft=True), world.merge_request(SMALL)
    service.tell(draft)
    service.tell(plain, code_changed=False)
    service.tell(plain, actor="reviewbot", asked=["reviewbot"])
    service.settle()
    assert not service.jobs

    service.tell(draft, asked=["reviewbot"], code_changed=False)
    service.settle()
    assert states(service) == ["done"]


@pytest.mark.parametrize("draft", [False, True], ids=["unasked", "asked for on a draft"])
def test_a_newer_push_hangs_up_and_gets_the_review(world, start, draft):
    service, mr = start(), world.merge_request(SMALL, draft=draft)
    call = hanging(world, service, mr, asked=["reviewbot"] if draft else [])
    wait_until(lambda: mr.emoji == ["eyes"])

    mr.push({"app.py": numbered_lines(4)})
    service.tell(mr)
    wait_until(lambda: call.hung_up)
    service.settle()

    assert states(service) == ["cancelled", "done"]
    assert (service.jobs[1].head, len(mr.bot_notes), mr.emoji) == (mr.head, 1, [])


def test_a_close_cancels_and_a_reopen_reviews(world, start):
    service, mr = start(), world.merge_request(SMALL)
    hanging(world, service, mr)
    mr.close()
    service.tell(mr)
    service.settle()
    assert (states(service), mr.bot_notes, mr.emoji) == (["cancelled"], [], [])

    mr.reopen()
    service.tell(mr)
    service.settle()
    assert states(service) == ["cancelled", "done"]


def test_a_job_that_a_person_cancelled_stays_cancelled(world, start):
    service, mr = start(), world.merge_request(SMALL)
    hanging(world, service, mr, asked=["reviewbot"])
    jobs.end(service.db, service.jobs[0].id, "cancelled", "by ana", by="ana")
    sweep(service.services, 0)
    service.settle()
    assert states(service) == ["cancelled"]


def test_a_job_that_a_merge_overtakes_reports_critical_findings(world, start):
    service, mr = start(), world.merge_request(SMALL)

    def merged_meanwhile(request):
        mr.merge()
        service.tell(mr)
        return submit(finding("app.py", 1, "value_1 = 1", "critical"))

    world.script.answers["generalist"] = merged_meanwhile
    service.tell(mr)
    service.settle()
    assert (states(service), len(mr.threads)) == (["done"], 1)


@pytest.mark.parametrize("change", ["draft", "bot", "budget", "target", "unseen head"])
def test_a_change_withdraws_the_approval_though_no_review_follows(world, start, change):
    service, mr = start(REVIEWBOT_APPROVE="true"), world.merge_request(SMALL)
    service.tell(mr)
    service.settle()
    service.tell(mr, code_changed=False)
    service.settle()
    assert mr.approvals == ["reviewbot"]

    setting_changes.override(service.db, "day_budget_usd", "0", "ana")
    if change == "target":
        mr.project.set_branch("stable", "main")
        mr.retarget("stable")
    elif change != "unseen head":
        mr.push({"app.py": numbered_lines(4)})
    if change == "draft":
        mr.title = "Draft: more"
    service.tell(
        mr,
        actor="reviewbot" if change == "bot" else "",
        head="f" * 40 if change == "unseen head" else mr.head,
    )
    service.settle()
    assert (mr.approvals, len(reviewing(world.api))) == ([], 1)


def test_a_slow_event_keeps_its_merge_request_to_itself(world, start, monkeypatch):
    service, mr = start(REVIEWBOT_LEASE_SECONDS=1), world.merge_request(SMALL, draft=True)
    connect, entered = connections.connect, []

    def slow(db, forge, path):
        entered.append(path)
        threading.Event().wait(1.6 if len(entered) == 1 else 0)
        connect(db, forge, path)

    monkeypatch.setattr(connections, "connect", slow)
    service.tell(mr)
    wait_until(lambda: entered)
    start()
    service.settle()
    assert len(entered) == 1


def test_the_sweep_finds_a_missed_head_though_another_project_fails(world, start):
    service = start()
    broken, missed = world.merge_request(SMALL), world.merge_request(SMALL)
    for path in (broken.project.path, missed.project.path, "acme/deleted"):
        connections.connect(service.db, world.forge.kind, path)
    world.forge.inject("GET", "shop1/(merge_requests|pulls)", 401, times=None)

    with pytest.raises(TransientError, match=r"for (github:)?acme/shop1\.$"):
        sweep(service.services, 0)
    service.settle()
    assert [job.project for job in service.jobs] == ["acme/shop2"]

    world.forge.clear_faults()
    sweep(service.services, 0)
    service.settle()
    assert states(service) == ["done", "done"]
