"""The server's address, and a merge request's."""

from urllib.parse import unquote, urlsplit

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig


def server_access(config: ForgeConfig) -> tuple[str, str]:
    """The address and the token. Raises unless both are set."""
    if not config.url:
        raise SetupError(
            f"Set {config.setting('url')} to your GitLab's address, such as https://gitlab.com. "
            "For GitHub, set GITHUB_TOKEN or GITHUB_APP_ID."
        )
    if not config.token:
        raise SetupError(
            f"Set {config.setting('token')} to a token with the `api` scope and the Developer role."
        )
    return config.url, config.token.get_secret_value()


def parse_url(url: str, config: ForgeConfig) -> ChangeRef:
    """The project's path and the merge request's number, from an address as people paste it."""
    try:
        given = urlsplit(url.strip())
        _ = given.port  # Reading it checks it.
    except ValueError as error:
        raise SetupError(f"The merge request's address is not valid: {error}.") from None
    path = config.path_of(url)
    project, found, rest = unquote(given.path if path is None else path).rpartition("/merge_requests/")
    number = rest.partition("/")[0].partition(".")[0]
    if not (found and given.hostname and number.isdecimal() and len(number) < 10):
        example = f"{config.url}/group/project/-/merge_requests/12"
        raise SetupError(f"That is not a merge request's address. It looks like {example}")
    if path is None:
        raise SetupError(
            f"That merge request is not on {config.url}, and the token goes nowhere else. "
            f"Set {config.setting('url')} to the server that holds it."
        )
    return ChangeRef(config.name, project.removesuffix("/-").strip("/"), int(number))
