"""Plans a local review on top of the last one of the same work, as a push builds on the one before."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from reviewbot import __version__, resources
from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.findings.citations import Standard
from reviewbot.core.line_of_work import LineOfWork
from reviewbot.core.plan import Plan, Source
from reviewbot.core.review_state import OutstandingFiles, ReviewState, Version
from reviewbot.git.repository import Repository
from reviewbot.git.snapshots import Snapshots
from reviewbot.jobs.change.scope import Scope
from reviewbot.jobs.review.planning import Planned
from reviewbot.jobs.services import Services
from reviewbot.store import documents, local_reviews

# Takes the earlier state, and whether to read everything.
Planner = Callable[[ReviewState, bool], Planned]


def plan_on_earlier(
    services: Services, ref: ChangeRef, source: Source, line: LineOfWork | None, plan: Planner, *, full: bool
) -> Planned:
    """With no `line`, as in an evaluation, nothing earlier is used."""
    found = local_reviews.latest(services.db, ref, line) if line else None
    if not (line and found):
        return plan(ReviewState(hidden=source.withheld), full)
    job_id, reviewed = found
    earlier = documents.find(services.db, job_id, documents.OUTCOME, ReviewState)
    earlier_plan = documents.find(services.db, job_id, documents.PLAN, Plan)
    is_empty = line.tree == Repository(Path(source.git_dir)).tree_id(source.version.base)
    if not (earlier and earlier_plan) or is_empty:
        return plan(ReviewState(hidden=earlier.hidden if earlier else []), True)

    # The base is the same commit, whatever it was called.
    earlier.target_branch = source.target_branch
    earlier.version = _version_of(services, reviewed, line, source)
    planned = plan(earlier, full)
    if full:
        return planned
    if planned.plan.rules_hash != earlier_plan.rules_hash:
        planned = plan(earlier, True)
        notice = f"The settings, prompts or guidance differ from job {job_id}'s, so all is read again."
    elif not planned.plan.incremental:
        notice = f"What job {job_id} reviewed is no longer kept, so all is read again."
    else:
        if linted := _newly_linted(planned.plan, earlier_plan):
            earlier.outstanding.append(OutstandingFiles(paths=linted))
            planned = plan(earlier, False)
        rest = "only the rest is read" if planned.first_round else "there is nothing new to read"
        notice = f"Reused the review of job {job_id}: {rest}. Pass --full to read it all again."
    planned.plan.state.notices.append(notice)
    return planned


def _newly_linted(plan: Plan, earlier: Plan) -> list[str]:
    """Files that would not be sent, though a linter has said something new of them. A line may have moved."""
    known = {(each.path, each.tool, each.rule, each.message) for each in earlier.source.lints}
    new = (each for each in plan.source.lints if (each.path, each.tool, each.rule, each.message) not in known)
    return sorted({each.path for each in new} - plan.since.keys())


def _version_of(services: Services, reviewed: LineOfWork, line: LineOfWork, source: Source) -> Version | None:
    if reviewed.tree == line.tree:
        return source.version
    base = source.version.base
    head = Snapshots(services.settings.cache_dir, Path(source.git_dir)).restore(reviewed, base)
    return Version(base=base, head=head) if head else None


def rules_hash(scope: Scope, standards: Sequence[Standard], overrides: Overrides) -> str:
    """Covers all that steers the reviewers, but the change itself."""
    rules = scope.rules
    steering = [
        __version__,
        [path.read_text("utf-8") for path in sorted((resources.root() / "prompts").rglob("*.md"))],
        rules.prompts,
        rules.config.model_dump(mode="json"),
        rules.documents(file.path for file in scope.whole),
        [standard.model_dump(mode="json") for standard in standards],
        scope.private.never_send,
        overrides.model_dump(mode="json", include={"prompts", "models"}),
    ]
    return hashlib.sha256(json.dumps(steering, sort_keys=True).encode()).hexdigest()
