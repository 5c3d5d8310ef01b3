"""The calls, tokens and cost of reviews."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from reviewbot.store import runs
from reviewbot.store.database import Database
from reviewbot.store.ledger import call_rows

# The calls that write a shared prefix to the cache belong to no one role.
_WARM_UP = "warm_up"


class Spending(BaseModel):
    calls: float = 0
    # All that was sent but not read from the cache.
    input_tokens: float = 0
    cached_tokens: float = 0
    output_tokens: float = 0
    # None if a model has no price.
    cost_usd: float | None = 0


def summed(parts: Iterable[Spending], divisor: int = 1) -> Spending:
    rows = [part.model_dump() for part in parts]
    columns = {name: [row[name] for row in rows] for name in Spending.model_fields}
    return Spending.model_validate(
        {name: None if None in values else sum(values) / divisor for name, values in columns.items()}
    )


def by_role(db: Database, job_id: int) -> dict[str, Spending]:
    roles: dict[int | None, str] = {run.id: run.reviewer for run in runs.of_job(db, job_id)}
    calls = defaultdict(list)
    for call in call_rows.calls_of(db, job_id):
        calls[roles.get(call.run_id, _WARM_UP)].append(
            Spending(
                calls=1,
                input_tokens=call_rows.usage_of(call).prompt_tokens - call.read_tokens,
                cached_tokens=call.read_tokens,
                output_tokens=call.output_tokens,
                cost_usd=call.cost_usd,
            )
        )
    return {role: summed(parts) for role, parts in calls.items()}


def mean_of_a_case(cases: Iterable[dict[str, Spending] | None]) -> dict[str, Spending]:
    """By role, and then `all`. Each mean is over all the measured cases, so that the roles add up."""
    measured = [case for case in cases if case is not None]
    roles = sorted({role for case in measured for role in case})
    means = {role: summed((case[role] for case in measured if role in case), len(measured)) for role in roles}
    return means | {"all": summed(means.values())} if means else {}
