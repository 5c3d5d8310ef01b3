"""The GitHub stand-in's repositories, roles, paging, limits and git."""

import base64
import subprocess

import pytest
import requests

from reviewbot.sandbox.github import MAINTAIN
from tests.sandbox.github.hub import hub as hub


def remote_refs(hub, token):
    url = hub.project.url.replace("://", f"://x-access-token:{token}@")
    command = ["git", "-c", "credential.helper=", "ls-remote", f"{url}.git"]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_base_sha_lags_and_compare_gives_the_merge_base(hub):
    first = hub.project.branches["main"]
    tip = hub.project.commit("main", {"b.py": "b\n"})
    assert hub.get("pulls/1")["base"]["sha"] == first
    head = hub.mr.push({"c.py": "c\n"})
    assert hub.get("pulls/1")["base"]["sha"] == tip
    assert hub.get(f"compare/main...{head}")["merge_base_commit"]["sha"] == first
    assert hub.get("activity?ref=topic")[0]["after"] == hub.get("pulls/1/commits")[-1]["sha"] == head


def test_the_head_of_a_deleted_fork_stays_in_the_base_repository(hub):
    fork = hub.project.fork("stranger/shop")
    head = fork.commit("idea", {"b.py": "b\n"})
    hub.project.open_merge_request("idea", source_project=fork)
    fork.delete()
    assert hub.get("pulls/2")["head"]["repo"] is None
    assert f"{head}\trefs/pull/2/head" in remote_refs(hub, hub.token)
    assert remote_refs(hub, hub.server.add_user("outsider").token) == ""


def test_lists_come_in_pages_and_files_stop_at_3000(hub):
    hub.mr.push({f"many/{number}": "" for number in range(3000)})
    first = hub.send("GET", "pulls/1/files")
    assert len(first.json()) == 30
    assert first.links["last"]["url"].endswith("page=100")
    last = hub.send("GET", "pulls/1/files?per_page=100&page=30")
    assert (len(last.json()), "next" in last.links) == (100, False)
    assert hub.get("pulls/1")["changed_files"] == 3001


def test_roles(hub):
    hub.project.add_member(hub.server.add_user("lead"), MAINTAIN)
    hub.server.add_user("outsider")
    lead = hub.get("collaborators/lead/permission")
    assert (lead["permission"], lead["role_name"]) == ("write", "maintain")
    assert hub.get("collaborators/outsider/permission")["permission"] == "none"
    hub.project.public = True
    assert hub.get("collaborators/outsider/permission")["permission"] == "read"


def test_an_installation_has_only_its_permissions_and_repositories(hub):
    hub.server.add_project("acme/other", {"a": ""})
    assert hub.get("/user")["login"] == "reviewbot"
    hub.become_app(pull_requests="write", contents="read")
    refused = hub.send("POST", "git/refs", ref="refs/heads/new", sha=hub.mr.head)
    assert (refused.status_code, refused.headers["X-Accepted-GitHub-Permissions"]) == (403, "contents=write")
    assert [hub.send("GET", path).status_code for path in ("/user", "/repos/acme/other")] == [403, 404]
    assert [each["name"] for each in hub.get("/orgs/acme/repos")] == [hub.get("/repos/acme/shop")["name"]]


def test_a_file_can_be_proposed_without_a_checkout(hub):
    change = {"message": "Remember", "content": base64.b64encode(b"new\n").decode()}
    sha = hub.get("contents/a.py?ref=main")["sha"]
    assert hub.send("PUT", "contents/a.py", sha=sha, **change).status_code == 409
    hub.send("POST", "git/refs", ref="refs/heads/bot/rule", sha=hub.get("branches/main")["commit"]["sha"])
    assert hub.send("PUT", "contents/a.py", branch="bot/rule", **change).status_code == 422
    assert hub.send("PUT", "contents/a.py", branch="bot/rule", sha=sha, **change).status_code == 200
    statuses = [
        hub.send("POST", "pulls", title="Rule", head="bot/rule", base="main").status_code for _ in range(2)
    ]
    assert statuses == [201, 422]
    assert [each["number"] for each in hub.get("pulls")] == [2, 1]
    assert [each["number"] for each in hub.get("pulls?head=acme:topic")] == [1]
    assert "pull_request" in hub.get("issues/2")
    assert hub.get(f"issues/{hub.project.add_issue('A bug').iid}")["number"] == 3


def test_limits(hub):
    hub.server.limits.creations_per_minute = 1
    answers = [hub.send("POST", "issues/1/comments", body="Hello.") for _ in range(2)]
    assert [(each.status_code, each.headers.get("Retry-After")) for each in answers] == [
        (201, None),
        (403, "60"),
    ]
    hub.server.limits.requests_per_hour = 1
    refused = hub.send("GET", "pulls/1")
    assert (refused.status_code, refused.headers["x-ratelimit-remaining"]) == (403, "0")
    assert hub.graphql("{ viewer { login } }")["data"] == {"viewer": {"login": "reviewbot"}}
    assert hub.graphql("{ viewer { login } }")["errors"][0]["type"] == "RATE_LIMITED"


def test_an_unchanged_answer_is_not_sent_again(hub):
    first = hub.send("GET", "pulls/1")
    headers = {"Authorization": f"Bearer {hub.token}", "If-None-Match": first.headers["ETag"]}
    assert requests.get(first.url, headers=headers).status_code == 304


@pytest.mark.malformed_requests
def test_unknown_routes_and_fields_are_recorded(hub):
    hub.send("GET", "stargazers")
    hub.send("POST", "issues/1/comments", body="Hello.", bdoy="Hello.")
    hub.graphql("{ viewer { bio } }")
    assert (len(hub.server.unknown), hub.mr.notes) == (3, [])
    hub.server.unknown.clear()
