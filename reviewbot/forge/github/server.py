"""`Forge` for GitHub. A local review asks it about CI, so the HTTP client is imported only for a request."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING
from urllib.parse import quote

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot, User
from reviewbot.core.forge_config import ForgeConfig, GitLogin
from reviewbot.core.notes.places import FileLinks
from reviewbot.forge.admin import ForgeAdmin
from reviewbot.forge.base import ChangeRequest, CiRun
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.forge.github import addresses, ci_variables
from reviewbot.forge.github.flavored_markdown import MARKUP
from reviewbot.settings import Settings

if TYPE_CHECKING:
    from reviewbot.forge.github.client import GitHub

# Apps, and ordinary accounts that say what they are.
_BOT_NAME = re.compile(r"(?i)[-_]bot$|\[bot\]$")


class GitHubForge:
    display_name = "GitHub"
    markup = MARKUP
    gates_by_default = True

    def __init__(self, config: ForgeConfig, settings: Settings) -> None:
        self.name = config.name
        self._config = config
        self._settings = settings
        self._lock = threading.Lock()
        self._client: GitHub | None = None

    @property
    def client(self) -> "GitHub":
        """Only ever one, since it holds the tokens and the limits that all threads share."""
        from reviewbot.forge.github.client import GitHub

        with self._lock:
            self._client = self._client or GitHub(self._config, self._settings)
            return self._client

    @property
    def bot(self) -> User:
        return self.client.bot

    @property
    def admin(self) -> ForgeAdmin:
        from reviewbot.forge.github.github_admin import GitHubAdmin

        return GitHubAdmin(self.client, self._settings)

    def webhook_reader(self) -> WebhookReader:
        from reviewbot.forge.github.webhooks.reader import GitHubWebhookReader

        return GitHubWebhookReader(self._config)

    def git_login(self, project: str) -> GitLogin:
        holder = "the App" if self.client.is_app else self._config.setting("token")
        advice = f"Give {holder} read access to this repository's contents."
        return GitLogin("x-access-token", self.client.git_token(project), advice)

    def require_settings(self) -> None:
        addresses.require_credentials(self._config)

    def is_bot(self, user: User) -> bool:
        return bool(_BOT_NAME.search(user.username))

    def parse_url(self, url: str) -> ChangeRef:
        return addresses.parse_url(url, self._config)

    def web_url(self, ref: ChangeRef) -> str:
        return f"{self._config.url}/{ref.project}/pull/{ref.number}"

    def file_links(self, project: str) -> FileLinks:
        return FileLinks(f"{self._config.url}/{project}/blob", range_mark="-L")

    def open_changes(self, path: str, since: float, *, group: bool) -> list[Snapshot]:
        projects = [path]
        if group:
            # The count includes pull requests, so a repository without any costs no request.
            found = self.client.repositories_of(path)
            projects = [each["full_name"] for each in found if each.get("open_issues_count", 1)]
        return [snapshot for project in projects for snapshot in self._open_in(project, since)]

    def _open_in(self, project: str, since: float) -> Iterator[Snapshot]:
        from reviewbot.forge.github.api_models import PullRequest

        listed = self.client.repository(project).pages(
            "pulls", state="open", sort="updated", direction="desc"
        )
        pulls = map(PullRequest.model_validate, listed)
        # GitHub's times are in whole seconds.
        for pull in takewhile(lambda each: each.updated_at.timestamp() >= int(since), pulls):
            yield pull.snapshot(ChangeRef(self.name, project, pull.number))

    def from_ci(self, environ: Mapping[str, str]) -> CiRun | None:
        run = ci_variables.run_of(self._config, environ)
        return run and run._replace(asker=self.ci_starter(environ))

    def in_own_ci(self, environ: Mapping[str, str]) -> bool:
        return ci_variables.on_server(self._config, environ)

    def ci_starter(self, environ: Mapping[str, str]) -> int | None:
        login = ci_variables.starter(environ)
        return int(self.client.account.get(f"/users/{quote(login, safe='')}")["id"]) if login else None

    def ci_job_cancelled(self) -> bool:
        """Actions ends a cancelled job's processes with a signal."""
        return False

    def retrying(self, action: Callable[[], None]) -> None:
        self.client.transport.retrying(action)

    def change(self, ref: ChangeRef) -> ChangeRequest:
        from reviewbot.forge.github.pull_request_api import GitHubPullRequest

        return GitHubPullRequest(self, self.client, ref)
