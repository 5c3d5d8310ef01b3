"""The connection to one GitLab: python-gitlab's objects, GraphQL, and the token's own user."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import gitlab
import requests
from gitlab.v4.objects import Group, Project

from reviewbot.core.errors import TransientError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.api_models import User
from reviewbot.forge.gitlab.discussions import DiscussionReader
from reviewbot.forge.gitlab.rest_transport import Transport
from reviewbot.forge.http import RateLimited, unless_missing
from reviewbot.settings import Settings

_POLL_TIMEOUT_SECONDS = 4


class GitLab:
    def __init__(self, config: ForgeConfig, settings: Settings) -> None:
        self.config = config
        self._settings = settings
        self.discussions = DiscussionReader()

    @cached_property
    def api(self) -> Transport:
        """Made on first use, since some checks must work where GITLAB_TOKEN is not set."""
        return Transport(self.config, self._settings)

    @property
    def url(self) -> str:
        return self.api.url

    @cached_property
    def bot(self) -> User:
        return User.model_validate(self.api.http_get("/user"))

    def project(self, path: str | int) -> Project:
        """Sends no request, so it has managers and no fields."""
        return self.api.projects.get(path, lazy=True)

    def group(self, path: str) -> Group:
        """Sends no request, so it has managers and no fields."""
        return self.api.groups.get(path, lazy=True)

    def is_marked_as_bot(self, user: int) -> bool:
        return bool(getattr(unless_missing(lambda: self.api.users.get(user)), "bot", False))

    def job_is_running(self, job_token: str) -> bool:
        """GitLab stops accepting a CI job's token when the job ends."""
        as_job = gitlab.Gitlab(
            self.url, job_token=job_token, timeout=_POLL_TIMEOUT_SECONDS, session=self.api.session
        )
        try:
            return bool(as_job.http_request("get", "/job").json()["status"] == "running")
        except gitlab.exceptions.GitlabAuthenticationError:
            return False
        except (gitlab.exceptions.GitlabError, requests.RequestException, RateLimited):
            return True

    def query(self, text: str, **variables: str) -> Any:
        """GraphQL's `data`, or None if GitLab refuses the query or does not know one of its fields."""
        body = {"query": text, "variables": variables}
        try:
            answer = self.api.http_post(f"{self.url}/api/graphql", read_only=True, post_data=body)
        except Refused:
            return None
        # A query that is not valid has no `data` at all. This one was, and broke off.
        if answer.get("errors") and "data" in answer:
            raise TransientError("GitLab could not finish a query.")
        return answer.get("data")

    def mutate(self, name: str, project: str, iid: int) -> bool:
        """Whether GitLab ran the mutation."""
        query = (
            "mutation($projectPath: ID!, $iid: String!) "
            f"{{ {name}(input: {{projectPath: $projectPath, iid: $iid}}) {{ errors }} }}"
        )
        body = {"query": query, "variables": {"projectPath": project, "iid": str(iid)}}
        try:
            answer = self.api.http_post(f"{self.url}/api/graphql", post_data=body)
        except Refused:
            return False
        # The mutation's own errors are not read: it can report one although the change was recorded.
        return not answer.get("errors")

    def retrying(self, action: Callable[[], object]) -> None:
        self.api.retrying(action)
