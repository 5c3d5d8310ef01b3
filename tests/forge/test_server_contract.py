"""What every forge must do apart from a change request: addresses, lists, webhooks, CI and set-up.

To add a forge, write its side like `GitLabSide`, and put it in `SIDES`.
"""

import json
import os
import subprocess
import sys
import time
from datetime import date

import pytest

from reviewbot.core.change_ref import GITLAB
from reviewbot.core.errors import SetupError
from reviewbot.core.inbox_events import ChangeEvent, CommentEvent
from reviewbot.forge.admin import Hook, Place, Registration
from reviewbot.forge.base import CiRun, NoOpenChange
from reviewbot.forge.deliveries import MalformedDelivery
from reviewbot.forge.forges import build_forge
from reviewbot.sandbox.gitlab import DEVELOPER, OWNER, REPORTER
from reviewbot.sandbox.gitlab.ci import branch_variables
from reviewbot.settings import load_settings
from tests.support.world import ref_of

SECRET = "a-webhook-secret"
HOOK_URL = "https://review.example.com/webhook"


class GitLabSide:
    """What people and the server do, in the stand-in's terms. It starts with one open change."""

    name = GITLAB
    sdk = "gitlab"
    token_variable = "GITLAB_TOKEN"

    def __init__(self, world):
        self._world = world
        self._mr = world.merge_request({"app.py": "value = 1\n"})
        self.requests = world.gitlab.requests
        self.token = world.gitlab.token
        self.ref = ref_of(self._mr)
        self.url = self._mr.url
        self.head = self._mr.head
        self.group = "acme"

    def close(self):
        self._mr.close()

    def headers(self, secret, delivery="one"):
        return {"x-gitlab-token": secret, "idempotency-key": delivery}

    def opened_event(self):
        return json.dumps(self._mr.hook("open")).encode()

    def comment_event(self, text):
        note = self._mr.comment("author", text)
        return note.id, json.dumps(self._mr.note_hook(note)).encode()

    def unused_event(self):
        return b'{"object_kind": "wiki_page"}'

    def start_ci_job(self):
        self._job = self._mr.ci_job()
        return self._job.variables()

    def cancel_ci_job(self):
        self._job.status = "canceled"

    def branch_job_variables(self):
        return branch_variables(self._mr.project, "feature") | {"GIT_STRATEGY": "none"}

    def set_role(self, role):
        level = {"read": REPORTER, "write": DEVELOPER, "own": OWNER}[role]
        self._mr.project.add_member(self._world.gitlab.bot, level)

    def expire_token_on(self, day):
        self._world.gitlab.bot.token_expires_at = day.isoformat()

    def stop_comment_events(self):
        self._mr.project.hooks[0]["note_events"] = False


SIDES = [GitLabSide]


@pytest.fixture(params=SIDES, ids=lambda side: side.name)
def side(request, world):
    world.set(REVIEWBOT_WEBHOOK_SECRET=SECRET)
    return request.param(world)


def forge_of(side):
    return build_forge(side.name, load_settings())


def test_an_address_leads_to_its_change_and_back_with_no_request(side):
    forge = forge_of(side)
    assert forge.parse_url(side.url) == side.ref
    assert forge.web_url(side.ref) == side.url
    assert side.ref.forge == forge.name
    assert not side.requests


def test_an_address_on_another_server_or_of_no_change_is_refused(side):
    for url in (side.url.replace("127.0.0.1", "other.example.com"), side.url.rpartition("/")[0]):
        with pytest.raises(SetupError):
            forge_of(side).parse_url(url)
    assert not side.requests


def test_a_missing_token_is_named(world, side):
    assert forge_of(side).git_login(side.ref.project).password == side.token
    world.set(**{side.token_variable: None})
    with pytest.raises(SetupError, match=side.token_variable):
        forge_of(side).require_settings()


@pytest.mark.parametrize("group", [False, True])
def test_a_list_holds_the_open_changes_that_were_updated_since(side, group):
    forge = forge_of(side)
    path = side.group if group else side.ref.project
    assert [(each.ref, each.head) for each in forge.open_changes(path, 0, group=group)] == [
        (side.ref, side.head)
    ]
    assert not forge.open_changes(path, time.time() + 86_400, group=group)
    side.close()
    assert not forge.open_changes(path, 0, group=group)


