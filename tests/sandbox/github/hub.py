"""A pull request on the GitHub stand-in, and plain requests to it."""

import pytest
import requests

from reviewbot.sandbox.github import GitHubServer

LINES = [f"line {number}\n" for number in range(1, 41)]


def edited(**changes):
    """The file with some lines replaced: `n5="x"` is line 5."""
    return "".join(f"{changes[f'n{n}']}\n" if f"n{n}" in changes else line for n, line in enumerate(LINES, 1))


class Hub:
    """Lines 5 and 30 of a.py are changed, so the hunks are lines 2 to 8 and 27 to 33."""

    def __init__(self, server):
        self.server, self.token = server, server.token
        self.project = server.add_project("acme/shop", {"a.py": edited()})
        self.project.commit("topic", {"a.py": edited(n5="five", n30="thirty")})
        self.mr = self.project.open_merge_request("topic")

    def send(self, method, path, /, **body):
        url = self.server.api_url + (path if path.startswith("/") else f"/repos/acme/shop/{path}")
        return requests.request(
            method, url, json=body or None, headers={"Authorization": f"Bearer {self.token}"}
        )

    def get(self, path):
        answer = self.send("GET", path)
        answer.raise_for_status()
        return answer.json()

    def graphql(self, query, **variables):
        body, headers = {"query": query, "variables": variables}, {"Authorization": f"Bearer {self.token}"}
        return requests.post(f"{self.server.url}/api/graphql", json=body, headers=headers).json()

    def review(self, *comments, **fields):
        listed = [{"path": "a.py", "body": "Look.", **comment} for comment in comments]
        return self.send("POST", "pulls/1/reviews", comments=listed, **fields)

    def become_app(self, **permissions):
        site = self.server.site
        site.bot = site.add_user("reviewbot", bot=True)
        self.token = site.add_token(site.bot, permissions, {"acme/shop"}, installation=True).value


@pytest.fixture
def hub(tmp_path):
    with GitHubServer(tmp_path / "github") as server:
        yield Hub(server)
    assert server.unknown == []
