"""`ForgeAdmin` for GitLab."""

from datetime import date

from gitlab.v4.objects import GroupProject

from reviewbot.core.errors import SetupError
from reviewbot.forge.admin import AdminWording, Hook, ListedHook, Place, Registration
from reviewbot.forge.gitlab import access
from reviewbot.forge.gitlab.client import GitLab
from reviewbot.forge.gitlab.webhooks import registration
from reviewbot.forge.http import unless_missing

_FIRST_SIGNING_VERSION = 19


class GitLabAdmin:
    app = None
    wording = AdminWording(
        review_role="Developer",
        group_hook_edition="Premium",
        group_hook_needs="GitLab Premium and the Owner role",
        cannot_write_hooks=(
            "A project's hook takes the Maintainer role and the `api` scope. Run this one command with such "
            "a token in GITLAB_TOKEN; the service's own token needs only Developer."
        ),
        cannot_read_hooks=(
            "It takes the Maintainer role to see a project's, and Owner for a group's: "
            "run this command once with such a token."
        ),
    )

    def __init__(self, gitlab: GitLab) -> None:
        self._gitlab = gitlab
        config = gitlab.config
        # By GitLab's names for them.
        known = {"token": config.webhook_secret, "signing_token": config.webhook_signing_token}
        self._secrets = {name: secret.get_secret_value() for name, secret in known.items() if secret}

    def describe_token(self) -> str:
        token = access.posting_token(self._gitlab)
        expiry = f"expires on {token.expires_at}" if token.expires_at else "does not expire"
        return f"@{self._gitlab.bot.username}, with the `api` scope. It {expiry}."

    def token_expiry(self) -> date | None:
        return access.own_token(self._gitlab).expires_at

    def has_review_role(self, place: Place | None) -> bool:
        return access.is_developer(self._gitlab, place)

    def find_place(self, path_or_url: str) -> Place:
        api = self._gitlab.api
        path = path_or_url
        if "://" in path:
            path = path.removeprefix(f"{api.url}/").removeprefix("groups/")
        if not path.strip("/. "):
            raise SetupError("Give the path of a group or a project, such as acme/shop.")
        path = path.strip("/")
        if project := unless_missing(lambda: api.projects.get(path)):
            return Place(project.path_with_namespace)
        if group := unless_missing(lambda: api.groups.get(path)):
            return Place(group.full_path, is_group=True)
        raise SetupError(
            f"@{self._gitlab.bot.username} sees no project or group {path}. "
            "Give its whole path, such as acme/shop, and use the token of one of its members."
        )

    def projects_in(self, group: Place) -> list[Place]:
        return sorted(Place(project.path_with_namespace) for project in self._projects(group))

    def require_webhook_secret(self) -> None:
        if not self._secrets:
            raise SetupError(
                "Set REVIEWBOT_WEBHOOK_SECRET, to the same value as for `reviewbot serve`. "
                "`openssl rand -hex 32` makes one."
            )

    def require_supported_secret(self) -> None:
        """An older GitLab drops a signing token in silence, and all its deliveries would be refused."""
        if "token" in self._secrets:
            return
        # python-gitlab's own `version` hides every error.
        version = self._gitlab.api.http_get("/version")["version"]
        if int(version.partition(".")[0]) < _FIRST_SIGNING_VERSION:
            raise SetupError(
                f"GitLab {version} cannot sign deliveries; that takes {_FIRST_SIGNING_VERSION}.0. "
                "Set REVIEWBOT_WEBHOOK_SECRET, for `reviewbot serve` and `reviewbot connect`."
            )

    def delivers_group_hooks(self, group: Place) -> bool:
        """Without Premium, GitLab may accept a group's hook, and never uses it."""
        # Only an administrator can read the licence, but a project has this field only under Premium.
        projects = self._projects(group)
        return bool(projects) and all(hasattr(project, "merge_pipelines_enabled") for project in projects)

    def register_hook(self, place: Place, url: str) -> Registration:
        return registration.register(self._gitlab, place, url, self._secrets)

    def own_hooks(self, place: Place) -> list[Hook] | None:
        return registration.own_hooks(self._gitlab, place)

    def all_hooks(self, place: Place) -> list[ListedHook] | None:
        return registration.all_hooks(self._gitlab, place)

    def remove_hook(self, place: Place, hook: ListedHook) -> bool:
        return registration.remove(self._gitlab, place, hook)

    def _projects(self, group: Place) -> list[GroupProject]:
        projects = self._gitlab.group(group.path).projects
        return projects.list(include_subgroups=True, with_shared=False, archived=False)
