"""The one place that knows which forges there are. An SDK is imported only when its forge is built."""

from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reviewbot.core.change_ref import GITHUB, GITLAB, LOCAL
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig, forge_at
from reviewbot.core.naming import Naming
from reviewbot.core.notes.markdown import Markup
from reviewbot.forge.base import Forge
from reviewbot.forge.github.flavored_markdown import MARKUP as GITHUB_MARKUP
from reviewbot.forge.gitlab.flavored_markdown import MARKUP as GITLAB_MARKUP
from reviewbot.settings import Settings

if TYPE_CHECKING:
    from reviewbot.forge.sign_in import SignIn

# For text that is written for no server.
DEFAULT_MARKUP = GITLAB_MARKUP


def build_forge(name: str, settings: Settings) -> Forge:
    require_known(name, settings)
    config = settings.known_forges[name].checked()
    if config.kind == "github":
        from reviewbot.forge.github.server import GitHubForge

        return GitHubForge(config, settings)
    from reviewbot.forge.gitlab.server import GitLabForge

    return GitLabForge(config, settings)


def build_sign_in(name: str, settings: Settings, callback: str) -> "SignIn":
    from reviewbot.forge.github.accounts import GitHubAccounts
    from reviewbot.forge.gitlab.accounts import GitLabAccounts
    from reviewbot.forge.sign_in import SignIn

    if name not in settings.forges:
        raise SetupError(f"REVIEWBOT_SIGN_IN has {name}, but no forge is set up under that name.")
    config = settings.forges[name].checked()
    accounts = GitHubAccounts(config.url) if config.kind == "github" else GitLabAccounts(config.url)
    return SignIn(accounts, settings.sign_in[name], callback)


def markup_of(name: str, settings: Settings) -> Markup:
    """For where there is no server to ask. A checkout, and a forge that is no longer set up, get GitLab's."""
    config = settings.checkout_forge if name == LOCAL else settings.known_forges.get(name)
    return GITHUB_MARKUP if config and config.kind == "github" else DEFAULT_MARKUP


def naming(settings: Settings) -> Naming:
    words = {markup_of(config.name, settings).terms.change for config in configs_in_use(settings)}
    numbers = {name: markup_of(name, settings).change_label for name in settings.known_forges}
    return Naming(words.pop() if len(words) == 1 else "change", numbers, (GITLAB, GITHUB))


def require_known(name: str, settings: Settings, context: str = "") -> None:
    if name not in settings.known_forges:
        raise SetupError(
            f"{context}No forge is set up under the name {name}. Choose from: "
            f"{', '.join(settings.known_forges)}. REVIEWBOT_FORGES names more."
        )


def configs_in_use(settings: Settings) -> list[ForgeConfig]:
    """If none is set up, the one that is nearest to it, whose `require_settings` says what it lacks."""
    if settings.forges:
        return list(settings.forges.values())
    only_github = settings.github_url and not (settings.gitlab_url or settings.gitlab_token)
    nearest = GITHUB if only_github or settings.github_app_key or settings.github_app_key_file else GITLAB
    return [settings.known_forges[nearest]]


def config_at(url: str, settings: Settings) -> ForgeConfig:
    if config := forge_at(url, settings.known_forges):
        return config
    try:
        given = urlsplit(url.strip())
        port = f":{given.port}" if given.port else ""
    except ValueError as error:
        raise SetupError(f"That address is not valid: {error}.") from None
    if not given.hostname:
        raise SetupError("Give the whole address, with its https://.")
    in_use = " or ".join(config.url for config in settings.forges.values())
    elsewhere = f"That is not on {in_use}, and a token goes nowhere else. " if in_use else ""
    raise SetupError(
        f"{elsewhere}Set GITLAB_URL and GITLAB_TOKEN if {given.hostname}{port} is a GitLab, or GITHUB_URL and "
        "GITHUB_TOKEN if it is a GitHub. REVIEWBOT_FORGES names more servers."
    )


def ci_forges(settings: Settings, environ: Mapping[str, str]) -> list[Forge]:
    """Those whose CI may be running this process."""
    forges = settings.forges
    named = (forge_at(environ.get(name, ""), forges) for name in ("CI_SERVER_URL", "GITHUB_SERVER_URL"))
    if found := [config.name for config in named if config]:
        return [build_forge(name, settings) for name in dict.fromkeys(found)]
    # A server may call itself by another address than ours for it. One that is not set up says what to set.
    alone = not (forges or settings.gitlab_url or settings.gitlab_token) and settings.github_server_url
    name = GITHUB if alone else GITLAB
    return [build_forge(name, settings)] if name in settings.known_forges else []
