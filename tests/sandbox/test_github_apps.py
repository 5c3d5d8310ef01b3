"""The stand-in is as strict about an App's credentials as GitHub says it is."""

import time
from datetime import UTC, datetime, timedelta

import jwt
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

from reviewbot.sandbox.github import GitHubServer


@pytest.fixture
def github(tmp_path):
    with GitHubServer(tmp_path) as server:
        for path in ("acme/shop", "acme/till", "other/shop"):
            server.add_project(path)
        server.app = server.integrations.add_app("reviewbot", "acme", {"contents": "read", "issues": "read"})
        server.installation = server.integrations.install(server.app, "acme")
        yield server


def signature(github, key=None, issued=-60, expires=540):
    now = int(time.time())
    claims = {"iss": str(github.app.id), "iat": now + issued, "exp": now + expires}
    return jwt.encode(claims, key or github.app.pem, "RS256")


def ask(github, method, path, bearer, **body):
    headers = {"Authorization": f"Bearer {bearer}"}
    return requests.request(method, github.api_url + path, headers=headers, json=body or None, timeout=10)


def grant(github, **scope):
    return ask(
        github,
        "POST",
        f"/app/installations/{github.installation.id}/access_tokens",
        signature(github),
        **scope,
    )


def test_only_a_current_short_jwt_of_the_apps_key_is_taken(github):
    assert ask(github, "GET", "/app", signature(github)).json()["slug"] == "reviewbot"
    for wrong in (
        signature(github, rsa.generate_private_key(65_537, 2_048)),
        signature(github, issued=120),
        signature(github, expires=-1),
        signature(github, expires=700),
        grant(github).json()["token"],
    ):
        assert ask(github, "GET", "/app", wrong).status_code == 401
    assert ask(github, "GET", "/repos/acme/shop", signature(github)).status_code == 401


def test_a_token_opens_only_what_was_asked_for_an_hour(github):
    def opened(token):
        return [ask(github, "GET", f"/repos/{path}", token).status_code for path in github.site.projects]

    narrow = grant(github, repositories=["shop"]).json()
    assert opened(narrow["token"]) == [200, 404, 404]
    assert opened(grant(github).json()["token"]) == [200, 200, 404]
    left = datetime.fromisoformat(narrow["expires_at"]) - github.site.now()
    assert timedelta(minutes=59) < left <= timedelta(hours=1)
    github.site.tokens[narrow["token"]].expires_at = datetime.now(UTC)
    assert opened(narrow["token"]) == [401] * 3


def test_no_token_has_more_than_its_installation(github):
    assert grant(github, repositories=["nothing"]).status_code == 422
    assert grant(github, permissions={"contents": "write"}).status_code == 422
    github.integrations.suspend(github.installation)
    assert grant(github).status_code == 403


def test_a_redelivery_keeps_its_id_and_the_list_is_paged_by_cursor(github):
    hook = github.app.hook
    hook.active, hook.url = True, "https://review.example.com/webhook"
    github.integrations.ping(hook)
    github.integrations.courier.wait()
    ask(github, "POST", f"/app/hook/deliveries/{hook.attempts[0].id}/attempts", signature(github))
    github.integrations.courier.wait()
    page = ask(github, "GET", "/app/hook/deliveries?per_page=1", signature(github))
    (second,) = page.json()
    (first,) = ask(
        github, "GET", page.links["next"]["url"].removeprefix(github.api_url), signature(github)
    ).json()
    assert (first["guid"], first["redelivery"], second["redelivery"]) == (second["guid"], False, True)
