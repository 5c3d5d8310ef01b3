"""What the token may do."""

from datetime import date

from pydantic import BaseModel

from reviewbot.core.merge_request import DEVELOPER
from reviewbot.gitlab.client import GitLab, Refused
from reviewbot.gitlab.hooks import Place


class Token(BaseModel):
    scopes: list[str]
    expires_at: date | None = None


def own_token(gitlab: GitLab) -> Token:
    return Token.model_validate(gitlab.get("/personal_access_tokens/self"))


def is_developer(gitlab: GitLab, place: Place | None) -> bool:
    """In a project; in some project of a group; or, with no place, anywhere."""
    try:
        if place is None:
            return bool(gitlab.get("/projects", min_access_level=DEVELOPER, per_page=1))
        if place.is_group:
            route = f"{place.route}/projects"
            return bool(gitlab.get(route, min_access_level=DEVELOPER, include_subgroups=True, per_page=1))
        return bool(gitlab.get(f"{place.route}/members/all/{gitlab.bot.id}")["access_level"] >= DEVELOPER)
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return False