def test_only_a_delivery_with_the_secret_is_authentic(side):
    reader = forge_of(side).webhook_reader()
    body = side.opened_event()
    assert reader.may_be_authentic(side.headers(SECRET))
    assert reader.is_authentic(side.headers(SECRET), body)
    assert not reader.is_authentic(side.headers("another secret"), body)
    assert not reader.may_be_authentic({})
    assert not reader.is_authentic({}, body)


def test_nothing_takes_or_registers_webhooks_without_a_secret(world, side):
    world.set(REVIEWBOT_WEBHOOK_SECRET=None)
    forge = forge_of(side)
    for step in (forge.webhook_reader, forge.admin.require_webhook_secret):
        with pytest.raises(SetupError, match="REVIEWBOT_WEBHOOK_SECRET"):
            step()


def test_deliveries_become_events_with_no_request(side):
    reader = forge_of(side).webhook_reader()
    [opened] = reader.read({}, side.opened_event())
    assert (opened.ref, opened.details) == (side.ref, ChangeEvent(head=side.head, actor="author"))
    note, body = side.comment_event("@reviewbot help")
    assert reader.read({}, body)[0][:2] == (side.ref, CommentEvent(note=note))
    assert reader.read({}, side.unused_event()) == []
    assert reader.delivery_id(side.headers(SECRET, "seven")) == "seven"
    assert not side.requests


@pytest.mark.parametrize("body", [b"", b"[]", b"not JSON"])
def test_a_body_that_is_no_event_is_malformed(side, body):
    with pytest.raises(MalformedDelivery):
        forge_of(side).webhook_reader().read({}, body)


def test_a_ci_job_knows_its_change_and_notices_its_own_end(world, side):
    world.set(**side.start_ci_job())
    forge = forge_of(side)
    assert forge.from_ci(os.environ) == CiRun(side.ref, side.head)
    assert forge.in_own_ci(os.environ)
    assert not forge.ci_job_cancelled()
    side.cancel_ci_job()
    assert forge.ci_job_cancelled()


def test_a_branchs_job_finds_its_change_while_that_is_open(side):
    forge = forge_of(side)
    assert forge.from_ci(side.branch_job_variables()) == CiRun(side.ref, side.head)
    side.close()
    with pytest.raises(NoOpenChange):
        forge.from_ci(side.branch_job_variables())


def test_outside_ci_there_is_no_run_and_the_sdk_is_not_loaded(side):
    program = f"""
import sys
from reviewbot.forge.forges import build_forge
from reviewbot.settings import load_settings
forge = build_forge({side.name!r}, load_settings())
print(forge.from_ci({{}}), forge.in_own_ci({{}}), forge.ci_job_cancelled(), {side.sdk!r} in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "None False False False\n"


def test_places_are_found_by_path(side):
    admin = forge_of(side).admin
    project = Place(side.ref.project)
    group = Place(side.group, is_group=True)
    assert admin.find_place(project.path) == project
    assert admin.find_place(group.path) == group
    assert admin.projects_in(group) == [project]
    with pytest.raises(SetupError, match="nobody/nothing"):
        admin.find_place("nobody/nothing")


@pytest.mark.parametrize(("role", "enough"), [("read", False), ("write", True)])
def test_reviewing_takes_the_role_to_write(side, role, enough):
    side.set_role(role)
    places = [None, Place(side.ref.project), Place(side.group, is_group=True)]
    assert [forge_of(side).admin.has_review_role(place) for place in places] == [enough] * 3


def test_the_token_is_described_with_its_expiry(side):
    forge = forge_of(side)
    side.expire_token_on(date(2099, 1, 2))
    assert forge.admin.token_expiry() == date(2099, 1, 2)
    assert f"@{forge.bot.username}" in forge.admin.describe_token()


def test_a_hook_is_made_once_and_mended_by_registering_again(side):
    admin = forge_of(side).admin
    project = Place(side.ref.project)
    side.set_role("own")
    assert admin.own_hooks(project) == []
    assert admin.register_hook(project, HOOK_URL) is Registration.CREATED
    side.stop_comment_events()
    assert admin.own_hooks(project)[0].fault
    assert admin.register_hook(project, HOOK_URL) is Registration.UPDATED
    assert admin.own_hooks(project) == [Hook(fault=None)]


def test_a_reviewers_role_neither_reads_nor_writes_hooks(side):
    admin = forge_of(side).admin
    project = Place(side.ref.project)
    assert admin.register_hook(project, HOOK_URL) is Registration.DENIED
    assert admin.own_hooks(project) is None
