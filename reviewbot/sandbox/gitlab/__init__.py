"""A GitLab on loopback, backed by real git repositories, for python-gitlab and git to talk to."""

from reviewbot.sandbox.forge.forge_server import Request
from reviewbot.sandbox.forge.origin import MergeConflict
from reviewbot.sandbox.gitlab.ci import Job
from reviewbot.sandbox.gitlab.gitlab_server import GitLabServer
from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.notes import Discussion, Note, QuickAction
from reviewbot.sandbox.gitlab.project import Project
from reviewbot.sandbox.gitlab.site import DEVELOPER, MAINTAINER, OWNER, REPORTER, Group, User

__all__ = [
    "DEVELOPER",
    "MAINTAINER",
    "OWNER",
    "REPORTER",
    "Discussion",
    "GitLabServer",
    "Group",
    "Job",
    "MergeConflict",
    "MergeRequest",
    "Note",
    "Project",
    "QuickAction",
    "Request",
    "User",
]
