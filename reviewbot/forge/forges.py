"""The one place that knows which forges there are. An SDK is imported only when its forge is built."""

from reviewbot.core.change_ref import GITLAB
from reviewbot.core.errors import SetupError
from reviewbot.core.notes.markdown import Markup
from reviewbot.forge.base import Forge
from reviewbot.forge.gitlab.flavored_markdown import MARKUP
from reviewbot.settings import Settings


def build_forge(name: str, settings: Settings) -> Forge:
    if name not in settings.known_forges:
        raise SetupError(f"No forge is set up under the name {name}.")
    config = settings.known_forges[name].checked()
    from reviewbot.forge.gitlab.server import GitLabForge

    return GitLabForge(config, settings)


def markup_of(name: str) -> Markup:
    """For where there is no server to ask."""
    _require_known(name)
    return MARKUP


def _require_known(name: str) -> None:
    if name != GITLAB:
        raise SetupError(f"No forge is set up under the name {name}.")
