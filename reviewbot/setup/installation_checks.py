"""Checks each part of an installation. A check returns what it found, or raises with what to mend."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.errors import SetupError, TransientError
from reviewbot.core.notes import wording
from reviewbot.forge.admin import Place
from reviewbot.forge.base import Forge
from reviewbot.forge.forges import configs_in_use
from reviewbot.git.subprocesses import Git
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.setup.app_checks import check_access, check_deliveries
from reviewbot.setup.forge_checks import Inconclusive, check_hooks, check_role, connected_places
from reviewbot.setup.model_checks import ModelChecks, routings_in_use
from reviewbot.store import setting_changes
from reviewbot.store.health import check_writable
from reviewbot.store.scheduling import workers
from reviewbot.worker.celery.broker import ping_broker


class CheckOutcome(StrEnum):
    OK = "ok"
    FAILED = "FAILED"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"


class CheckResult(NamedTuple):
    name: str
    outcome: CheckOutcome
    text: str

    @property
    def passed(self) -> bool:
        return self.outcome in (CheckOutcome.OK, CheckOutcome.UNKNOWN)


def check_installation() -> Iterator[CheckResult]:
    """Each result comes as soon as it is known."""
    checks = _Checks()
    for name, check, needs in (
        ("git", _git, None),
        ("settings", checks.settings, None),
        ("rules", checks.rules, "settings"),
        ("webhook", checks.webhook, "settings"),
        ("database", checks.database, "settings"),
        ("broker", checks.broker, "settings"),
        ("workers", checks.workers, "database"),
    ):
        yield checks.run(name, check, needs)
    yield from checks.run_on_forges()
    yield checks.run("model key", checks.model_key, "settings")
    for name, model_check in (
        ("tool calls", ModelChecks.tools),
        ("prompt cache", ModelChecks.cache),
        ("model prices", ModelChecks.prices),
        ("model windows", ModelChecks.windows),
    ):
        yield checks.run_on_models(name, model_check)


def _git() -> str:
    git = Git(Path("/"))
    git.check_version()
    return git.text("version")


def _attempt(name: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(name, CheckOutcome.OK, check())
    except Inconclusive as error:
        return CheckResult(name, CheckOutcome.UNKNOWN, str(error))
    except (SetupError, TransientError) as error:
        return CheckResult(name, CheckOutcome.FAILED, str(error))
    except Exception as error:  # noqa: BLE001 - one check's error must not hide the others
        text = f"{type(error).__name__}: {error}. Check its address and settings."
        return CheckResult(name, CheckOutcome.FAILED, text)


def _skipped(name: str, needs: str) -> CheckResult:
    return CheckResult(name, CheckOutcome.SKIPPED, f"Mend the {needs} first.")


class _Checks:
    _services: Services

    def __init__(self) -> None:
        self._passed: dict[str, bool] = {}
        self._models: ModelChecks | None = None

    def run(self, name: str, check: Callable[[], str], needs: str | None) -> CheckResult:
        result = _skipped(name, needs) if needs and not self._passed[needs] else _attempt(name, check)
        self._passed[name] = result.passed
        if self._passed.get("settings"):
            return result._replace(text=self._services.settings.redact(result.text))
        return result

    def run_on_models(self, name: str, check: Callable[[ModelChecks], str]) -> CheckResult:
        """One model that does not answer must not hide the faults of the others."""
        if not (self._models and self._models.answered):
            return _skipped(name, "model key")
        return self.run(name, partial(check, self._models), None)

    def run_on_forges(self) -> Iterator[CheckResult]:
        if not self._passed["settings"]:
            yield _skipped("forges", "settings")
            return
        for config in configs_in_use(self._services.settings):
            yield from self._run_on_forge(config.name)

    def _run_on_forge(self, name: str) -> Iterator[CheckResult]:
        try:
            forge = self._services.forge(name)
            app = forge.admin.app
        except SetupError as error:
            yield CheckResult(name, CheckOutcome.FAILED, self._services.settings.redact(str(error)))
            return
        label = forge.display_name if forge.display_name.lower() == name else name
        identity = f"{label} {'App' if app else 'token'}"
        yield self.run(identity, forge.admin.describe_token, None)
        if app:
            yield self.run(f"{label} access", partial(check_access, app), identity)
            yield self.run(f"{label} hooks", partial(check_deliveries, app), identity)
        else:
            yield self.run(f"{label} role", lambda: check_role(forge, self._connected(forge)), identity)
            yield self.run(f"{label} hooks", partial(self._hooks, forge), identity)

    def settings(self) -> str:
        self._services = Services(load_settings())
        return "The environment variables are valid."

    def rules(self) -> str:
        mode = self._services.policy(ChangeRef(LOCAL, "", None)).mode
        path = self._services.settings.config
        return f"{path} is valid." if path else f"No operator's file: every project is in {mode} mode."

    def webhook(self) -> str:
        settings = self._services.settings
        for config in settings.forges.values():
            # A forge's other faults have a line of their own.
            if not config.problem:
                self._services.forge(config.name).admin.require_webhook_secret()
        if not (settings.forges or settings.webhook_secret or settings.webhook_signing_token):
            raise SetupError("Set REVIEWBOT_WEBHOOK_SECRET. `openssl rand -hex 32` makes one.")
        return "A secret is set."

    def database(self) -> str:
        check_writable(self._services.db)
        return f"{'SQLite' if self._services.db.sqlite else 'PostgreSQL'}, up to date."

    def broker(self) -> str:
        if not self._services.settings.broker_url:
            return "None is set, so `reviewbot serve` runs the jobs itself."
        return f"{ping_broker(self._services.settings)} answers."

    def workers(self) -> str:
        threads = [worker.threads for worker in workers.alive(self._services.db) if worker.threads]
        if not threads:
            command = "worker" if self._services.settings.broker_url else "serve"
            raise SetupError(f"No worker is alive. Start `reviewbot {command}` on this database.")
        return f"{wording.count(len(threads), 'worker')}, with {wording.count(sum(threads), 'thread')}."

    def _hooks(self, forge: Forge) -> str:
        if self._passed["webhook"]:
            forge.admin.require_supported_secret()
        return check_hooks(self._services, forge, self._connected(forge))

    def _connected(self, forge: Forge) -> list[Place]:
        known = self._passed["database"] and self._passed["rules"]
        return connected_places(self._services, forge) if known else []

    def model_key(self) -> str:
        services = self._services
        overrides = setting_changes.overrides(services.db) if self._passed["database"] else Overrides()
        if not self._passed["rules"]:
            # The environment's models can still be tried, since no project's code is sent.
            services = Services(services.settings.model_copy(update={"config": None}))
        self._models = ModelChecks(services, routings_in_use(services), overrides)
        return self._models.keys()
