"""The router's run, and the specialists that it wakes. It runs beside the lead, so it delays no review."""

from collections.abc import Mapping, Sequence

from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.risks import Risks
from reviewbot.core.job_states import RunState
from reviewbot.core.models.catalogue import CHARS_PER_TOKEN
from reviewbot.core.plan import Assignment, Plan, PossibleRun, Prefix, RunSpec
from reviewbot.core.prompting.risks import router_input, suspicions_block
from reviewbot.core.quoting import sections
from reviewbot.core.roles import ROUTER
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.llm.tools import definitions
from reviewbot.resources import prompt
from reviewbot.store import documents, runs
from reviewbot.store.database import Database

# The rest of a job's budget is kept for the coordinator.
_REVIEWERS_SHARE = 0.9
_JOBS_THAT_WAKE_A_SPECIALIST = 0.15


def reviewer_run(assignment: Assignment, prefix: Prefix) -> RunSpec:
    return RunSpec(assignment, prefix, _REVIEWERS_SHARE, shares_prefix=True)


def router_run(assignment: Assignment, files: Sequence[FilePatch], prompts: Mapping[str, str]) -> RunSpec:
    rules = prompts.get(ROUTER) or prompt(ROUTER)
    prefix = Prefix(tools=definitions("submit_risks"), rules=rules, guidance="", change=router_input(files))
    return RunSpec(assignment, prefix, _REVIEWERS_SHARE)


def possible_run(assignment: Assignment, prefix: Prefix) -> PossibleRun:
    tokens = round(prefix.chars / CHARS_PER_TOKEN)
    return PossibleRun(assignment=assignment, prefix_tokens=tokens, chance=_JOBS_THAT_WAKE_A_SPECIALIST)


def woken(db: Database, plan: Plan, router: FinishedRun) -> list[RunSpec]:
    """Those that it named and that have no run yet. A router that did not finish wakes everyone."""
    run, result = router
    risks = [risk for submission in result.submissions for risk in Risks.model_validate(submission).risks]
    started = {other.reviewer for other in runs.of_job(db, run.job_id) if other.part == run.part}
    specs = []
    for member in plan.standby:
        own = [risk for risk in risks if risk.reviewer == member.reviewer]
        if member.part == run.part and member.reviewer not in started and (own or run.state != RunState.DONE):
            suspicions = suspicions_block(own, plan.parts[run.part])
            brief = sections(member.brief, suspicions and prompt("addenda/suspicions"), suspicions)
            prefix = documents.load(db, run.job_id, documents.prefix_name(member.reviewer, run.part), Prefix)
            specs.append(reviewer_run(member.model_copy(update={"brief": brief}), prefix))
    return specs
