import io

import pytest
from sqlalchemy import select, update

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.sandbox.gitlab.site import MAINTAINER, OWNER
from reviewbot.sandbox.messages import Hang
from reviewbot.store import connections, jobs
from reviewbot.store.ledger import call_rows
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Document, Job
from tests.support.service import wait_until
from tests.support.world import finding, reviewing, role_of

CHANGE = {"shop.py": "price = 1\n"}
HOOK = "https://review.example.com/webhook"


def past_job(world, project, iid=1, days=0, **values):
    db = world.db
    job = queue.enqueue(db, ChangeRef(world.forge.kind, project, iid), "webhook", ReviewRequest(post=False))
    with db.write() as session:
        values = {"state": "done", "created_at": job.created_at - days * 86_400, **values}
        session.execute(update(Job).where(Job.id == job.id).values(**values))
    return job.id


def listed(world, *options):
    return world.cli("jobs", "--format", "json", *options).json


def operators_file(world, tmp_path, text):
    (tmp_path / "rules.toml").write_text(text)
    world.set(REVIEWBOT_CONFIG=tmp_path / "rules.toml")


@pytest.mark.both_forges
def test_rereview_reads_an_unchanged_head_again_and_repeats_nothing(world, start):
    mr = world.merge_request(CHANGE)
    world.script.findings = [finding("shop.py", 1, "price = 1")]
    service = start()
    service.tell(mr)
    service.settle()
    ran = world.cli("rereview", mr.url)
    service.settle()
    assert ran.status == 0 and "No worker" not in ran.out
    again = service.jobs[1]
    assert (again.origin, again.state, again.head) == ("admin", "done", mr.head)
    assert call_rows.calls_of(service.db, again.id)
    assert len(mr.threads) == 1 and len(mr.bot_notes) == 2


@pytest.mark.both_forges
def test_rereview_says_that_no_worker_is_alive_and_queues_once(world):
    mr = world.merge_request(CHANGE)
    assert "No worker is alive" in world.cli("rereview", mr.url).out
    assert "already waiting as job 1" in world.cli("rereview", mr.url).out
    assert len(listed(world)) == 1


@pytest.mark.both_forges
def test_rereview_follows_the_mode(world, tmp_path):
    off, silent = world.merge_request(CHANGE), world.merge_request(CHANGE)
    rules = '[[projects]]\nmatch = "acme"\nmode = "silent"\n[[projects]]\nmatch = "acme/shop1"\nmode = "off"'
    operators_file(world, tmp_path, rules)
    past_job(world, off.project.path)
    assert world.cli("rereview", off.url).status == 2
    assert "turned off" in world.cli("rereview", "--project", "acme", "--yes").out
    assert not world.forge.requests
    world.cli("rereview", silent.url)
    assert not jobs.get(world.db, 2).request["post"]


@pytest.mark.both_forges
def test_bulk_takes_open_merge_requests_whose_latest_job_failed_lately(world):
    failed, mended, closed, old = (world.merge_request(CHANGE) for _ in range(4))
    for mr in (failed, mended, closed, old):
        past_job(world, mr.project.path, days=3 * (mr is old), state="failed", verdict="no_verdict")
    past_job(world, mended.project.path, verdict="approved")
    closed.close()
    choice = ("rereview", "--failed", "--since", "2d", "--project", "acme")
    assert f"1 {world.terms.change}. Estimated cost: about $0.0" in world.cli(*choice, "--dry-run").out
    assert not listed(world, "--state", "queued") and not world.api.calls
    world.cli(*choice, "--yes")
    assert [job["project"] for job in listed(world, "--state", "queued")] == [failed.project.path]


@pytest.mark.parametrize(("answer", "status", "queued"), [("y\n", 0, 1), ("n\n", 0, 0), ("", 2, 0)])
def test_bulk_asks_first(world, monkeypatch, answer, status, queued):
    past_job(world, world.merge_request(CHANGE).project.path)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert world.cli("rereview", "--since", "1h").status == status
    assert len(listed(world, "--state", "queued")) == queued


@pytest.mark.parametrize(
    ("command", "mend"),
    [
        ("rereview", "--project"),
        ("jobs --since yesterday", "7d"),
        ("cancel 99999999999", "reviewbot jobs"),
        ("cancel acme/shop", "whole address"),
        ("config set reviewers.securty.effort low", "security"),
        ("config set reviewers.security.effort huge", "medium"),
        ("config unset model", "not overridden"),
        ("connect acme --url review.example.com", "https://"),
        (f"connect acme --url {HOOK}", "REVIEWBOT_WEBHOOK_SECRET"),
    ],
)
def test_a_mistake_is_refused_with_its_mend(world, command, mend):
    ran = world.cli(*command.split())
    assert ran.status == 2 and mend in ran.err


@pytest.mark.both_forges
def test_cancel_hangs_up_on_the_model_and_the_job_stays_cancelled(world, start):
    mr = world.merge_request(CHANGE)
    world.api.inject(Hang(), times=2)
    service = start()
    service.tell(mr)
    wait_until(lambda: sum(bool(call.fault) for call in world.api.calls) == 2)
    assert "Cancelled job 1" in world.cli("cancel", mr.url).out
    wait_until(lambda: all(call.hung_up for call in world.api.calls))
    service.tell(mr, origin="sweep")
    service.settle()
    assert [job.state for job in service.jobs] == ["cancelled"]
    assert "ended already" in world.cli("cancel", 1).out


