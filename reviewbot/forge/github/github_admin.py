"""`ForgeAdmin` for GitHub."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import AdminWording, Hook, ListedHook, Place, Registration
from reviewbot.forge.github import addresses
from reviewbot.forge.github.app.app_admin import GitHubAppAdmin
from reviewbot.forge.github.client import GitHub
from reviewbot.forge.github.webhooks import registration
from reviewbot.forge.github.webhooks.reader import webhook_secret
from reviewbot.forge.http import unless_missing
from reviewbot.settings import Settings


class GitHubAdmin:
    def __init__(self, github: GitHub, settings: Settings) -> None:
        self._github = github
        self._config = config = github.config
        self.app = None if config.token and not config.app_id else GitHubAppAdmin(github, settings)
        self.wording = AdminWording(
            review_role="Write",
            group_hook_edition="an organisation",
            group_hook_needs="an organisation's owner and the `admin:org_hook` scope",
            cannot_write_hooks=(
                "A repository's hook takes the Admin role, and the `repo` scope or the Webhooks permission. "
                f"Run this one command with such a token in {config.setting('token')}; the service's own "
                "token needs only Write."
            ),
            cannot_read_hooks=(
                "It takes the Admin role to see a repository's, and an owner for an organisation's: "
                "run this command once with such a token."
            ),
        )

    def describe_token(self) -> str:
        if self.app:
            return self.app.describe()
        answer = self._github.account.request("GET", "/user")
        # A fine-grained token has no scopes, and GitHub does not list its permissions.
        listed = answer.headers.get("x-oauth-scopes")
        scope = "a fine-grained token"
        if listed is not None:
            held = [name for name in ("repo", "public_repo") if name in listed.replace(" ", "").split(",")]
            if not held:
                raise SetupError(
                    f"{self._config.setting('token')} lacks the `repo` scope. Make one that has it."
                )
            scope = f"the `{held[0]}` scope"
        day = self.token_expiry()
        return f"@{answer.json()['login']}, with {scope}. It {f'expires on {day}' if day else 'does not expire'}."

    def token_expiry(self) -> date | None:
        if self.app:
            return None
        moment = self._github.account.request("GET", "/user").headers.get(
            "github-authentication-token-expiration"
        )
        return date.fromisoformat(moment[:10]) if moment else None

    def has_review_role(self, place: Place | None) -> bool:
        if place and not place.is_group:
            found = unless_missing(lambda: self._github.account.get(f"/repos/{place.path}"))
            return bool(found and found["permissions"]["push"])
        return any(repository["permissions"]["push"] for repository in self._repositories(place))

    def find_place(self, path_or_url: str) -> Place:
        path = self._config.path_of(path_or_url) or "" if "://" in path_or_url else path_or_url.strip("/")
        path = path.removeprefix("orgs/")
        if not (addresses.ACCOUNT.fullmatch(path) or addresses.PROJECT.fullmatch(path)):
            raise SetupError(
                f"Give an account or a repository of {self._config.url}, such as acme or acme/shop."
            )
        if self.app:
            return Place(path, is_group="/" not in path)
        api = self._github.account
        if "/" in path and (repository := unless_missing(lambda: api.get(f"/repos/{path}"))):
            return Place(repository["full_name"])
        if "/" not in path and (account := unless_missing(lambda: api.get(f"/users/{path}"))):
            return Place(account["login"], is_group=True)
        raise SetupError(
            f"@{self._github.bot.username} sees no repository or account {path}. "
            "Give its whole name, such as acme/shop, and use the token of one of its collaborators."
        )

    def projects_in(self, group: Place) -> list[Place]:
        return sorted(Place(repository["full_name"]) for repository in self._repositories(group))

    def require_webhook_secret(self) -> None:
        webhook_secret(self._config)

    def require_supported_secret(self) -> None:
        """Every GitHub signs with the secret."""

    def delivers_group_hooks(self, group: Place) -> bool:
        return bool(self._github.account.get(f"/users/{group.path}")["type"] == "Organization")

    def register_hook(self, place: Place, url: str) -> Registration:
        return registration.register(self._github, place, url)

    def own_hooks(self, place: Place) -> list[Hook] | None:
        return registration.own_hooks(self._github, place)

    def all_hooks(self, place: Place) -> list[ListedHook] | None:
        return registration.all_hooks(self._github, place)

    def remove_hook(self, place: Place, hook: ListedHook) -> bool:
        return registration.remove(self._github, place, hook)

    def _repositories(self, group: Place | None) -> Iterator[dict[str, Any]]:
        return (
            self._github.repositories_of(group.path) if group else self._github.account.pages("/user/repos")
        )
