"""Lets in only those who log in, and tells the pages who they are."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import ROOT, Viewer, set_viewer
from reviewbot.web.sign_in.shared_login import SharedLogin


def require_login(dashboard: FastAPI, site: Site, login: str) -> None:
    shared = SharedLogin(login)

    @dashboard.middleware("http")
    async def check(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        if refusal := shared.refusal(request):
            response: Response = site.pages.render("error", refusal.status_code, message=refusal.detail)
            response.headers.update(refusal.headers or {})
            return response
        set_viewer(request, Viewer(login.partition(":")[0], visible=None))
        response = await call_next(request)
        shared.remember(request, response, ROOT)
        return response
