"""The stand-in for each kind of forge."""

from reviewbot.core.errors import SetupError
from reviewbot.sandbox.github import GitHubServer
from reviewbot.sandbox.gitlab import GitLabServer

FORGE_STAND_INS: dict[str, type[GitLabServer] | type[GitHubServer]] = {
    "gitlab": GitLabServer,
    "github": GitHubServer,
}
FORGE_NAMES = {"gitlab": "GitLab", "github": "GitHub"}


def stand_in_for(kind: str | None) -> type[GitLabServer] | type[GitHubServer]:
    """GitLab's, if no kind is given."""
    if found := FORGE_STAND_INS.get((kind or "gitlab").lower()):
        return found
    raise SetupError(f"There is no stand-in for that forge. Choose {' or '.join(FORGE_STAND_INS)}.")
