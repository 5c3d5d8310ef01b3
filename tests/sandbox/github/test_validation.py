"""What passes between the stand-in and its clients is compared with GitHub's descriptions, in every test."""

import pytest
import requests

from reviewbot.sandbox.github import GitHubServer
from reviewbot.sandbox.github.api import entities, graphql_routes
from tests.support.github_descriptions import why_unavailable
from tests.support.github_schemas import in_graphql_schema


@pytest.fixture
def server(tmp_path):
    if reason := why_unavailable():
        pytest.skip(reason)
    with GitHubServer(tmp_path) as server:
        yield server


def call(server, method, path, **options):
    headers = {"Authorization": f"Bearer {server.token}"}
    return requests.request(method, f"{server.url}/api{path}", headers=headers, timeout=10, **options)


def test_its_graphql_schema_is_part_of_githubs(server):
    assert list(in_graphql_schema(graphql_routes.schema())) == []


def test_a_misspelt_parameter_is_found(server, github_traffic):
    server.add_project("acme/shop", {"a.py": ""})
    call(server, "GET", "/v3/repos/acme/shop/pulls", params={"state": "open"})
    assert github_traffic.take_mismatches() == []
    call(server, "GET", "/v3/repos/acme/shop/pulls", params={"status": "open"})
    assert "unknown parameter 'status'" in "".join(github_traffic.take_mismatches())


def test_a_wrong_field_in_a_reply_is_found(server, github_traffic, monkeypatch):
    server.add_project("acme/shop", {"a.py": ""})
    user = entities.user
    monkeypatch.setattr(entities, "user", lambda *given: user(*given) | {"id": "1"})
    call(server, "GET", "/v3/repos/acme/shop")
    assert "$.owner.id: '1' is not of type 'integer'" in "".join(github_traffic.take_mismatches())


def test_a_wrong_query_is_found(server, github_traffic):
    call(server, "POST", "/graphql", json={"query": "query { viewer { username } }"})
    assert "'username'" in "".join(github_traffic.take_mismatches())


def test_a_wrong_field_in_a_webhook_is_found(server, github_traffic):
    project = server.add_project("acme/shop", {"a.py": ""})
    project.commit("feature", {"a.py": "a = 1\n"})
    pull = project.open_merge_request("feature")
    pull.hook("open")
    assert github_traffic.take_mismatches() == []
    pull.title = 1
    pull.hook("open")
    assert "$.pull_request.title" in "".join(github_traffic.take_mismatches())
