"""The first step of a job: read the change, and store the plan and the prefixes."""

from reviewbot.core.dismissals import heed
from reviewbot.core.errors import Overtaken
from reviewbot.core.plan import JobRequest, Plan, Source
from reviewbot.core.secrets import mask
from reviewbot.core.state import State
from reviewbot.core.threads import read_board, recall
from reviewbot.pipeline import history
from reviewbot.pipeline.planning import Planned, plan_change
from reviewbot.pipeline.scope import find_scope
from reviewbot.pipeline.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job


def prepare(services: Services, job: Job) -> None:
    if documents.find(services.db, job.id, documents.PLAN, Plan) is None:
        planned = plan_request(services, job.project, job.iid, JobRequest.model_validate(job.request))
        jobs.save_plan(services.db, job, planned.plan, planned.prefixes, planned.assignments)


def plan_request(services: Services, project: str, iid: int | None, request: JobRequest) -> Planned:
    if request.local:
        return _plan(services, request.local, State(), request)
    api = services.merge_request(project, iid)
    board = read_board(api.discussions(), api.gitlab.bot.id)
    earlier = board.state or State()
    guarded = request.post and (services.settings.approve or earlier.cast == "approval")
    # The first look comes before any wait for GitLab's diff, so that a stale approval goes first of all.
    for merge_request in api.until_settled(request.head):
        if (
            guarded
            and merge_request.state != "merged"
            and not earlier.describes(merge_request.sha, merge_request.target_branch)
        ):
            api.unapprove()
            guarded = False
    if request.head not in (None, merge_request.sha):
        raise Overtaken("a newer head was pushed")
    if request.head and merge_request.state == "closed":
        raise Overtaken("the merge request was closed")
    earlier = recall(board, merge_request.sha)
    earlier.findings = heed(earlier.findings, board.threads, api.people(merge_request))
    return _plan(services, api.source(merge_request), earlier, request)


def _plan(services: Services, source: Source, earlier: State, request: JobRequest) -> Planned:
    settings = services.settings
    source = source.model_copy(update={"title": mask(source.title), "description": mask(source.description)})
    with services.repository(source, history.commits_of(history.versions_in(earlier))) as repository:
        scope = find_scope(repository, source, earlier, settings, settings.never_send, request.full)
        return plan_change(repository, source, scope, settings)
