import pytest
from sqlalchemy import event

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import Stage
from reviewbot.intake import admission
from reviewbot.jobs.services import Services
from reviewbot.llm.conversation import Result
from reviewbot.settings import load_settings
from reviewbot.store import jobs, runs, setting_changes
from reviewbot.store.scheduling import leases, queue, workers
from reviewbot.store.schema import Run
from reviewbot.worker import scheduler
from tests.support.service import wait_until
from tests.support.world import numbered_lines, ref, reviewing, role_of

SMALL = {"app.py": numbered_lines(3)}


@pytest.fixture(autouse=True)
def quick_rechecks(monkeypatch):
    monkeypatch.setattr(scheduler, "_RECHECK_SECONDS", 0.2)


def admit(width=1):
    return admission.admit(Services(load_settings()), width, 0)


def test_a_project_with_a_backlog_does_not_starve_another(world):
    db = world.db
    workers.report_alive(db, "one", 1, 60)
    for project, iid in [("big", 1), ("big", 2), ("big", 3), ("small", 1)]:
        queue.enqueue(db, ref(project, iid), "webhook", ReviewRequest(post=False))
    order = []
    while started := admit():
        assert not admit()
        order.append(started[0].project)
        jobs.end(db, started[0].id, "cancelled", "")
    assert order == ["big", "small", "big", "big"]


def test_a_start_that_no_worker_took_is_no_attempt(world):
    db = world.db
    workers.report_alive(db, "one", 1, 60)
    queue.enqueue(db, ref("shop", 1), "webhook", ReviewRequest(post=False))
    [job] = admit()
    for _ in range(6):
        leases.retry_unsent(db, job, -1)
        [job] = leases.recover(db, -1)
    assert job.attempts == 0
    for stage in (Stage.PREPARE, Stage.WARM):
        job = leases.claim_job(db, job.id, job.epoch, stage, -1)
    assert [job.attempts for job in leases.recover(db, 60)] == [1]


def test_a_project_does_not_wait_behind_its_namesake_on_another_forge(world):
    db = world.db
    workers.report_alive(db, "one", 2, 60)
    for forge, number in [("gitlab", 1), ("gitlab", 2), ("other", 1)]:
        queue.enqueue(db, ChangeRef(forge, "shop", number), "webhook", ReviewRequest(post=False))
    assert [job.forge for job in admit()] == ["gitlab", "other"]


def test_a_project_does_not_share_its_budget_with_its_namesake_on_another_forge(world, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[[projects]]\nmatch = "shop"\nproject_day_budget_usd = 1\n'
    )
    world.set(REVIEWBOT_CONFIG=rules)
    db = world.db
    workers.report_alive(db, "one", 8, 60)
    costly = jobs.start(db, ChangeRef("gitlab", "shop", 1), "cli", ReviewRequest(post=False), 60)
    with db.write() as session:
        jobs.change(session, costly, charged_usd=2)
    for forge in ("gitlab", "other"):
        queue.enqueue(db, ChangeRef(forge, "shop", 2), "webhook", ReviewRequest(post=False))
    assert [job.forge for job in admit()] == ["other"]


def test_jobs_that_stay_held_are_put_off_in_one_statement(world):
    world.set(REVIEWBOT_DAY_BUDGET_USD=0)
    services = Services(load_settings())
    db = services.db
    workers.report_alive(db, "one", 8, 60)
    held = [queue.enqueue(db, ref("shop", n), "webhook", ReviewRequest(post=False)) for n in (1, 2, 3)]
    admit()
    statements = []
    event.listen(db.engine, "before_cursor_execute", lambda *sent: statements.append(sent[2]))

    assert admission.admit(services, 1, 600) == []

    assert sum(each.startswith("UPDATE") for each in statements) == 1
    assert {jobs.get(db, job.id).state for job in held} == {"held"}
    with queue.reading(db) as seen:
        assert not seen.due(())


