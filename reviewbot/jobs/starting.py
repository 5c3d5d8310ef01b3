"""What planning begins with, for every kind of job: what was said before, and the change's scope."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.change_request import Snapshot
from reviewbot.core.comments.dismissals import apply_dismissals
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.config.policy import TURNED_OFF
from reviewbot.core.errors import JobObsolete
from reviewbot.core.findings.citations import Standard
from reviewbot.core.job_states import ONE_OFF
from reviewbot.core.masking.secrets import mask
from reviewbot.core.notes.bot_notes import BotNotes, recall
from reviewbot.core.plan import Source, Starting
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.base import ChangeRequest
from reviewbot.git.repository import Repository
from reviewbot.jobs.change import earlier_versions
from reviewbot.jobs.change.scope import Scope, find_scope
from reviewbot.jobs.posting.lookups import read_people
from reviewbot.jobs.services import Services
from reviewbot.store.schema import Job


class OpenedChange(NamedTuple):
    repository: Repository
    # With the secrets in its title and description masked.
    source: Source
    scope: Scope


def require_allowed(services: Services, job: Job) -> None:
    """The operator's file may have changed while the job waited."""
    mode = services.policy(job.ref).mode
    if job.origin not in ONE_OFF and (mode == "off" or (mode == "silent" and job.request["post"])):
        raise JobObsolete(TURNED_OFF if mode == "off" else "its project was made silent")


def posted_state(change: ChangeRequest, bot_notes: BotNotes, snapshot: Snapshot) -> ReviewState:
    """What the bot's notes hold, with what people have dismissed since."""
    state = recall(bot_notes, snapshot.head)
    state.findings = apply_dismissals(state.findings, bot_notes.threads, read_people(change, snapshot))
    return state


@contextmanager
def open_change(
    services: Services,
    ref: ChangeRef,
    start: Starting,
    overrides: Overrides,
    standards: Sequence[Standard],
    *,
    full: bool,
) -> Iterator[OpenedChange]:
    policy = services.policy(ref)
    masked = {"title": mask(start.source.title), "description": mask(start.source.description)}
    source = start.source.model_copy(update=masked)
    earlier_commits = earlier_versions.commits_of(earlier_versions.versions_in(start.earlier))
    with services.repository(source, earlier_commits) as repository:
        scope = find_scope(
            repository, source, start.earlier, policy.defaults, policy.never_send, full, standards
        )
        config, notices = services.routing(ref).apply(scope.rules.config, overrides)
        scope.state.notices += map(mask, notices)
        rules = replace(scope.rules, config=config)
        yield OpenedChange(repository, source, replace(scope, rules=rules))
