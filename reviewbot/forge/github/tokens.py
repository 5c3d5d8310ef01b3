"""The credentials: a given token, an App's JWT, and its installations' tokens."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.base import Refused
from reviewbot.forge.github.rate_limits import Limits
from reviewbot.forge.github.transport import Api, Json, Transport
from reviewbot.forge.http import unless_missing, unless_refused

# GitHub's last an hour. A fetch that starts with one has the rest to finish in.
_RENEW_AFTER_SECONDS = 45 * 60
_METADATA_ONLY = {"permissions": {"metadata": "read"}}


@dataclass(frozen=True, repr=False)
class GivenToken:
    """A person's or that of Actions, or none."""

    value: str | None
    limits: Limits
    advice: str

    def token(self) -> str | None:
        return self.value

    def discard(self, token: str | None) -> bool:
        return False


class AppSignature:
    def __init__(self, config: ForgeConfig, limits: Limits) -> None:
        self._config = config
        self.limits = limits
        self.advice = (
            f"Check that {config.setting('app_key')} is a key of the App that "
            f"{config.setting('app_id')} names, and that this machine's clock is right."
        )

    def token(self) -> str:
        import jwt

        config = self._config
        assert config.app_key
        now = int(time.time())
        # Both leave a minute for a clock that is off.
        claims = {"iss": str(config.app_id), "iat": now - 60, "exp": now + 9 * 60}
        try:
            return jwt.encode(claims, _private_key(config.app_key.get_secret_value()), algorithm="RS256")
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise SetupError(
                f"{config.setting('app_key')} is not an RSA private key. "
                "Use the whole .pem file from the App's settings page."
            ) from None

    def discard(self, token: str | None) -> bool:
        return False


@cache
def _private_key(pem: str) -> Any:
    """Checking a key takes a twentieth of a second."""
    import jwt

    return jwt.get_algorithm_by_name("RS256").prepare_key(pem)


class InstallationToken:
    """Made on first use. Threads that need it meanwhile wait for that one."""

    advice = "The App's token was not accepted. Check that its installation is not suspended."

    def __init__(self, app: "App", find: Callable[[], Json], scope: Callable[[int], Json]) -> None:
        self._app = app
        self._find = find
        self._scope = scope
        self._lock = threading.Lock()
        self._installation: int | None = None
        self._value: str | None = None
        self._renew_at = 0.0
        # What GitHub granted, by name: `read` or `write`.
        self.permissions: dict[str, str] = {}

    @property
    def limits(self) -> Limits:
        self.token()
        assert self._installation is not None
        return self._app.limits_of(self._installation)

    def token(self) -> str:
        with self._lock:
            # A monotonic clock stands still while the machine sleeps.
            if self._value is None or time.time() >= self._renew_at:
                started = time.time()
                # Looked up each time, since the App may have been removed and installed again.
                installation = int(self._find()["id"])
                granted = self._scope(installation)
                self._installation = installation
                self._value = str(granted["token"])
                self._renew_at = started + _RENEW_AFTER_SECONDS
                self.permissions = granted.get("permissions") or {}
            return self._value

    def discard(self, token: str | None) -> bool:
        with self._lock:
            if self._value == token:
                self._value = None
        return True


class App:
    def __init__(self, config: ForgeConfig, transport: Transport) -> None:
        self.api = Api(transport, AppSignature(config, transport.new_limits()))
        self._config = config
        self._transport = transport
        self._lock = threading.Lock()
        self._tokens: dict[str, InstallationToken] = {}
        self._limits: dict[int, Limits] = {}

    @cached_property
    def description(self) -> Json:
        found = unless_missing(lambda: self.api.get("/app"))
        if found is None:
            config = self._config
            raise SetupError(f"{config.url} has no App {config.app_id}. Check {config.setting('app_id')}.")
        return found

    def installations(self) -> Iterator[Json]:
        return filter(self._serves, self.api.pages("/app/installations"))

    def _serves(self, installation: Json) -> bool:
        """Anyone can install a public App, and would then spend the operator's money."""
        account = installation["account"] or {}
        # An enterprise has no login, and no repository. Only its own organisations can install its App.
        if "login" not in account:
            return False
        owner = self.description["owner"]
        is_own = "login" not in owner or owner["id"] == account["id"]
        return is_own or account["login"].lower() in self._config.app_accounts

    def installation(self, path: str) -> Json | None:
        """On a repository or an account. Raises if that is one which the App does not serve."""
        for kind in ("repos",) if "/" in path else ("orgs", "users"):
            if found := unless_missing(partial(self.api.get, f"/{kind}/{path}/installation")):
                if self._serves(found):
                    return found
                account = path.partition("/")[0]
                mend = f"Add {account} to {self._config.setting('app_accounts')} if it should."
                raise Refused(404, f"The GitHub App does not serve {account}. {mend}")
        return None

    def for_repository(self, project: str) -> InstallationToken:
        """It opens no other repository."""
        find = partial(self._installation, project)
        return self._token(project, find, partial(self._grant_repository, project))

    def for_account(self, account: str) -> InstallationToken:
        """It lists the account's repositories, and can read nothing in them."""
        find = partial(self._installation, account)
        return self._token(account, find, self._grant_metadata)

    def for_anyone(self) -> InstallationToken:
        """For what is public on the server, which a JWT may not read."""
        return self._token("", self._any_installation, self._grant_metadata)

    def limits_of(self, installation: int) -> Limits:
        with self._lock:
            return self._limits.setdefault(installation, self._transport.new_limits())

    def _token(self, name: str, find: Callable[[], Json], scope: Callable[[int], Json]) -> InstallationToken:
        with self._lock:
            return self._tokens.setdefault(name.lower(), InstallationToken(self, find, scope))

    def _installation(self, name: str) -> Json:
        if found := self.installation(name):
            return found
        raise Refused(
            404, f"The GitHub App is not installed on {name}. Install it there, from the App's page."
        )

    def _any_installation(self) -> Json:
        for installation in self.installations():
            if not installation.get("suspended_at"):
                return installation
        raise Refused(404, "The GitHub App is not installed anywhere. Install it, from the App's page.")

    def _grant_repository(self, project: str, installation: int) -> Json:
        by_name = {"repositories": [project.partition("/")[2]]}
        if granted := unless_refused(partial(self._grant, installation, by_name), 422):
            return granted
        # It was renamed, and only a redirect leads from the old name.
        token = self._grant_metadata(installation)["token"]
        api = Api(self._transport, GivenToken(token, self.limits_of(installation), InstallationToken.advice))
        return self._grant(installation, {"repository_ids": [api.get(f"/repos/{project}")["id"]]})

    def _grant_metadata(self, installation: int) -> Json:
        return self._grant(installation, _METADATA_ONLY)

    def _grant(self, installation: int, scope: Json) -> Json:
        route = f"/app/installations/{installation}/access_tokens"
        return self._transport.json(self.api.request("POST", route, body=scope, repeatable=True), dict)
