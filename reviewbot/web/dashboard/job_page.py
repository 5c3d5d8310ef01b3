"""One job: its timeline, findings and calls."""

import time

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from reviewbot.store import jobs, runs
from reviewbot.store.ledger import call_rows
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.timeline import timeline_of
from reviewbot.web.dashboard.view import CurrentView


def router(site: Site) -> APIRouter:
    routes = APIRouter()

    @routes.get("/jobs/{number}")
    def one_job(view: CurrentView, number: int) -> HTMLResponse:
        db = site.db
        job = jobs.get(db, number) if 0 < number < 2**31 else None
        if job is None or not view.may_see(job.forge, job.project):
            raise HTTPException(404, f"There is no job {number}.")
        calls = call_rows.calls_of(db, number)
        timeline = timeline_of(job, runs.of_job(db, number), calls, time.time())
        return site.pages.render(
            "job", view=view, job=job, calls=calls, timeline=timeline, findings=jobs.findings_of(db, number)
        )

    return routes
