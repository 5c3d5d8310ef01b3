"""One job: how it ended, its timeline, its findings and its calls."""

import re
import time

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from reviewbot.core.errors import SetupError
from reviewbot.store import job_search, jobs, runs
from reviewbot.store.ledger import call_rows
from reviewbot.store.schema import FindingRow, Job
from reviewbot.web.dashboard.causes import standings
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.timeline import is_fault, outcome_words, timeline_of
from reviewbot.web.dashboard.view import CurrentView

_NEIGHBOURS_EACH_WAY = 10
_RAISED_BEFORE = re.compile(r"raised before, as (\w+)")


def router(site: Site) -> APIRouter:
    routes = APIRouter()
    db = site.db

    @routes.get("/jobs/{number}")
    def one_job(number: int, view: CurrentView) -> HTMLResponse:
        job = jobs.get(db, number) if 0 < number < 2**31 else None
        if job is None or not view.may_see(job):
            raise HTTPException(404, f"There is no job {number}.")
        calls = call_rows.calls_of(db, number)
        related = standings(db, job_search.around(db, job, _NEIGHBOURS_EACH_WAY, view.visible))
        return site.pages.render(
            "job",
            view=view,
            job=job,
            standing=next(each for each in related if each.job is job),
            related=related,
            shadows=job_search.shadows_of(db, job),
            forge_url=_forge_url(site, job),
            calls=calls,
            timeline=timeline_of(job, runs.of_job(db, number), calls, time.time()),
            findings=jobs.findings_of(db, number),
            outcome_words=outcome_words,
            is_fault=is_fault,
            earlier_key=_earlier_key,
        )

    return routes


def _forge_url(site: Site, job: Job) -> str | None:
    """None for a local change, and for a forge that is no longer set up."""
    if not (job.number and site.services and job.forge in site.services.settings.forges):
        return None
    try:
        return site.services.forge(job.forge).web_url(job.ref)
    except SetupError:
        return None


def _earlier_key(finding: FindingRow) -> str | None:
    found = _RAISED_BEFORE.fullmatch(finding.reason)
    return found[1] if found else None
