"""What a job cost, from its ledger."""

from reviewbot.core.state import Receipt
from reviewbot.store import jobs, runs
from reviewbot.store.database import Database
from reviewbot.store.ledger import calls_of, usage_of
from reviewbot.store.schema import Call, Job


def receipt_of(db: Database, job: Job) -> Receipt:
    everyone, calls = runs.of_job(db, job.id), calls_of(db, job.id)
    prompt_tokens = sum(usage_of(call).prompt_tokens for call in calls)
    sharing = {run.id for run in everyone if run.shares_prefix}
    return Receipt.model_validate(
        {
            "job": job.id,
            "tier": job.tier or "trivial",
            "reviewers": list(dict.fromkeys(run.reviewer for run in everyone)),
            "seconds": jobs.age(db, job),
            "cost_usd": sum(call.cost_usd or 0 for call in calls),
            "unpriced": sorted({call.model for call in calls if call.cost_usd is None}),
            "estimated": any(call.estimated for call in calls),
            "cache_share": sum(call.read_tokens for call in calls) / (prompt_tokens or 1),
            "cache_misses": sum(call.run_id in sharing and missed_cache(call) for call in calls),
        }
    )


def missed_cache(call: Call) -> bool:
    """A first call that found its whole prefix has nothing to write."""
    usage = usage_of(call)
    wrote = usage.write_5m_tokens + usage.write_1h_tokens > 0
    return call.first and not call.estimated and usage.prompt_tokens > 0 and (wrote or not usage.read_tokens)
