"""The runs that rule on serious findings, after a review's reviewers or a reply's responder."""

import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise

from reviewbot.core import reviewers
from reviewbot.core.change.selection import Privacy
from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.findings.anchor import Sides
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.submissions import Ruling, Rulings
from reviewbot.core.job_states import RunState, Stage
from reviewbot.core.plan import Assignment, JobPlan, PossibleRun, Prefix, RunSpec, Source
from reviewbot.core.prompting import shortening, window
from reviewbot.core.prompting.coordinator_input import coordinator_input
from reviewbot.core.prompting.prefix import guidance_block
from reviewbot.core.prompting.team import coordinator, first_check
from reviewbot.core.prompting.window import Window
from reviewbot.core.quoting import quoted, sections
from reviewbot.core.roles import COORDINATOR, FIRST_CHECK
from reviewbot.core.verdict.rulings import PendingFindings
from reviewbot.jobs.rules.repository_rules import read_rules
from reviewbot.jobs.runner.rounds import FinishedRun
from reviewbot.jobs.services import Services
from reviewbot.llm.tools import definitions
from reviewbot.resources import prompt
from reviewbot.settings import Settings

_PREFIX_TOKENS = 4_000
_JOBS_WITH_A_SERIOUS_FINDING = 0.4
_NOT_SETTLED_BY_A_FIRST_CHECK = 0.4


def possible_run(assignment: Assignment, share: float = 1) -> PossibleRun:
    chance = _JOBS_WITH_A_SERIOUS_FINDING * share
    return PossibleRun(assignment=assignment, prefix_tokens=_PREFIX_TOKENS, chance=chance)


def possible_runs(config: ReviewConfig) -> list[PossibleRun]:
    if check := first_check(config):
        return [possible_run(check), possible_run(coordinator(config), _NOT_SETTLED_BY_A_FIRST_CHECK)]
    return [possible_run(coordinator(config))]


def require_room(settings: Settings, config: ReviewConfig, prompts: Mapping[str, str]) -> None:
    """Raises SetupError if its window is too small, which must show before the reviewers are paid."""
    if config.reviewer(COORDINATOR).enabled:
        for run in possible_runs(config):
            bare = _bare_prefix(prompts, run.assignment, cites=True)
            _window(settings, run.assignment).required_room(bare, "")


def next_runs(
    services: Services,
    plan: JobPlan,
    pending: PendingFindings,
    sides: Mapping[str, Sides],
    finished: Sequence[FinishedRun],
) -> list[RunSpec]:
    """The small model may let new warnings stand. All else, and every doubt that it has, is for the coordinator."""
    checks = [run for run, _ in finished if run.reviewer == FIRST_CHECK]
    if checks:
        finished_all = all(run.state == RunState.DONE for run in checks)
        if finished_all and _all_stand(pending.cases, rulings_in(finished) or ()):
            return []
    elif not pending.rechecks and not any(case.binding for case in pending.cases):
        return ask(services, plan, pending, sides, who=first_check(plan.config))
    return ask(services, plan, pending, sides)


def _all_stand(cases: Sequence[Finding], rulings: Sequence[Ruling]) -> bool:
    severities = {number: case.severity for number, case in enumerate(cases, 1)}
    return {ruling.finding for ruling in rulings} == severities.keys() and all(
        ruling.ruling == "keep" and ruling.severity in (None, severities[ruling.finding])
        for ruling in rulings
    )


