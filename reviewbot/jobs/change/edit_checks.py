"""Checks a model's edits against the job's head."""

from collections.abc import Sequence

from reviewbot.core import limits
from reviewbot.core.change.selection import Privacy
from reviewbot.core.edits.checking import EditedFile, check
from reviewbot.core.findings.submissions import Replacement
from reviewbot.core.plan import JobPlan
from reviewbot.git.tree import Tree
from reviewbot.jobs.services import Services


def checked_edits(services: Services, plan: JobPlan, edits: Sequence[Replacement]) -> list[EditedFile]:
    """Raises ValueError. A path must be a file's own in the tree, which rules out links and `..`."""
    private = Privacy(plan.never_send, plan.state.hidden)
    paths = {edit.path for edit in edits if not private(edit.path)}
    with services.repository(plan.source) as repository:
        return check(edits, Tree(repository, plan.source.version.head).read(paths, limits.FILE_BYTES))
