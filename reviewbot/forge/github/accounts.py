"""Signing in with GitHub, and whose code a person may read there."""

from collections.abc import Iterator
from typing import Any

from reviewbot.core.change_ref import ForgeProject
from reviewbot.forge.github.addresses import PROJECT, api_url
from reviewbot.forge.sign_in import Person, PersonApi


class GitHubAccounts:
    # An OAuth App has no narrower scope that shows private repositories. A GitHub App ignores it.
    scope = "repo"

    def __init__(self, url: str) -> None:
        self.authorize_url = f"{url}/login/oauth/authorize"
        self.token_url = f"{url}/login/oauth/access_token"
        self.api_url = api_url(url)

    def person(self, api: PersonApi) -> Person:
        user = api.get("/user")
        return Person(user["id"], user["login"])

    def own_projects(self, api: PersonApi) -> Iterator[int]:
        return (each["id"] for each in api.listed("/user/repos") if _is_readable(each))

    def may_read(self, api: PersonApi, person: Person, project: ForgeProject) -> bool:
        found = PROJECT.fullmatch(project.path) and api.find(f"/repos/{project.path}")
        return bool(found and found["id"] == project.id and _is_readable(found))


def _is_readable(repository: dict[str, Any]) -> bool:
    return repository.get("visibility") == "public" or repository.get("permissions", {}).get("pull") is True
