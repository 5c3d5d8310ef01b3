"""One server that holds changes: its address and the bot's secrets there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import SplitResult, urlsplit

from pydantic import SecretStr

from reviewbot.core.errors import SetupError

ForgeKind = Literal["gitlab", "github"]


@dataclass(frozen=True)
class GitLogin:
    """What git signs in with."""

    user: str
    password: str = field(repr=False)
    # What to do if the server refuses it, as a sentence.
    advice: str = ""


@dataclass(frozen=True)
class ForgeConfig:
    name: str
    kind: ForgeKind
    # Empty where a built-in forge has not been given one.
    url: str
    token: SecretStr | None = None
    app_id: str | None = None
    # The key itself, also where it was given as a file.
    app_key: SecretStr | None = None
    # Those that the App serves besides its owner, in small letters.
    app_accounts: frozenset[str] = frozenset()
    webhook_secret: SecretStr | None = None
    webhook_signing_token: SecretStr | None = None
    # The variable or file behind each field that has one.
    sources: Mapping[str, str] = field(default_factory=dict)
    # What is wrong with its settings. It is raised on use, so that a variable meant for another program stops nothing.
    problem: str | None = None

    def setting(self, name: str) -> str:
        """Where the operator sets that field, for messages."""
        return self.sources.get(name) or f"the `{name}` of {self.name} in REVIEWBOT_FORGES"

    def checked(self) -> "ForgeConfig":
        if self.problem:
            raise SetupError(self.problem)
        return self

    @property
    def secrets(self) -> list[str]:
        given = (self.token, self.app_key, self.webhook_secret, self.webhook_signing_token)
        return [secret.get_secret_value() for secret in given if secret]

    def path_of(self, url: str) -> str | None:
        """What follows this server's own address in `url`, or None if that is on another server."""
        try:
            given = urlsplit(url.strip())
            own = urlsplit(self.url)
            if not given.hostname or _server(given) != _server(own):
                return None
        except ValueError:
            return None
        if not f"{given.path}/".startswith(f"{own.path}/"):
            return None
        return given.path.removeprefix(own.path).strip("/")


def forge_at(url: str, forges: Mapping[str, ForgeConfig]) -> ForgeConfig | None:
    """Of two on one host, the one with the longer path prefix."""
    holding = [config for config in forges.values() if config.path_of(url) is not None]
    return max(holding, key=lambda config: len(urlsplit(config.url).path), default=None)


def forge_of_remote(remote: str, forges: Mapping[str, ForgeConfig]) -> ForgeConfig | None:
    """For a git remote. Over SSH it has another port and no path prefix, so only its host can tell."""
    if remote.startswith(("http://", "https://")):
        return forge_at(remote, forges)
    try:
        host = urlsplit(remote if "://" in remote else f"ssh://{remote}").hostname
    except ValueError:
        return None
    on_host = [config for config in forges.values() if host and urlsplit(config.url).hostname == host]
    return on_host[0] if len(on_host) == 1 else None


def _server(address: SplitResult) -> tuple[str | None, int | None]:
    usual = 443 if address.scheme == "https" else 80
    return address.hostname, None if address.port == usual else address.port
