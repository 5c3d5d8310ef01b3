"""The first step of a job: read the change, and store the plan and the prefixes."""

from reviewbot.core.errors import Overtaken
from reviewbot.core.plan import JobRequest, Plan
from reviewbot.core.state import State
from reviewbot.core.threads import read_board, recall
from reviewbot.pipeline.planning import Planned, plan_change
from reviewbot.pipeline.services import Services
from reviewbot.store import documents, jobs
from reviewbot.store.schema import Job


def prepare(services: Services, job: Job) -> None:
    if documents.find(services.db, job.id, documents.PLAN, Plan) is None:
        planned = plan_request(services, job.project, job.iid, JobRequest.model_validate(job.request))
        jobs.save_plan(services.db, job, planned.plan, planned.prefixes, planned.assignments)


def plan_request(services: Services, project: str, iid: int | None, request: JobRequest) -> Planned:
    source, earlier = request.local, State()
    if source is None:
        api = services.merge_request(project, iid)
        earlier = recall(read_board(api.discussions(), api.gitlab.bot.id))
        merge_request = api.settled(request.head)
        if request.head not in (None, merge_request.sha):
            raise Overtaken("a newer head was pushed")
        same = (earlier.version, earlier.target_branch) == (
            merge_request.version,
            merge_request.target_branch,
        )
        if request.post and not same and (services.settings.approve or earlier.cast == "approval"):
            api.unapprove()
        source = api.source(merge_request)
    with services.repository(source) as repository:
        return plan_change(repository, source, earlier, services.settings)
