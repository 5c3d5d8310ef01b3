"""What the token may do."""

from datetime import date
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import Place
from reviewbot.forge.base import Refused
from reviewbot.forge.gitlab.api_models import DEVELOPER, Project
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.http import unless_missing


class Token(BaseModel):
    scopes: list[str]
    expires_at: date | None = None

    def require_api_scope(self) -> None:
        if "api" not in self.scopes:
            raise SetupError(
                f"GITLAB_TOKEN has only {', '.join(self.scopes)}, so it cannot post. "
                "Set it to a token with the `api` scope."
            )


def own_token(gitlab: GitLab) -> Token:
    return Token.model_validate(gitlab.api.personal_access_tokens.get("self").asdict())


def require_posting(gitlab: GitLab, project: Project) -> None:
    """Raises unless the token can post in the project."""
    path = project.path_with_namespace
    _require_scope(gitlab)
    if project.archived:
        raise SetupError(f"{path} is archived, so nothing can be posted. Review with --no-post.")
    # The project's own answer costs no request, but leaves out access through invited groups.
    if (project.own_role or 0) < DEVELOPER and not is_developer(gitlab, Place(path)):
        raise SetupError(
            f"GITLAB_TOKEN's user has too low a role in {path}. "
            "Give it the Developer role, or review with --no-post."
        )


@lru_cache(maxsize=1)
def _require_scope(gitlab: GitLab) -> None:
    """A token's scopes never change, so one pass is enough."""
    try:
        own_token(gitlab).require_api_scope()
    except Refused as refusal:
        # GitLab describes only access tokens, and not an OAuth token.
        if refusal.status not in (400, 404):
            raise


def is_developer(gitlab: GitLab, place: Place | None) -> bool:
    """In a project; in some project of a group; or, with no place, anywhere. An administrator always is."""
    return unless_missing(lambda: _has_developer_role(gitlab, place)) or gitlab.bot.is_admin


def _has_developer_role(gitlab: GitLab, place: Place | None) -> bool:
    first_as_developer: dict[str, Any] = {"min_access_level": DEVELOPER, "per_page": 1, "get_all": False}
    if place is None:
        return bool(gitlab.api.projects.list(**first_as_developer))
    if place.is_group:
        return bool(gitlab.group(place.path).projects.list(include_subgroups=True, **first_as_developer))
    return bool(gitlab.project(place.path).members_all.get(gitlab.bot.id).access_level >= DEVELOPER)
