"""Names a change."""

from typing import NamedTuple

# The forge of a change in someone's checkout.
LOCAL = "local"
# The forge that GITLAB_URL names.
GITLAB = "gitlab"
# The forge that GITHUB_URL names.
GITHUB = "github"


class ChangeRef(NamedTuple):
    # The name of a configured server.
    forge: str
    project: str
    # None for a local change, and for an event that is about the whole project.
    number: int | None

    def __str__(self) -> str:
        return f"{self.project}!{self.number}" if self.number else self.project
