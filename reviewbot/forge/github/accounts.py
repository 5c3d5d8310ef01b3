"""Signing in with GitHub, and whose code a person may read there."""

from collections.abc import Iterator
from typing import Any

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
        return Person(api.get("/user")["login"])

    def own_projects(self, api: PersonApi) -> Iterator[str]:
        return (each["full_name"] for each in api.listed("/user/repos") if _is_readable(each))

    def may_read(self, api: PersonApi, person: Person, project: str) -> bool:
        found = PROJECT.fullmatch(project) and api.find(f"/repos/{project}")
        return bool(found and _is_readable(found))


def _is_readable(repository: dict[str, Any]) -> bool:
    return repository.get("visibility") == "public" or repository.get("permissions", {}).get("pull") is True
