"""The likely cost of a plan, computed from the size of its prefixes and typical conversations."""

from collections.abc import Sequence

from reviewbot.core.cost.job_budget import LIKELY_OUTPUT_TOKENS
from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, Catalogue, Effort, Usage
from reviewbot.core.plan import Assignment, JobPlan, RunSpec, prefix_key

_CALLS: dict[Effort, float] = {"low": 1.2, "medium": 1.7, "high": 3.4, "xhigh": 6, "max": 8}
_TOKENS_READ_IN_A_CALL = 4_200


def estimate(plan: JobPlan, specs: Sequence[RunSpec], catalogue: Catalogue) -> float:
    """In USD, with an empty cache. A model with no price counts at the highest known one."""
    if not specs:
        return 0
    written = set()
    total = 0.0
    runs = [(spec.assignment, spec.prefix.chars / CHARS_PER_TOKEN, 1.0) for spec in specs]
    runs += [(run.assignment, run.prefix_tokens, run.chance) for run in plan.possible_runs]
    for assignment, tokens, chance in runs:
        cached_as = prefix_key(assignment.reviewer, assignment.part), assignment.model
        total += chance * _run(assignment, tokens, cached_as not in written, catalogue)
        written.add(cached_as)
    return total


def _run(assignment: Assignment, prefix_tokens: float, writes: bool, catalogue: Catalogue) -> float:
    calls = _CALLS[assignment.effort]
    added = (calls - 1) * _TOKENS_READ_IN_A_CALL
    usage = Usage(
        input_tokens=round(len(assignment.brief) / CHARS_PER_TOKEN),
        write_5m_tokens=round(added + prefix_tokens * writes),
        read_tokens=round(calls * (prefix_tokens + added / 2)),
        output_tokens=round(calls * LIKELY_OUTPUT_TOKENS),
    )
    return catalogue.budget_price(assignment.model).cost(usage)