def ask(
    services: Services,
    plan: JobPlan,
    pending: PendingFindings,
    sides: Mapping[str, Sides],
    claim: str = "",
    who: Assignment | None = None,
) -> list[RunSpec]:
    """Its runs: one if all fits its window, and none if it is turned off or has nothing to rule on."""
    if not pending.cases or not plan.config.reviewer(COORDINATOR).enabled:
        return []
    who = who or coordinator(plan.config)
    bare = _bare_prefix(plan.prompts, who, cites=any(case.standard for case in pending.cases))
    documents, briefs = _guidance(services, plan, pending.cases)
    everything = range(1, len(pending.cases) + 1)
    room = _window(services.settings, who).room(bare, _brief(everything))
    guidance = sections(guidance_block(documents), *briefs)
    inputs = {everything: coordinator_input(plan.source, pending, sides, claim)}
    if window.size(guidance, inputs[everything]) > room:
        briefs = window.those_that_fit(briefs, int(room * window.GUIDANCE_SHARE), str)
        left = room - int(window.size(*briefs) / window.GUIDANCE_SHARE)
        guidance = sections(guidance_block(shortening.guidance(documents, left)), *briefs)
        inputs = _batches(plan.source, pending, sides, claim, room - window.size(guidance))
    specs = []
    for numbers, change in inputs.items():
        # Its part says where its cases start, so that `rulings_in` can tell which it was shown.
        assignment = who.model_copy(update={"part": -numbers.start, "brief": _brief(numbers)})
        prefix = bare.model_copy(update={"guidance": guidance, "change": change})
        specs.append(RunSpec(assignment, prefix, stage=Stage.COORDINATOR))
    return specs


def was_asked(finished: Sequence[FinishedRun]) -> bool:
    return any(run.reviewer == COORDINATOR for run, _ in finished)


def rulings_in(finished: Sequence[FinishedRun]) -> list[Ruling] | None:
    """None if the coordinator failed, and empty if it was not asked."""
    last = COORDINATOR if was_asked(finished) else FIRST_CHECK
    results = {-run.part: result for run, result in finished if run.reviewer == last}
    if any(result.state == "failed" for result in results.values()):
        return None
    return [
        ruling
        for start, end in pairwise([*sorted(results), sys.maxsize])
        for submission in results[start].submissions
        for ruling in Rulings.model_validate(submission).rulings
        if start <= ruling.finding < end
    ]


def _window(settings: Settings, assignment: Assignment) -> Window:
    return Window.smallest(settings.catalogue, [assignment.model], settings.max_tokens)


def _bare_prefix(prompts: Mapping[str, str], who: Assignment, *, cites: bool) -> Prefix:
    return Prefix(
        tools=definitions(
            "read_files", "search_code", *(["read_standard"] if cites else []), "submit_rulings"
        ),
        rules=prompts.get(who.reviewer) or prompts.get(COORDINATOR) or prompt(COORDINATOR),
        guidance="",
        change="",
    )


def _brief(numbers: range) -> str:
    return f"# Your role: coordinator\n\nRule on each finding, from {numbers[0]} to {numbers[-1]}."


def _batches(
    source: Source, pending: PendingFindings, sides: Mapping[str, Sides], claim: str, room: int
) -> dict[range, str]:
    """The input for each run of cases that fits. Every case is in one."""
    inputs = {}
    start = 1
    for last in range(1, len(pending.cases) + 1):
        numbers = range(start, last + 1)
        text = coordinator_input(source, pending, sides, claim, numbers, room)
        if window.size(text) > room and start < last:
            start = last
            numbers = range(last, last + 1)
            text = coordinator_input(source, pending, sides, claim, numbers, room)
        inputs[start] = (numbers, text)
    return dict(inputs.values())


def _guidance(
    services: Services, plan: JobPlan, cases: Sequence[Finding]
) -> tuple[dict[str, str], list[str]]:
    """What the findings may rest on: the guidance that reviewers had, and the briefs of a team's own."""
    paths = {*(case.path for case in cases), *(path for part in plan.parts for path in part)}
    private = Privacy(
        plan.never_send, {item.path for item in plan.state.not_reviewed}.intersection(plan.state.hidden)
    )
    with services.repository(plan.source) as repository:
        rules = read_rules(
            repository, plan.source.trusted, paths, plan.config, private, (), plan.oversize_guides
        )
    briefs = [
        f"## The brief of the project's own {reviewers.label(name)} reviewer\n{quoted(brief)}"
        for name, brief in rules.prompts.items()
        if any(case.reviewer == name for case in cases)
    ]
    return rules.documents(paths), briefs
