"""What a job cost, from its ledger."""

from reviewbot.core.plan import JobPlan
from reviewbot.core.review_state import Receipt
from reviewbot.store import documents, jobs, runs
from reviewbot.store.database import Database
from reviewbot.store.ledger.call_rows import calls_of, usage_of
from reviewbot.store.schema import Job


def receipt_of(db: Database, job: Job) -> Receipt:
    calls = calls_of(db, job.id)
    prompt_tokens = sum(usage_of(call).prompt_tokens for call in calls)
    plan = documents.find(db, job.id, documents.PLAN, JobPlan)
    return Receipt.model_validate(
        {
            "job": job.id,
            "tier": job.tier or "trivial",
            "depth": plan.config.depth if plan else "standard",
            "reviewers": list(dict.fromkeys(run.reviewer for run in runs.of_job(db, job.id))),
            "seconds": jobs.age(db, job),
            "cost_usd": sum(call.cost_usd or 0 for call in calls),
            "unpriced": sorted({call.model for call in calls if call.cost_usd is None}),
            "estimated": any(call.estimated for call in calls),
            "cache_share": sum(call.read_tokens for call in calls) / (prompt_tokens or 1),
            "cache_misses": sum(call.shared_hit is False for call in calls),
        }
    )
