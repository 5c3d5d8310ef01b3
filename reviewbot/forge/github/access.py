"""What people and the bot may do in a repository."""

import logging
from urllib.parse import quote

from reviewbot.core.change_request import Role
from reviewbot.core.errors import SetupError
from reviewbot.forge.base import Refused
from reviewbot.forge.github.api_models import BOT_SUFFIX, GHOST, Account, Repository
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.tokens import InstallationToken
from reviewbot.forge.github.transport import Api
from reviewbot.forge.http import unless_missing

log = logging.getLogger(__name__)
_ROLES = {
    "admin": Role.MAINTAIN,
    "maintain": Role.MAINTAIN,
    "write": Role.WRITE,
    "triage": Role.READ,
    "read": Role.READ,
}


def role_of(api: Api, user: int) -> Role:
    """GitHub takes only a login, which can change hands, so that is looked up afresh."""
    found = unless_missing(lambda: api.get(f"/user/{user}")) if user != GHOST.id else None
    if not found or (login := Account.model_validate(found).login).endswith(BOT_SUFFIX):
        return Role.NONE
    try:
        answer = api.get(f"collaborators/{quote(login)}/permission")
    except Refused as refusal:
        if refusal.status == 403:
            log.warning("%s counts as having no role. %s", login, refusal)
        elif refusal.status != 404:
            raise
        return Role.NONE
    # `permission` shows a maintainer as a writer. For a custom role, it is all that there is.
    return _ROLES.get(answer.get("role_name", "")) or _ROLES.get(answer.get("permission", ""), Role.NONE)


def require_posting(github: GitHub, api: Api, repository: Repository) -> None:
    """The token of Actions does not say what it may do."""
    name = repository.full_name
    if repository.archived:
        raise SetupError(f"{name} is archived, so nothing can be posted. Review with --no-post.")
    if isinstance(api.credential, InstallationToken):
        if api.credential.permissions.get("pull_requests") != "write":
            raise SetupError(
                f"The GitHub App may not write to pull requests in {name}. Give it that permission and "
                "accept it for the installation, or review with --no-post."
            )
    elif not github.is_installation and not (repository.permissions or {}).get("push"):
        raise SetupError(
            f"{github.config.setting('token')}'s user has too low a role in {name}. "
            "Give it the Write role, or review with --no-post."
        )
