"""`Forge` for GitLab. A local review asks it about CI, so python-gitlab is imported only for a request."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot, User
from reviewbot.core.forge_config import ForgeConfig, GitLogin
from reviewbot.core.notes.places import FileLinks
from reviewbot.forge.admin import ForgeAdmin
from reviewbot.forge.base import ChangeRequest, CiRun
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.forge.gitlab import addresses, ci_variables
from reviewbot.forge.gitlab.flavored_markdown import MARKUP
from reviewbot.forge.signatures import signing_key
from reviewbot.settings import Settings

if TYPE_CHECKING:
    from reviewbot.forge.gitlab.client import GitLab

# Access tokens' users, and ordinary accounts that say what they are.
_BOT_NAME = re.compile(r"(?i)^(?:project|group)_\d+_bot|[-_.]bot$|\[bot\]$")


class GitLabForge:
    display_name = "GitLab"
    # A status turns the pipeline red, or keeps it from ending.
    gates_by_default = False
    markup = MARKUP

    def __init__(self, config: ForgeConfig, settings: Settings) -> None:
        self.name = config.name
        self._config = config
        self._settings = settings

    @cached_property
    def client(self) -> "GitLab":
        from reviewbot.forge.gitlab.client import GitLab

        return GitLab(self._config, self._settings)

    @cached_property
    def admin(self) -> ForgeAdmin:
        from reviewbot.forge.gitlab.gitlab_admin import GitLabAdmin

        return GitLabAdmin(self.client)

    @property
    def bot(self) -> User:
        return self.client.bot

    def git_login(self, project: str) -> GitLogin:
        advice = (
            f"Set {self._config.setting('token')} to a token that has not expired, "
            "with the api scope and at least the Reporter role in this project."
        )
        return GitLogin("oauth2", addresses.server_access(self._config)[1], advice)

    @property
    def _url(self) -> str:
        return addresses.server_access(self._config)[0]

    def require_settings(self) -> None:
        addresses.server_access(self._config)

    def is_bot(self, user: User) -> bool:
        return bool(_BOT_NAME.search(user.username)) or self.client.is_marked_as_bot(user.id)

    def parse_url(self, url: str) -> ChangeRef:
        self.require_settings()
        return addresses.parse_url(url, self._config)

    def web_url(self, ref: ChangeRef) -> str:
        return f"{self._url}/{ref.project}/-/merge_requests/{ref.number}"

    def file_links(self, project: str) -> FileLinks:
        return FileLinks(f"{self._url}/{project}/-/blob", range_mark="-")

    def open_changes(self, path: str, since: float, *, group: bool) -> list[Snapshot]:
        from reviewbot.forge.gitlab.api_models import MergeRequest

        owner = self.client.group(path) if group else self.client.project(path)
        updated_after = datetime.fromtimestamp(since, UTC).isoformat()
        found = []
        for item in owner.mergerequests.list(state="opened", scope="all", updated_after=updated_after):
            project = item.references["full"].rpartition("!")[0] if group else path
            ref = ChangeRef(self.name, project, item.iid)
            found.append(MergeRequest.model_validate(item.asdict()).snapshot(ref))
        return found

    def webhook_reader(self) -> WebhookReader:
        from reviewbot.forge.gitlab.webhooks.reader import GitLabWebhookReader

        return GitLabWebhookReader(self._config)

    def from_ci(self, environ: Mapping[str, str]) -> CiRun | None:
        if ci_variables.in_merge_request_pipeline(environ):
            return ci_variables.merge_request_run(self.name, environ)
        if ci_variables.in_branch_pipeline(environ):
            return ci_variables.branch_run(self.name, self.client, environ)
        return None

    def in_own_ci(self, environ: Mapping[str, str]) -> bool:
        # Another GitLab would refuse the job's token, and that would read as a cancel.
        return bool(self._settings.ci_job_token) and environ.get("CI_SERVER_URL") == self._config.url

    def ci_starter(self, environ: Mapping[str, str]) -> int | None:
        return ci_variables.starter(environ)

    def ci_job_cancelled(self) -> bool:
        token = self._settings.ci_job_token
        return bool(token and not self.client.job_is_running(token.get_secret_value()))

    def retrying(self, action: Callable[[], None]) -> None:
        self.client.retrying(action)

    def change(self, ref: ChangeRef) -> ChangeRequest:
        from reviewbot.forge.gitlab.merge_request_api import GitLabMergeRequest

        return GitLabMergeRequest(
            self, self.client, ref, partial(signing_key, self._settings, self._config.token)
        )
