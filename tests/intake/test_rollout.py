import pytest

from reviewbot.core.change_ref import local_project
from reviewbot.core.errors import SetupError
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import setting_changes
from reviewbot.worker import scheduler
from tests.support.service import wait_until
from tests.support.world import numbered_lines, reviewing

pytestmark = pytest.mark.both_forges
SMALL = {"app.py": numbered_lines(3)}


@pytest.fixture
def rules(world, tmp_path):
    """Writes the operator's file from pairs of a pattern and its lines."""
    path = tmp_path / "rollout.toml"
    world.set(REVIEWBOT_CONFIG=path)
    return lambda *pairs: path.write_text(
        "".join(f'[[projects]]\nmatch = "{match}"\n{lines}\n' for match, lines in pairs)
    )


def test_each_mode_does_what_it_says(world, start, rules):
    modes = ("off", "silent", "on_request", "comment", "approve")
    rules(*((f"acme/shop{number}", f'mode = "{mode}"') for number, mode in enumerate(modes, 1)))
    service, requests = start(), [world.merge_request(SMALL) for _ in modes]
    for mr in requests:
        service.tell(mr)
    service.settle()

    assert sorted(job.project for job in service.jobs) == ["acme/shop2", "acme/shop4", "acme/shop5"]
    assert [(len(mr.bot_notes), len(mr.approvals)) for mr in requests] == [(0, 0)] * 3 + [(1, 0), (1, 1)]
    assert not [seen for seen in world.forge.requests if "shop1" in seen.path]
    assert [seen for seen in world.forge.requests if "shop2/" in seen.path]
    assert not [seen for seen in world.writes() if "shop2/" in seen.path]


def test_ignored_authors_branches_and_labels(world, start, rules):
    rules(
        ("acme/shop1", 'ignore_authors = ["@Author"]'),
        ("acme/shop2", 'ignore_branches = ["feat*"]'),
        ("acme", 'ignore_labels = ["[skip]"]'),
    )
    service, requests = start(), [world.merge_request(SMALL) for _ in range(4)]
    requests[2].labels, requests[3].labels = ["[skip]"], ["s"]
    for mr in requests:
        service.tell(mr)
    service.settle()
    assert [job.project for job in service.jobs] == ["acme/shop4"]


def test_a_group_shares_its_budget_and_keeps_its_paths_from_the_model(world, start, rules):
    rules(("acme", 'day_budget_usd = 0.0001\nnever_send = ["vault/"]\nsettings.model = "claude-opus-5-5"'))
    service = start()
    requests = [world.merge_request(SMALL | {"vault/plan.py": "hush_hush = 1\n"}) for _ in range(2)]
    for mr in requests:
        service.tell(mr)
        service.settle()
    assert {call.request.model for call in reviewing(world.api)} == {"claude-opus-5-5"}
    assert not any("hush_hush" in str(call.request.body) for call in world.api.calls)
    assert "This group's budget" in requests[1].bot_notes[0].body


@pytest.mark.parametrize(("mode", "states"), [("off", ["cancelled"]), ("silent", ["cancelled", "done"])])
def test_an_edit_reaches_a_job_that_waits(world, start, rules, monkeypatch, mode, states):
    monkeypatch.setattr(scheduler, "_RECHECK_SECONDS", 0.2)
    rules(("acme", ""))
    service, mr = start(REVIEWBOT_DAY_BUDGET_USD=0), world.merge_request(SMALL)
    service.tell(mr)
    service.settle()
    seen = len(world.forge.requests)

    rules(("acme", f'mode = "{mode}"'))
    setting_changes.override(service.db, "day_budget_usd", "10", "ana")
    wait_until(lambda: service.jobs[0].state != "held")
    service.settle()
    assert [job.state for job in service.jobs] == states
    assert (bool(world.forge.requests[seen:]), world.writes(seen)) == (mode == "silent", [])


def test_a_push_withdraws_the_approval_of_a_project_that_was_turned_off(world, start, rules):
    rules(("acme", 'mode = "approve"'))
    service, mr = start(), world.merge_request(SMALL)
    service.tell(mr)
    service.settle()
    rules(("acme", 'mode = "off"'))
    seen = len(world.forge.requests)
    mr.push({"app.py": numbered_lines(4)})
    service.tell(mr)
    service.settle()
    assert world.writes(seen) == world.asked("unapprove", since=seen)
    assert not world.asked("fetch", "read notes", since=seen)
    assert not mr.approvals


def test_later_rules_win_lists_add_up_and_a_bad_edit_changes_nothing(rules):
    rules(
        ("acme", 'mode = "off"\nsettings.sensitive = ["pay/"]'),
        ("Acme/shop", 'mode = "silent"\nsettings.sensitive = ["tax/"]'),
    )
    services = Services(load_settings())
    assert services.policy(local_project("acme/shop")).defaults.sensitive == ["pay/", "tax/"]
    rules(("acme", 'mode = "of"'))
    modes = [
        services.policy(local_project(project)).mode for project in ("acme/shop", "acme/a/b", "acme2/shop")
    ]
    assert modes == ["silent", "off", "comment"]


@pytest.mark.parametrize(
    "match", ["", "https://example.com/acme", "Acme / Shop", "a, b", "acme/shop.git", "acme.", "\uff41cme"]
)
def test_a_pattern_that_can_match_nothing_is_refused(rules, match):
    rules((match, 'mode = "off"'))
    with pytest.raises(SetupError, match=r"line 2: .*such as `acme/shop`"):
        Services(load_settings()).policy(local_project("acme/shop"))
