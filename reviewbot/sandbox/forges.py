"""The stand-in for each kind of forge."""

from reviewbot.sandbox.github import GitHubServer
from reviewbot.sandbox.gitlab import GitLabServer

FORGE_STAND_INS: dict[str, type[GitLabServer] | type[GitHubServer]] = {
    "gitlab": GitLabServer,
    "github": GitHubServer,
}
