"""A GitHub Enterprise Server on loopback, backed by real git repositories."""

from reviewbot.sandbox.github.github_server import GitHubServer
from reviewbot.sandbox.github.notes import Discussion, Note, Review
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import ADMIN, MAINTAIN, READ, TRIAGE, WRITE, Event, Token, User

__all__ = [
    "ADMIN",
    "MAINTAIN",
    "READ",
    "TRIAGE",
    "WRITE",
    "Discussion",
    "Event",
    "GitHubServer",
    "Note",
    "Project",
    "PullRequest",
    "Review",
    "Token",
    "User",
]
