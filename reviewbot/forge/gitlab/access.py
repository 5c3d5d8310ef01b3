"""What the token may do."""

from datetime import date
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import Place
from reviewbot.forge.gitlab.api_models import DEVELOPER, Project
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.http import unless_missing, unless_refused


class Token(BaseModel):
    scopes: list[str]
    expires_at: date | None = None


def own_token(gitlab: GitLab) -> Token:
    found = unless_refused(lambda: gitlab.api.personal_access_tokens.get("self"), 400, 404)
    if found is None:
        raise SetupError(
            f"GitLab does not say which scopes {gitlab.config.setting('token')} has. That takes GitLab 15.5, "
            "and any proxy in front of it must let /api/v4/personal_access_tokens/self through."
        )
    return Token.model_validate(found.asdict())


@lru_cache(maxsize=1)
def posting_token(gitlab: GitLab) -> Token:
    """Raises unless it has the scope to post. Scopes never change, so one pass is enough."""
    token = own_token(gitlab)
    if "api" not in token.scopes:
        raise SetupError(
            f"{gitlab.config.setting('token')} has only {', '.join(token.scopes)}, so it cannot post. "
            "Set it to a token with the `api` scope."
        )
    return token


def require_posting(gitlab: GitLab, project: Project) -> None:
    """Raises unless the token can post in the project."""
    path = project.path_with_namespace
    posting_token(gitlab)
    if project.archived:
        raise SetupError(f"{path} is archived, so nothing can be posted. Review with --no-post.")
    # The project's own answer costs no request, but leaves out access through invited groups.
    if (project.own_role or 0) < DEVELOPER and not is_developer(gitlab, Place(path)):
        raise SetupError(
            f"{gitlab.config.setting('token')}'s user has too low a role in {path}. "
            "Give it the Developer role, or review with --no-post."
        )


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
