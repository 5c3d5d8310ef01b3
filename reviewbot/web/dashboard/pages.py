"""The read-only dashboard: its pages, its headers and its refusals."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from reviewbot.core.errors import TransientError
from reviewbot.core.naming import PLAIN_NAMING, Naming
from reviewbot.jobs.services import Services
from reviewbot.store.database import Database
from reviewbot.web.dashboard import (
    experiments_page,
    findings_page,
    job_page,
    jobs_page,
    live_page,
    overview_page,
)
from reviewbot.web.dashboard.login import require_login
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.templating import Pages
from reviewbot.web.dashboard.view import ROOT
from reviewbot.web.outage import outage

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


def add_dashboard(
    app: FastAPI,
    db: Database,
    login: str | None,
    *,
    services: Services | None = None,
    sample: bool = False,
    naming: Naming = PLAIN_NAMING,
) -> None:
    pages = Pages(ROOT, sample, naming)
    dashboard = FastAPI(openapi_url=None)
    dashboard.state.db = db
    site = Site(db, services, pages, naming)
    require_login(dashboard, site, login)

    @dashboard.middleware("http")
    async def add_headers(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def refuse(request: Request, error: Exception) -> Response:
        status, message = _refusal(request, error)
        return pages.render("error", status, message=message, view=getattr(request.state, "view", None))

    for kind in (HTTPException, RequestValidationError, TransientError):
        dashboard.add_exception_handler(kind, refuse)
    for page in (overview_page, jobs_page, job_page, live_page, findings_page, experiments_page):
        dashboard.include_router(page.router(site))
    dashboard.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for path in ("/", ROOT):
        app.add_api_route(path, lambda: RedirectResponse(f"{ROOT}/"))
    app.mount(ROOT, dashboard)


def _refusal(request: Request, error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        return (
            400,
            f'The address has a value for "{error.errors()[0]["loc"][1]}" that this page does not take.',
        )
    refusal = error if isinstance(error, HTTPException) else outage(request, error)
    return refusal.status_code, refusal.detail
