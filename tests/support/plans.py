"""For kinds of job that a test makes up."""

from reviewbot.core.config.review_config import ReviewConfig
from reviewbot.core.plan import JobPlan
from reviewbot.core.review_state import ReviewState


def plan_with_no_files(services, job):
    change = services.change(job.ref)
    return JobPlan(
        source=change.source(change.snapshot()),
        config=ReviewConfig(),
        state=ReviewState(),
        tier="trivial",
        lines=0,
        parts=[],
        since={},
        never_send=[],
    )
