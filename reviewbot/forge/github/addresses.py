"""A server's API addresses, and a pull request's web address."""

import re
from urllib.parse import unquote, urlsplit

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig

_NAME = r"(?!\.\.?(?:/|$))[A-Za-z0-9_.-]{1,100}"
ACCOUNT = re.compile(_NAME)
PROJECT = re.compile(f"{_NAME}/{_NAME}")
_PULL_REQUEST = re.compile(rf"({PROJECT.pattern})/pulls?/([1-9][0-9]{{0,8}})(?:[/.].*)?")


def require_credentials(config: ForgeConfig) -> None:
    if config.app_id and not config.app_key:
        raise SetupError(f"Set {config.setting('app_key')} to the App's private key.")
    if not (config.app_id or config.token):
        raise SetupError(
            f"Set {config.setting('token')} to a token that may write to pull requests, "
            f"or {config.setting('app_id')} and {config.setting('app_key')} to those of a GitHub App."
        )


def is_cloud(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host == "github.com" or host.endswith(".ghe.com")


def api_url(url: str) -> str:
    return url.replace("://", "://api.", 1) if is_cloud(url) else f"{url}/api/v3"


def graphql_url(url: str) -> str:
    return api_url(url).removesuffix("/v3") + "/graphql"


def parse_url(url: str, config: ForgeConfig) -> ChangeRef:
    """Of any of its tabs, comments or commits."""
    path = config.path_of(url)
    if path is None:
        raise SetupError(
            f"That pull request is not on {config.url}, and the token goes nowhere else. "
            f"Set {config.setting('url')} to the server that holds it."
        )
    if not (found := _PULL_REQUEST.fullmatch(unquote(path))):
        example = f"{config.url}/owner/repository/pull/12"
        raise SetupError(f"That is not a pull request's address. It looks like {example}")
    return ChangeRef(config.name, found[1], int(found[2]))
