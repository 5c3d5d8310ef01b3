"""Lowers a job's reservation from the most that it may cost to what its plan is likely to cost."""

from reviewbot.core.models.catalogue import Usage
from reviewbot.core.plan import JobPlan, Prefix, RunSpec, StoredRunSpec
from reviewbot.jobs.runner.likely_cost import estimate
from reviewbot.jobs.services import Services
from reviewbot.store import documents, runs
from reviewbot.store.scheduling import queue
from reviewbot.store.schema import Job

# The estimate is a mean, and the jobs of one burst tend to miss it in the same direction.
_MARGIN = 2


def reserve_likely_cost(services: Services, job: Job) -> None:
    db = services.db
    catalogue = services.settings.catalogue
    planned = runs.of_job(db, job.id)
    spec_names = [documents.run_name("assignment", run.id) for run in planned]
    prefix_names = {documents.prefix_name(run.reviewer, run.part) for run in planned}
    texts = documents.Several(db, job.id, [documents.PLAN, *spec_names, *prefix_names])
    plan = texts.load(documents.PLAN, JobPlan)
    assignments = [texts.load(name, StoredRunSpec) for name in spec_names]
    prefixes = {name: texts.load(name, Prefix) for name in prefix_names}
    specs = [RunSpec(each, prefixes[documents.prefix_name(each.reviewer, each.part)]) for each in assignments]
    # One long reply costs many times a small job's whole estimate.
    longest = Usage(output_tokens=services.settings.max_tokens)
    reply = max((catalogue.budget_price(member.model).cost(longest) for member in assignments), default=0)
    likely = _MARGIN * estimate(plan, specs, catalogue) + reply
    queue.set_reservation(db, job, min(likely, plan.config.job_budget_usd))
