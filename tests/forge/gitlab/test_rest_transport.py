"""python-gitlab's own objects get our retries, paging and messages."""

import pytest

from reviewbot.core.errors import TransientError
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.http import unless_missing
from reviewbot.settings import load_settings


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": "value = 1\n"})


@pytest.fixture
def remote(mr):
    return (
        GitLab(load_settings().forges["gitlab"], load_settings())
        .project(mr.project.path)
        .mergerequests.get(mr.iid, lazy=True)
    )


@pytest.mark.parametrize("status", [429, 502])
def test_a_read_is_tried_five_times(world, remote, status):
    world.gitlab.inject("GET", "/discussions", status, times=4)
    assert remote.discussions.list() == []
    world.gitlab.inject("GET", "/discussions", status, times=None)
    with pytest.raises(TransientError):
        remote.discussions.list()
    assert len(world.gitlab.requests) == 10


def test_a_post_is_not_repeated_after_a_server_error(world, mr, remote):
    world.gitlab.inject("POST", "/notes", 502, after=True)
    with pytest.raises(TransientError, match="GitLab answered 502"):
        remote.notes.create({"body": "Hello."})
    assert len(mr.bot_notes) == 1


def test_a_post_is_repeated_after_a_rate_limit(world, mr, remote):
    world.gitlab.inject("POST", "/notes", 429)
    remote.notes.create({"body": "Hello."})
    assert len(mr.bot_notes) == 1


def test_a_refusal_says_what_to_mend_and_is_not_repeated(world, remote):
    world.gitlab.inject("GET", "/discussions", 403)
    with pytest.raises(Refused, match="needs the `api` scope"):
        unless_missing(remote.discussions.list)
    assert len(world.gitlab.requests) == 1
    world.gitlab.inject("GET", "/discussions", 404)
    assert unless_missing(remote.discussions.list) is None


def test_pages_are_read_from_our_address_whatever_the_links_say(world, mr, remote):
    for number in range(101):
        mr.comment("author", f"Comment {number}.")
    world.gitlab.site.url = f"{world.gitlab.url}/elsewhere"
    assert len(remote.discussions.list()) == 101
    assert [request.params["page"] for request in world.gitlab.requests] == ["1", "2"]
