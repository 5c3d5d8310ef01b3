"""What every forge must do apart from a change request: addresses, lists, webhooks, CI and set-up.

To add a forge, write its side like `GitLabSide`, and put it in `SIDES`.
"""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, date, datetime

import pytest

from reviewbot.core.errors import SetupError
from reviewbot.core.inbox_events import ChangeEvent, CommentEvent
from reviewbot.forge.admin import Hook, Place, Registration
from reviewbot.forge.base import CiRun, NoOpenChange
from reviewbot.forge.deliveries import MalformedDelivery
from reviewbot.forge.forges import build_forge
from reviewbot.forge.github.note_ids import Kind, note_id
from reviewbot.sandbox.gitlab import DEVELOPER, OWNER, REPORTER
from reviewbot.sandbox.gitlab.ci import branch_variables
from reviewbot.sandbox.loopback import LoopbackServer
from reviewbot.settings import load_settings
from tests.support.world import ref_of

SECRET = "a-webhook-secret"


pytestmark = pytest.mark.both_forges


class Side:
    """What people and the server do, in the stand-in's terms. It starts with one open change."""

    group = "acme"

    def __init__(self, world, folder):
        self._world = world
        self._folder = folder
        self.mr = world.merge_request({"app.py": "value = 1\n"})
        self.name = world.forge.kind
        self.requests = world.forge.requests
        self.token = world.forge.token
        self.token_variable = world.variable("TOKEN")
        self.ref = ref_of(self.mr)
        self.url = self.mr.url
        self.head = self.mr.head
        self.close = self.mr.close

    def delivery(self, payload, secret=SECRET):
        headers, body = self._world.forge.delivery(payload, secret)
        return {name.lower(): value for name, value in headers.items()}, body

    def set_role(self, role):
        level = {"read": REPORTER, "write": DEVELOPER, "own": OWNER}[role]
        self.mr.project.add_member(self._world.forge.bot, level)


class GitLabSide(Side):
    sdk = "gitlab"
    delivery_header = "idempotency-key"

    def note_id(self, note):
        return note.id

    def unused_event(self):
        return {"object_kind": "wiki_page"}

    def start_ci_job(self):
        self.job = self.mr.ci_job()
        return self.job.variables()

    def expire_token_on(self, day):
        self._world.forge.bot.token_expires_at = day.isoformat()

    def stop_comment_events(self):
        self.mr.project.hooks[0]["note_events"] = False


class GitHubSide(Side):
    sdk = "requests"
    delivery_header = "x-github-delivery"

    def note_id(self, note):
        return note_id(Kind.COMMENT, note.id)

    def unused_event(self):
        return self.mr.note_hook(self.mr.comment("author", "A thought."), "update")

    def start_ci_job(self):
        (event := self._folder / "event.json").write_text(json.dumps(self.mr.hook("open")))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_SERVER_URL": self._world.forge.url,
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": event,
        }

    def expire_token_on(self, day):
        self._world.forge.site.tokens[self.token].expires_at = datetime(
            day.year, day.month, day.day, tzinfo=UTC
        )

    def stop_comment_events(self):
        self._world.forge.integrations.hooks[0].events.remove("issue_comment")


SIDES = {"gitlab": GitLabSide, "github": GitHubSide}


@pytest.fixture
def side(world, tmp_path):
    world.set(REVIEWBOT_WEBHOOK_SECRET=SECRET)
    return SIDES[world.forge.kind](world, tmp_path)


class Receiver(LoopbackServer):
    def respond(self, exchange):
        exchange.send(202)


@pytest.fixture
def hook_url():
    """A forge may try a new hook at once."""
    with Receiver() as receiver:
        yield f"{receiver.url}/webhook"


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
    opened = side.mr.hook("open")
    headers, body = side.delivery(opened)
    assert reader.may_be_authentic(headers)
    assert reader.is_authentic(headers, body)
    assert not reader.is_authentic(*side.delivery(opened, "another secret"))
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
    [opened] = reader.read(*side.delivery(side.mr.hook("open")))
    assert opened[:2] == (side.ref, ChangeEvent(head=side.head, actor="author", actor_id=side.mr.author.id))
    note = side.mr.comment("author", "@reviewbot help")
    [commented] = reader.read(*side.delivery(side.mr.note_hook(note)))
    assert commented[:2] == (side.ref, CommentEvent(note=side.note_id(note)))
    assert reader.read(*side.delivery(side.unused_event())) == []
    assert reader.delivery_id({side.delivery_header: "seven"}) == "seven"
    assert not side.requests


@pytest.mark.parametrize("body", [b"", b"[]", b"not JSON"])
def test_a_body_that_is_no_event_is_malformed(side, body):
    headers, _ = side.delivery(side.mr.hook("open"))
    with pytest.raises(MalformedDelivery):
        forge_of(side).webhook_reader().read(headers, body)


def test_a_ci_job_knows_its_change(world, side):
    world.set(**side.start_ci_job())
    forge = forge_of(side)
    assert forge.from_ci(os.environ)[:2] == (side.ref, side.head)
    assert forge.in_own_ci(os.environ)
    assert not forge.ci_job_cancelled()


@pytest.mark.only_on("gitlab", reason="Actions ends a cancelled job with a signal")
def test_a_ci_job_notices_its_own_end(world, side):
    world.set(**side.start_ci_job())
    side.job.status = "canceled"
    assert forge_of(side).ci_job_cancelled()


@pytest.mark.only_on("gitlab", reason="a workflow for a push has a checkout to review")
def test_a_branchs_job_finds_its_change_while_that_is_open(side):
    forge = forge_of(side)
    variables = branch_variables(side.mr.project, "feature") | {"GIT_STRATEGY": "none"}
    assert forge.from_ci(variables) == CiRun(side.ref, side.head)
    side.close()
    with pytest.raises(NoOpenChange):
        forge.from_ci(variables)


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


def test_a_hook_is_made_once_and_mended_by_registering_again(side, hook_url):
    admin = forge_of(side).admin
    project = Place(side.ref.project)
    side.set_role("own")
    assert admin.own_hooks(project) == []
    assert admin.register_hook(project, hook_url) is Registration.CREATED
    side.stop_comment_events()
    assert admin.own_hooks(project)[0].fault
    assert admin.register_hook(project, hook_url) is Registration.UPDATED
    assert admin.own_hooks(project) == [Hook(fault=None)]


def test_a_reviewers_role_neither_reads_nor_writes_hooks(side, hook_url):
    admin = forge_of(side).admin
    project = Place(side.ref.project)
    assert admin.register_hook(project, hook_url) is Registration.DENIED
    assert admin.own_hooks(project) is None