def test_a_merge_request_has_one_job_at_a_time(world):
    db = world.db
    workers.report_alive(db, "one", 8, 60)
    first, second = (
        queue.enqueue(db, ref("shop", 1), "webhook", ReviewRequest(post=False)) for _ in range(2)
    )
    assert [job.id for job in admit() + admit()] == [first.id]
    jobs.end(db, first.id, "cancelled", "")
    assert [job.id for job in admit()] == [second.id]


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("day_budget_usd", "The overall budget for the day is spent. The review goes on at midnight UTC"),
        ("month_budget_usd", "The overall budget for the month is spent. The review goes on next month"),
        ("merge_request_budget_usd", "This {change}'s budget"),
    ],
)
@pytest.mark.both_forges
def test_a_spent_budget_holds_a_job_until_it_is_raised(world, start, key, reason):
    service, mr = start(), world.merge_request(SMALL)
    setting_changes.override(service.db, key, "0.0001", "ana")
    service.tell(mr)
    service.settle()
    mr.push({"app.py": numbered_lines(4)})
    service.tell(mr)
    service.settle()
    [note] = mr.bot_notes
    assert "The review is waiting" in note.body
    assert reason.format(change=world.terms.change) in note.body
    assert (service.jobs[1].state, mr.emoji) == ("held", [])
    # Its project's members can see it on the dashboard while it waits.
    assert service.jobs[1].project_id == mr.project.id

    setting_changes.override(service.db, key, None, "ana")
    wait_until(lambda: service.jobs[1].state == "done")
    service.settle()
    assert mr.bot_notes == [note]
    assert "waiting" not in note.body


@pytest.mark.both_forges
def test_a_closed_merge_request_does_not_say_that_it_waits(world, start):
    service, mr = start(REVIEWBOT_DAY_BUDGET_USD=0), world.merge_request(SMALL)
    service.tell(mr)
    service.settle()
    mr.close()
    service.tell(mr)
    service.settle()
    assert f"It was cancelled: the {world.terms.change} was closed." in mr.bot_notes[0].body


@pytest.mark.both_forges
def test_a_job_that_keeps_failing_ends_visibly_and_can_be_asked_for_again(world, start):
    service, mr = start(REVIEWBOT_ATTEMPTS=2, REVIEWBOT_LEASE_SECONDS=2), world.merge_request(SMALL)
    world.fail("fetch", 500, times=None)
    service.tell(mr)
    service.settle()
    service.tell(mr)
    service.settle()
    [note] = mr.bot_notes
    assert ([job.state for job in service.jobs], mr.emoji) == (["failed"], [])
    assert "Gave up after 2 attempts" in note.body
    assert "To try again" in note.body

    world.forge.clear_faults()
    service.tell(mr, asked=["reviewbot"])
    service.settle()
    assert mr.bot_notes == [note]
    assert "No problems found" in note.body


def test_overrides_reach_the_next_job_of_a_running_service(world, start):
    service = start()
    for key, value in {
        "reviewers.security.model": "claude-opus-5-5",
        "reviewers.performance.enabled": "false",
        "models.claude-sonnet-5-5.enabled": "false",
    }.items():
        setting_changes.override(service.db, key, value, "ana")
    own = {".reviewbot.toml": '[reviewers.security]\nmodel = "claude-haiku-5-5"\n'}
    world.script.wakes("security", "performance")
    service.tell(world.merge_request({"app.py": numbered_lines(150)}, own))
    service.settle()
    used = {role_of(call.request): call.request.model for call in reviewing(world.api)}
    assert used == {"security": "claude-opus-5-5", "code_quality": "claude-sonnet-5"}


def test_turning_the_only_reviewer_off_approves_nothing_unread(world, start):
    service, mr = start(REVIEWBOT_APPROVE="true"), world.merge_request(SMALL)
    for reviewer in ("generalist", "code_quality"):
        setting_changes.override(service.db, f"reviewers.{reviewer}.enabled", "false", "ana")
    service.tell(mr)
    service.settle()
    assert (world.api.calls, mr.approvals, len(mr.bot_notes)) == ([], [], 1)


def test_a_finished_run_gives_its_thread_to_the_next_job(world):
    db = world.db
    workers.report_alive(db, "one", 2, 60)
    _, second = (queue.enqueue(db, ref("shop", iid), "webhook", ReviewRequest(post=False)) for iid in (1, 2))
    [job] = admit(2)
    team = [
        Run(job_id=job.id, part=0, reviewer=name, model="m", effort="low", state="running") for name in "ab"
    ]
    with db.write() as session:
        session.add_all(team)
    assert not admit()
    runs.finish(db, team[0], "done", "", Result(state="done"))
    assert [job.id for job in admit()] == [second.id]
    runs.finish(db, team[1], "done", "", Result(state="done"))
    assert jobs.get(db, job.id).width == 1


@pytest.mark.parametrize(("spent", "starts"), [(194, True), (196, False)])
def test_no_job_starts_that_could_pass_the_days_budget(world, spent, starts):
    db = world.db
    workers.report_alive(db, "one", 8, 60)
    earlier = jobs.start(db, ref("shop", 1), "cli", ReviewRequest(post=False), 60)
    with db.write() as session:
        jobs.change(session, earlier, charged_usd=spent)
    queue.enqueue(db, ref("shop", 2), "webhook", ReviewRequest(post=False))
    assert bool(admit()) == starts
