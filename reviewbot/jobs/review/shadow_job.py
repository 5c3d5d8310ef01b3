"""A review that repeats a live one with an experiment's settings, and posts nothing."""

from reviewbot.core.job_requests import ShadowRequest
from reviewbot.core.plan import Starting
from reviewbot.jobs.enrolment import place
from reviewbot.jobs.review.planning import Planned
from reviewbot.jobs.review.prepare import plan_from
from reviewbot.jobs.review.review_job import ReviewJob
from reviewbot.store import documents, jobs


class ShadowJob(ReviewJob):
    def _planned(self) -> Planned:
        job = self._job
        request = ShadowRequest.model_validate(job.request)
        start = documents.load(self._db, job.id, documents.STARTING, Starting)
        placed = place(
            self._db, job.ref, self._services.routing(job.ref), shadow_for=request.shadow.experiment
        )
        live = jobs.get(self._db, job.shadow_of) if job.shadow_of else None
        depth = live.request.get("depth") if live else None
        planned = plan_from(self._services, job.ref, start, placed, full=request.full, depth=depth)
        # The live job has recorded them.
        planned.plan.observed = []
        return planned
