"""The adapters that the steps of a job use. Each is made on first use."""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from reviewbot.core.change_ref import LOCAL, ChangeRef, project_label, split_label
from reviewbot.core.config.policy import Mode, Policy, Rollout
from reviewbot.core.config.routing import Routing
from reviewbot.core.config.toml import parse_toml
from reviewbot.core.errors import SetupError
from reviewbot.core.naming import Naming
from reviewbot.core.notes.terms import Terms
from reviewbot.core.plan import Source
from reviewbot.forge.base import ChangeRequest, Forge
from reviewbot.forge.deliveries import WebhookReader
from reviewbot.forge.forges import build_forge, config_at, configs_in_use, markup_of, naming, require_known
from reviewbot.git.fetch_cache import FetchCache
from reviewbot.git.repository import Repository
from reviewbot.settings import Settings

if TYPE_CHECKING:
    from reviewbot.llm.model_client import ModelClient
    from reviewbot.store.database import Database

log = logging.getLogger(__name__)


class Services:
    """The SDKs are imported late: together they take two seconds, and many commands need only one."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._model: ModelClient | None = None
        self._forges: dict[str, Forge] = {}
        self._lock = threading.Lock()
        self._rollout: tuple[bytes, Rollout] | None = None

    @cached_property
    def db(self) -> "Database":
        from reviewbot.store.database import open_database

        return open_database(self.settings.database)

    @property
    def model(self) -> "ModelClient":
        with self._lock:
            from reviewbot.llm.model_client import ModelClient

            self._model = self._model or ModelClient(self.settings)
            return self._model

    def model_for(self, *projects: ChangeRef) -> "ModelClient":
        """For calls that hold these projects' code. Each call looks at their pins as they are then."""

        def refusal(model: str) -> str | None:
            return next(filter(None, (self.routing(project).refusal(model) for project in projects)), None)

        return self.model.restricted(refusal)

    @cached_property
    def _cache(self) -> FetchCache:
        settings = self.settings
        return FetchCache(settings.cache_dir / "repositories", settings.cache_bytes)

    def policy(self, project: ChangeRef) -> Policy:
        settings = self.settings
        mode: Mode = "approve" if settings.approve else "comment"
        return Policy(self._names_of(project), self.current_rollout(), mode, settings, settings.never_send)

    def _names_of(self, project: ChangeRef) -> list[ChangeRef]:
        if project.forge != LOCAL:
            return [project]
        origin = self.settings.checkout_forge
        # A clone's address includes the server's path prefix, which is no part of a project's name.
        configs = [origin] if origin else self.settings.known_forges.values()
        prefixes = ["", *(f"{urlsplit(config.url).path.lstrip('/')}/" for config in configs)]
        forge = origin.name if origin else LOCAL
        return [ChangeRef(forge, project.project.removeprefix(prefix), None) for prefix in prefixes]

    def routing(self, project: ChangeRef) -> Routing:
        policy = self.policy(project)
        return Routing(
            project_label(project.forge, project.project),
            policy.pinned,
            policy.defaults,
            self.settings.catalogue,
            self.settings.providers,
        )

    def current_rollout(self) -> Rollout:
        """An edit counts at once. A bad edit leaves the last good rules in force."""
        path = self.settings.config
        content = b""
        try:
            content = _read(path) if path else b""
            # An editor empties a file before it writes it, and no rules would turn every project on.
            if self._rollout is None or (content and content != self._rollout[0]):
                self._rollout = content, self._parse_rollout(content)
        except SetupError as error:
            if self._rollout is None:
                raise
            if content != self._rollout[0]:
                log.error("The last good rules stay in force. %s", error)
            self._rollout = content, self._rollout[1]
        return self._rollout[1]

    def _parse_rollout(self, content: bytes) -> Rollout:
        path = self.settings.config
        rollout = parse_toml(str(path), content, Rollout)
        for rule in rollout.projects:
            # Such a rule would cover nothing, and leave its projects on without a word.
            if rule.forge is not None:
                require_known(rule.forge, self.settings, f"{path}, the rule for {rule.match}: ")
        return rollout

    def project_named(self, label: str) -> ChangeRef:
        """From `FORGE:PATH`, or a path alone. That is on the only forge, or else may be on any."""
        forge, path = split_label(label)
        if forge is not None:
            require_known(forge, self.settings)
        elif len(self.settings.forges) == 1:
            [forge] = self.settings.forges
        return ChangeRef(forge or LOCAL, path, None)

    @cached_property
    def naming(self) -> Naming:
        return naming(self.settings)

    def terms(self, ref: ChangeRef) -> Terms:
        return markup_of(ref.forge, self.settings).terms

    def forges(self) -> list[Forge]:
        """Those that are set up, and never none."""
        return [self.forge(config.name) for config in configs_in_use(self.settings)]

    def webhook_readers(self) -> dict[str, WebhookReader]:
        return {forge.name: forge.webhook_reader() for forge in self.forges()}

    def forge_at(self, url: str) -> Forge:
        """The forge that holds that address. Makes no request."""
        return self.forge(config_at(url, self.settings).name)

    def parse_url(self, url: str) -> ChangeRef:
        return self.forge_at(url).parse_url(url)

    def forge(self, name: str) -> Forge:
        if name not in self._forges:
            self._forges.setdefault(name, build_forge(name, self.settings))
        return self._forges[name]

    def change(self, ref: ChangeRef) -> ChangeRequest:
        return self.forge(ref.forge).change(ref)

    @contextmanager
    def repository(self, source: Source, optional: Collection[str] = ()) -> Iterator[Repository]:
        """Any host can call this, since workers share no disk."""
        if source.git_dir:
            yield Repository(Path(source.git_dir))
            return
        commits = list(dict.fromkeys((source.version.base, source.version.head, source.trusted)))
        # The address picks the forge, so that a token can go only to its own server.
        config = config_at(source.url, self.settings)
        project = unquote(config.path_of(source.url) or "").removesuffix(".git")
        login = partial(self.forge(config.name).git_login, project)
        with self._cache.open(
            source.url, login, commits, optional=list(optional), refs=source.refs
        ) as repository:
            yield repository


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SetupError(f"REVIEWBOT_CONFIG names {path}, which cannot be read: {error.strerror}.") from None
