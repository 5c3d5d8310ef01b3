"""Takes one run to its end, from wherever it last stopped."""

import threading

from reviewbot.core.job_states import EndReason
from reviewbot.core.plan import JobPlan, Prefix, StoredRunSpec
from reviewbot.jobs.change.reading_tools import Explorer
from reviewbot.jobs.runner.availability import Availability
from reviewbot.jobs.runner.meter import LedgerMeter
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.llm import loop
from reviewbot.llm.conversation import Conversation, Result
from reviewbot.store import documents, runs
from reviewbot.store.schema import Job, Run


def complete_run(services: Services, job: Job, run: Run, stop: threading.Event) -> FinishedRun:
    db = services.db
    prefix_name = documents.prefix_name(run.reviewer, run.part)
    spec_name = documents.run_name("assignment", run.id)
    conversation_name = documents.run_name("conversation", run.id)
    texts = documents.Several(db, job.id, [documents.PLAN, prefix_name, spec_name, conversation_name])
    plan = texts.load(documents.PLAN, JobPlan)
    prefix = texts.load(prefix_name, Prefix)
    spec = texts.load(spec_name, StoredRunSpec)
    stored = texts.find(conversation_name, Conversation)
    # A run lasts minutes, and a worker has a hundred.
    del texts
    budget = plan.config.job_budget_usd * spec.budget_share
    meter = LedgerMeter(services, job.id, run, prefix.hash, budget, stop)
    # A run that shares its prefix with nobody needs no beta to set its effort.
    conversation = stored or Conversation(model=run.model, per_message_effort=spec.shares_prefix)
    result = loop.AgentLoop(
        client=services.model_for(job.ref),
        settings=services.settings,
        meter=meter,
        models=Availability(services, job, run.reviewer, stop),
        stop=stop,
        prefix=prefix,
        assignment=spec,
        conversation=conversation,
        read=Explorer(services, plan, conversation, job.ref),
    ).finish()
    result = meter.explained(result)
    return FinishedRun(runs.finish(db, run, result.state, result.detail, result, result.end_reason), result)


def give_up(services: Services, run: Run) -> None:
    """Ends a run that keeps crashing, so that the other runs' findings still get posted."""
    result = Result(
        state="failed", detail="it kept meeting an error, which the log shows", end_reason=EndReason.OTHER
    )
    runs.finish(services.db, run, result.state, result.detail, result, result.end_reason)
