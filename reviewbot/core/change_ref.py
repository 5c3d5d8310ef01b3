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
        """The same sign on every forge. People and logs get `Naming.label`, which has the forge's own."""
        project = project_label(self.forge, self.project)
        return f"{project}!{self.number}" if self.number else project


class ForgeProject(NamedTuple):
    """A project, under a path that it has or had. Only the id tells it from another that took the path."""

    forge: str
    path: str
    id: int


def local_project(name: str) -> ChangeRef:
    """A checkout, or any project whose forge is not known."""
    return ChangeRef(LOCAL, name, None)


def project_label(forge: str, project: str) -> str:
    """Tells projects of one name apart. Those on the default forge, and checkouts, go by their name alone."""
    return project if forge in (GITLAB, LOCAL) else f"{forge}:{project}"


def split_label(label: str) -> tuple[str | None, str]:
    """The forge and the path of `FORGE:PATH`. A path alone names no forge."""
    forge, _, path = label.rpartition(":")
    return forge or None, path
