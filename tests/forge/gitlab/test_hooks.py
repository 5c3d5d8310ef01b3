"""`connect` and `doctor` say that events arrive only where GitLab sends them."""

import base64

import pytest

from reviewbot.sandbox.gitlab import DEVELOPER, OWNER
from reviewbot.sandbox.gitlab.api.hook_routes import delivering_hooks
from reviewbot.store.scheduling import workers

SIGNING_TOKEN = "whsec_" + base64.b64encode(b"k" * 32).decode()
MODES = ["premium", "free", "old"]


@pytest.fixture
def projects(world):
    made = [world.gitlab.add_project(path) for path in ("acme/shop", "acme/sub/till")]
    set_role(world, OWNER)
    world.set(REVIEWBOT_WEBHOOK_SECRET="a-webhook-secret")
    workers.report_alive(world.db, "one", 8, 600)
    return made


def set_role(world, role):
    world.gitlab.group("acme").members[world.gitlab.bot] = role


def connect(world, path="acme"):
    return world.cli("connect", path, "--url", "https://review.example.com/webhook")


def examine(world, check="GitLab hooks"):
    """The exit status, and the check's outcome and text."""
    ran = world.cli("doctor")
    line = next((line for line in ran.out.splitlines() if line[8:21].strip() == check), "")
    return ran.status, line[:7].strip(), line[22:]


@pytest.mark.parametrize("mode", MODES)
def test_each_project_gets_its_events_once(world, projects, mode):
    world.gitlab.site.mode = mode
    assert connect(world).status == 0
    assert [len(delivering_hooks(project)) for project in projects] == [1, 1]
    assert len(world.gitlab.group("acme").hooks) == (0 if mode == "free" else 1)
    assert examine(world)[:2] == (0, "ok")


@pytest.mark.parametrize("role", [OWNER, DEVELOPER])
def test_a_group_hook_with_no_licence_is_found_and_mended(world, projects, role):
    connect(world)
    world.gitlab.site.mode = "free"
    set_role(world, role)
    status, outcome, text = examine(world)
    assert (status, outcome, "acme/shop, acme/sub/till" in text) == (2, "FAILED", True)

    set_role(world, OWNER)
    assert connect(world).status == 0
    assert examine(world)[:2] == (0, "ok")


@pytest.mark.parametrize("path", ["acme", "acme/shop"])
@pytest.mark.parametrize(("failures", "word"), [(4, "paused"), (40, "disabled")])
def test_a_hook_that_gitlab_turned_off_is_found_and_turned_on(world, projects, path, failures, word):
    connect(world, path)
    (hook,) = delivering_hooks(projects[0])
    hook.update(failures=failures, receiver_status=401)
    status, outcome, text = examine(world)
    assert (status, outcome, word in text) == (2, "FAILED", True)

    ran = connect(world, path)
    assert (ran.status, "401" in ran.err, "now sends" in ran.out) == (2, True, False)

    hook["receiver_status"] = 200
    assert (connect(world, path).status, delivering_hooks(projects[0])) == (0, [hook])


@pytest.mark.parametrize("events", ["merge_requests_events", "note_events", "push_events"])
def test_a_hook_that_lacks_an_event_is_found_and_mended(world, projects, events):
    connect(world, "acme/shop")
    projects[0].hooks[0][events] = False
    assert examine(world)[:2] == (2, "FAILED")
    connect(world, "acme/shop")
    assert projects[0].hooks[0][events]


def test_another_services_hook_is_not_judged(world, projects):
    connect(world, "acme/shop")
    (hook,) = projects[0].hooks
    projects[0].hooks.append(hook | {"id": 1, "name": None, "failures": 40})
    assert examine(world)[:2] == (0, "ok")


def test_hooks_that_the_token_cannot_read_are_not_called_sound(world, projects):
    connect(world)
    set_role(world, DEVELOPER)
    status, outcome, text = examine(world)
    assert (status, outcome, "Maintainer" in text) == (0, "unknown", True)


def test_a_token_that_reads_no_hooks_still_names_a_project_that_connect_never_saw(world, projects):
    world.cli("connect", "acme", "--url", "https://review.example.com", "--each-project")
    world.gitlab.add_project("acme/new")
    set_role(world, DEVELOPER)
    _, outcome, text = examine(world)
    assert (outcome, "these have none: acme/new." in text) == ("unknown", True)


def test_a_signing_token_alone_needs_a_server_that_signs(world, projects):
    world.set(REVIEWBOT_WEBHOOK_SECRET=None, REVIEWBOT_WEBHOOK_SIGNING_TOKEN=SIGNING_TOKEN)
    world.gitlab.site.mode = "old"
    ran = connect(world)
    assert (ran.status, "REVIEWBOT_WEBHOOK_SECRET" in ran.err, delivering_hooks(projects[0])) == (2, True, [])
    status, outcome, text = examine(world)
    assert (status, outcome, "19.0" in text) == (2, "FAILED", True)

    world.gitlab.site.mode = "premium"
    assert connect(world).status == 0
    assert delivering_hooks(projects[0])[0]["signing_token"] == SIGNING_TOKEN
