"""The read-only dashboard: its login, its headers and its pages."""

import base64
import hmac
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from reviewbot.core.errors import TransientError
from reviewbot.core.naming import PLAIN_NAMING, Naming
from reviewbot.core.verdict.verdicts import Verdict
from reviewbot.insights import comparison
from reviewbot.insights.reports.summary import Dimension, build_report
from reviewbot.store import experiments, job_search, jobs, runs
from reviewbot.store.database import Database
from reviewbot.store.ledger import call_rows
from reviewbot.store.ledger.reports import DAY, Window
from reviewbot.web.dashboard.charts import charts_of
from reviewbot.web.dashboard.templating import Pages
from reviewbot.web.dashboard.timeline import timeline_of

log = logging.getLogger(__name__)
ROOT = "/dashboard"
_JOBS_LISTED = 100
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}

Days = Annotated[int, Query(ge=1, le=366)]
Project = Annotated[str, Query(max_length=500, pattern=r"^[^\x00]*$")]


def add_dashboard(
    app: FastAPI, db: Database, login: str, *, sample: bool = False, naming: Naming = PLAIN_NAMING
) -> None:
    pages = Pages(ROOT, sample, naming)
    dashboard = FastAPI(openapi_url=None)
    expected = base64.b64encode(login.encode())

    @dashboard.middleware("http")
    async def require_login(
        request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic" and hmac.compare_digest(given.encode("latin-1"), expected):
            response = await call_next(request)
        else:
            response = Response("Log in.", 401, {"WWW-Authenticate": 'Basic realm="reviewbot"'}, "text/plain")
        response.headers.update(_HEADERS)
        return response

    def refuse(request: Request, error: Exception) -> Response:
        status, message = _refusal(request, error)
        return pages.render("error", status, message=message)

    for kind in (HTTPException, RequestValidationError, TransientError):
        dashboard.add_exception_handler(kind, refuse)
    dashboard.include_router(_router(db, pages, naming))
    dashboard.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for path in ("/", ROOT):
        app.add_api_route(path, lambda: RedirectResponse(f"{ROOT}/"))
    app.mount(ROOT, dashboard)


def _refusal(request: Request, error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return 400, f"The address has a wrong value for {problem['loc'][-1]}. {problem['msg']}."
    # The cause names the database's host, so only the log gets it.
    log.warning("%s was refused. %s", request.url.path, error)
    return 503, "The database cannot be used. The service's log says why."


def _router(db: Database, pages: Pages, naming: Naming) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def overview(days: Days = 30, project: Project = "") -> HTMLResponse:
        return pages.render("overview", days=days, project=project, **_overview(db, days, project))

    @router.get("/jobs")
    def job_list(days: Days = 30, project: Project = "", verdict: Verdict | Literal[""] = "") -> HTMLResponse:
        wanted = job_search.JobFilter(project.strip() or None, time.time() - _start(days), verdict=verdict)
        found = job_search.newest(db, wanted, _JOBS_LISTED)
        return pages.render(
            "jobs", jobs=found, more=len(found) == _JOBS_LISTED, days=days, project=project, verdict=verdict
        )

    @router.get("/jobs/{number}")
    def one_job(number: int) -> HTMLResponse:
        job = jobs.get(db, number) if 0 < number < 2**31 else None
        if job is None:
            raise HTTPException(404, f"There is no job {number}.")
        calls = call_rows.calls_of(db, number)
        timeline = timeline_of(job, runs.of_job(db, number), calls, time.time())
        return pages.render(
            "job", job=job, calls=calls, timeline=timeline, findings=jobs.findings_of(db, number)
        )

    @router.get("/experiments")
    def experiment_list() -> HTMLResponse:
        listed = reversed(experiments.listed(db))
        return pages.render(
            "experiments", reports=[(each, comparison.report(db, each, naming)) for each in listed]
        )

    return router


def _start(days: int) -> float:
    """Whole days in UTC, today included, so that a chart's first bar is not a part of one."""
    return (time.time() // DAY - days + 1) * DAY


def _overview(db: Database, days: int, project: str) -> dict[str, Any]:
    since = _start(days)
    step: Dimension = "day" if days <= 45 else "week"
    report = build_report(
        db, Window(since, project=project.strip() or None), (step, "tier", "reviewer", "model")
    )
    return {"report": report, "step": step, "charts": charts_of(report, step, since, days)}