def test_jobs_filters_and_says_why_one_is_held(world):
    past_job(world, "acme/shop", verdict="approved", days=9)
    past_job(world, "acme/sub/till", state="held", detail="Spent.")
    past_job(world, "acme-labs/shop", verdict="minor_issues")
    for options, ids in {
        "--project ACME": [2, 1],
        "--project acme/shop": [1],
        "--project acm_": [],
        "--state held": [2],
        "--verdict minor_issues": [3],
        "--since 1w --project acme": [2],
    }.items():
        assert [job["id"] for job in listed(world, *options.split())] == ids, options
    assert "held: Spent." in world.cli("jobs").out


def test_prune_deletes_old_code_and_keeps_the_ledger(world):
    world.script.findings = [finding("shop.py", 1, "price = 1")]
    for _ in range(2):
        world.review(world.merge_request(CHANGE))
    with world.db.write() as session:
        session.execute(update(Job).where(Job.id == 1).values(finished_at=Job.finished_at - 31 * 86_400))
    before = world.cli("show", 1, "--format", "json").json
    assert "of 0 jobs" in world.cli("db", "prune", "--days", 40).out
    assert "of 1 job." in world.cli("db", "prune").out
    after = world.cli("show", 1, "--format", "json").json
    assert after["calls"] == before["calls"] and after["findings"][0]["explanation"] == ""
    with world.db.read() as session:
        assert set(session.scalars(select(Document.job_id))) == {2}


def test_upgrade_keeps_the_jobs(world):
    past_job(world, "acme/shop")
    assert world.cli("db", "upgrade").status == 0
    assert len(listed(world)) == 1


def test_connect_explains_the_role_and_never_duplicates(world):
    project = world.gitlab.add_project("acme/shop")
    world.set(REVIEWBOT_WEBHOOK_SECRET="first-secret")
    assert "Maintainer" in world.cli("connect", "acme/shop", "--url", HOOK).err
    assert not connections.all_connected(world.db)
    project.add_member(world.gitlab.bot, MAINTAINER)
    world.gitlab.inject("POST", "/hooks", 500, after=True)
    assert world.cli("connect", "acme/shop", "--url", "https://review.example.com/").status == 0
    world.set(REVIEWBOT_WEBHOOK_SECRET="second-secret")
    assert "updated" in world.cli("connect", project.url, "--url", HOOK).out
    (hook,) = project.hooks
    assert (hook["url"], hook["token"]) == (HOOK, "second-secret")
    assert hook["merge_requests_events"] and hook["note_events"] and hook["push_events"]
    assert [row.path for row in connections.all_connected(world.db)] == ["acme/shop"]


@pytest.mark.parametrize("premium", [True, False])
def test_connect_hooks_a_group_or_else_its_projects(world, premium):
    projects = [world.gitlab.add_project(path) for path in ("acme/shop", "acme/sub/till")]
    group = world.gitlab.group("acme")
    group.members[world.gitlab.bot] = OWNER
    if not premium:
        world.gitlab.inject("GET", "/groups/acme/hooks", 404)
    world.set(REVIEWBOT_WEBHOOK_SECRET="a-secret")
    assert world.cli("connect", "acme", "--url", HOOK).status == 0
    assert [len(owner.hooks) for owner in (group, *projects)] == ([1, 0, 0] if premium else [0, 1, 1])
    assert connections.all_connected(world.db)[0].is_group


def test_connect_does_not_claim_a_group_whose_projects_it_cannot_see(world):
    project = world.gitlab.add_project("acme/shop")
    del project.members[world.gitlab.bot]
    world.set(REVIEWBOT_WEBHOOK_SECRET="a-secret")
    ran = world.cli("connect", "acme", "--url", HOOK)
    assert ran.status == 2 and "sees no project" in ran.err


def test_config_set_reaches_a_running_service(world, start):
    service, mr = start(), world.merge_request(CHANGE)
    world.cli("config", "set", "reviewers.generalist.model", "claude-opus-5-5")
    assert (
        "goes to claude-opus-5." in world.cli("config", "set", "models.claude-opus-5-5.enabled", "false").out
    )
    service.tell(mr)
    service.settle()
    assert [(role_of(call.request), call.request.model) for call in reviewing(world.api)] == [
        ("generalist", "claude-opus-5")
    ]


def test_turning_off_a_model_by_another_providers_name_says_which_are_in_use(world):
    on_bedrock = "bedrock/global.anthropic.claude-sonnet-5-5"
    world.set(REVIEWBOT_MODEL=on_bedrock)
    said = world.cli("config", "set", "models.claude-sonnet-5-5.enabled", "false").out
    assert f"do not use claude-sonnet-5-5. They use {on_bedrock}" in said
    assert "goes to" not in said


def test_config_shows_each_value_with_its_source_and_keeps_a_history(world, tmp_path):
    key = "reviewers.security.effort"

    def shown(*options):
        return tuple(world.cli("config", "show", "--format", "json", *options).json[key].values())

    assert shown() == ("high", "default")
    world.set(REVIEWBOT_REVIEWERS='{"security": {"effort": "low"}}')
    operators_file(world, tmp_path, f'[[projects]]\nmatch = "acme"\nsettings.{key} = "max"')
    assert shown("--project", "acme/shop") == ("max", "operator's file, acme")
    world.cli("config", "set", key, "medium")
    assert shown("--project", "acme/shop") == ("medium", "config set")
    world.cli("config", "unset", key)
    assert shown() == ("low", "environment")
    assert [row["value"] for row in world.cli("config", "history", "--format", "json").json] == [
        "medium",
        None,
    ]
    assert "(unset)" in world.cli("config", "history").out and key in world.cli("config", "show").out
