"""The list of jobs."""

import time
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.store import job_search
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import CurrentView

_JOBS_LISTED = 100


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/jobs")
    def job_list(view: CurrentView, verdict: Verdict | Literal[""] = "") -> HTMLResponse:
        wanted = job_search.JobFilter(view.project or None, time.time() - view.since, verdict=verdict)
        found = [
            job
            for job in job_search.newest(site.db, wanted, _JOBS_LISTED)
            if view.may_see(job.forge, job.project)
        ]
        return site.pages.render(
            "jobs",
            view=view,
            days=view.days,
            project=view.project,
            jobs=found,
            more=len(found) == _JOBS_LISTED,
            verdict=verdict,
        )

    return routes
