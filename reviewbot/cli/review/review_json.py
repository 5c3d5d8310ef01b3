"""A review as JSON."""

from typing import Any

from reviewbot.cli.coverage import coverage_json
from reviewbot.cli.review.review_text import unfinished
from reviewbot.core.findings.edits import edit_of
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.store.schema import Job

_FINDING_FIELDS = {
    "key",
    "path",
    "line",
    "side",
    "severity",
    "defect",
    "title",
    "explanation",
    "suggestion",
    "reviewer",
    "standard",
}


def review_json(job: Job, state: ReviewState) -> dict[str, Any]:
    receipt = state.receipt
    return {
        "id": job.id,
        "state": job.state,
        "verdict": job.verdict or Verdict.NO_VERDICT,
        "tier": job.tier,
        "depth": receipt.depth,
        "summary": state.overview,
        "cost_usd": None if receipt.unpriced else round(receipt.cost_usd, 10),
        "unpriced_models": receipt.unpriced,
        "cache_read_share": round(receipt.cache_share, 4),
        "cache_misses": receipt.cache_misses,
        "seconds": round(receipt.seconds, 2),
        "reviewers": receipt.reviewers,
        "findings": [
            finding.model_dump(include=_FINDING_FIELDS)
            | fix_json(finding)
            | {"new": finding.event is not None}
            for finding in in_order(state.open)
        ],
        **coverage_json(state),
        "unfinished": unfinished(job, state),
        "unmet": [item.model_dump() for item in state.unmet],
        "notices": state.notices,
    }


def fix_json(finding: Finding | None) -> dict[str, Any]:
    """Where a fix can be applied, `line` becomes the first line that it replaces."""
    if not (finding and (edit := edit_of(finding))):
        return {"suggestion": finding.suggestion if finding else "", "last_line": None, "replaces": None}
    return {"suggestion": edit.new, "line": edit.first, "last_line": edit.last, "replaces": edit.old}
