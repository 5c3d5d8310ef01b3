"""Waits, retries and redirects, against a server that gives scripted answers."""

import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from pydantic import SecretStr

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.base import Refused
from reviewbot.forge.github import rate_limits
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.rate_limits import Limits
from reviewbot.forge.http import RateLimited
from reviewbot.sandbox.loopback import LoopbackServer
from reviewbot.settings import load_settings

TOKEN = "a-token-for-the-test"
SECONDARY = {"message": "You have exceeded a secondary rate limit."}
OK = (200, {"data": {}})


class Scripted(LoopbackServer):
    """Gives its answers in turn, and then the last one again and again."""

    def __init__(self):
        super().__init__()
        self.answers = [OK]
        self.asked = []

    def respond(self, exchange):
        self.asked.append((exchange.command, exchange.path, exchange.headers["Authorization"]))
        exchange.send_json(*(self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]))


class Clock:
    """Sleeping takes no time."""

    time = staticmethod(time.time)

    def __init__(self):
        self.waits = []

    def monotonic(self):
        return 1000 + sum(self.waits)

    def sleep(self, seconds):
        self.waits.append(seconds)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rate_limits, "time", clock := Clock())
    return clock


@pytest.fixture
def server():
    with Scripted() as scripted:
        yield scripted


@pytest.fixture
def api(server, clock, monkeypatch):
    monkeypatch.setenv("REVIEWBOT_BACKOFF_SECONDS", "0.01")
    config = ForgeConfig("work", "github", server.url, token=SecretStr(TOKEN))
    return GitHub(config, load_settings()).repository("acme/shop")


def used_up(seconds):
    return {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}


def test_a_read_is_repeated_after_a_server_error(server, api):
    server.answers = [
        (502, {}),
        OK,
        (502, {}),
        (200, {"data": None, "errors": [{"message": "Timed out"}]}),
        OK,
    ]
    api.get("pulls/1")
    api.graphql("query { viewer { login } }")
    assert len(server.asked) == 5


@pytest.mark.parametrize("write", ["post", "put", "patch", "delete", "graphql"])
def test_no_write_is_repeated_after_a_server_error(server, api, write):
    server.answers = [(502, {}), OK]
    with pytest.raises(TransientError):
        getattr(api, write)("mutation")
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        ((429, {}, {"Retry-After": "7"}), 7),
        ((403, SECONDARY, {"Retry-After": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}), 7),
        ((403, SECONDARY), 60),
        ((200, {"errors": [{"type": "RATE_LIMITED", "message": "Later."}]}), 60),
        ((422, {"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}), 60),
    ],
)
def test_a_limited_write_waits_as_long_as_it_is_told(server, api, clock, answer, seconds):
    server.answers = [answer, OK]
    api.graphql("mutation { a }")
    assert (clock.waits, len(server.asked)) == ([seconds], 2)


def test_the_reset_is_read_by_the_servers_clock(clock):
    class Answer:
        headers = {
            "date": formatdate(500, usegmt=True),
            "x-ratelimit-remaining": "0",
            "x-ratelimit-reset": "530",
        }

    assert Limits(0, paces_writes=False).refused(Answer, "core", writes=False).wait_seconds == 31


def test_a_secondary_limit_that_lasts_ends_the_tries_of_every_thread(server, api, clock):
    """Other reviewers have looped here, which keeps the limit in force."""
    server.answers = [(403, SECONDARY)]

    def post(_=None):
        with pytest.raises(RateLimited, match="2 more minutes"):
            api.transport.retrying(lambda: api.post("pulls/1/reviews"))

    post()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(post, range(8)))
    assert (len(server.asked), clock.waits) == (2, [60])


def test_reads_that_pass_do_not_shorten_the_waits_of_writes(server, api, clock):
    limited = (429, {}, {"Retry-After": "5"})
    server.answers = [limited, limited, limited, OK, limited, OK]
    with pytest.raises(RateLimited):
        api.post("pulls/1/reviews")
    api.get("pulls/1")
    api.post("pulls/1/reviews")
    assert clock.waits == [5, 10, 20, 40]


def test_an_hourly_limit_stops_rest_until_its_reset_and_not_graphql(server, api, clock):
    server.answers = [(403, {"message": "API rate limit exceeded"}, used_up(1800)), OK]
    for _ in range(2):
        with pytest.raises(RateLimited):
            api.get("pulls/1")
    api.graphql("query { a }")
    assert (len(server.asked), clock.waits) == (2, [])
    clock.sleep(1802)
    assert api.get("pulls/1")


def test_a_few_writes_go_at_once_and_no_minute_has_over_eighty(clock):
    limits = Limits(0, paces_writes=True)
    sent = []
    for _ in range(200):
        limits.wait("core", writes=True)
        sent.append(clock.monotonic())
    assert sent[19] == sent[0]
    assert max(sum(start <= at < start + 60 for at in sent) for start in sent) <= 80


def test_a_missing_permission_is_named_and_is_no_limit(server, api, clock):
    server.answers = [
        (403, {"message": "Not accessible"}, {"X-Accepted-GitHub-Permissions": "contents=write"})
    ]
    with pytest.raises(Refused, match=r"Not accessible\..*contents=write"):
        api.post("git/refs")
    assert (len(server.asked), clock.waits) == (1, [])


@pytest.mark.parametrize("status", [200, 301, 307])
def test_the_token_follows_nothing_to_another_server(server, api, status):
    with Scripted() as other:
        there = f"{other.url}/api/v3/repos/acme/shop/pulls"
        server.answers = [(status, [], {"Link": f'<{there}>; rel="next"', "Location": there})]
        with pytest.raises(SetupError, match="goes nowhere else"):
            list(api.pages("pulls"))
    assert other.asked == []


def test_a_renamed_repository_and_next_pages_are_followed(server, api):
    moved = "/api/v3/repositories/5/pulls"
    server.answers = [
        (301, {}, {"Location": server.url + moved}),
        (200, [{"id": 1}], {"Link": f'<{server.url}{moved}?page=2>; rel="next"'}),
        (200, [{"id": 2}]),
    ]
    assert list(api.pages("pulls")) == [{"id": 1}, {"id": 2}]
    assert server.asked[2] == ("GET", f"{moved}?page=2", f"Bearer {TOKEN}")


def test_a_login_in_netrc_does_not_take_the_tokens_place(server, api, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    api.get("pulls/1")
    assert server.asked[0][2] == f"Bearer {TOKEN}"


@pytest.mark.parametrize("body", ["a login page", [1], None])
def test_an_answer_that_is_not_githubs_names_the_setting(server, api, body):
    server.answers = [(200, body)]
    for read in (lambda: api.get("pulls/1"), lambda: list(api.pages("pulls")), lambda: api.graphql("{ a }")):
        with pytest.raises(SetupError, match="`url` of work"):
            read()
