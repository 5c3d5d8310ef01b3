"""Lets in only those who log in, and tells the pages who they are."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from reviewbot.core.errors import TransientError
from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import ROOT, Viewer, set_viewer
from reviewbot.web.outage import outage
from reviewbot.web.sign_in.forge_login import ForgeLogin
from reviewbot.web.sign_in.shared_login import SharedLogin

# Where a browser is asked for the shared login, if people may also sign in with a forge.
_SHARED = "/shared-login"
_OPEN = (f"{ROOT}/static/", f"{ROOT}/sign-in/", f"{ROOT}/sign-out")


def require_login(dashboard: FastAPI, site: Site, login: str | None) -> None:
    shared = SharedLogin(login) if login else None
    settings = site.services.settings if site.services else None
    forges = ForgeLogin(settings, site.db, ROOT) if settings and settings.sign_in else None
    if forges:
        dashboard.include_router(forges.router())
        dashboard.add_api_route(_SHARED, lambda: RedirectResponse(f"{ROOT}/", 303))

    def refuse(refusal: HTTPException) -> Response:
        response = site.pages.render("error", refusal.status_code, message=refusal.detail)
        response.headers.update(refusal.headers or {})
        return response

    def signed_in(request: Request) -> Viewer | None:
        if not (forges and (session := forges.session_of(request))):
            return None
        everything = forges.is_operator(session.forge, session.person)
        return Viewer(session.person.name, None if everything else session.projects, signed_in=True)

    @dashboard.middleware("http")
    async def check(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        path = request.scope["path"]
        if path.startswith(_OPEN):
            return await call_next(request)
        try:
            viewer = await run_in_threadpool(signed_in, request)
        except TransientError as error:
            return refuse(outage(request, error))
        if viewer:
            set_viewer(request, viewer)
            return await call_next(request)
        if shared and (not forges or "authorization" in request.headers or path == ROOT + _SHARED):
            if refusal := shared.refusal(request):
                return refuse(refusal)
            set_viewer(request, Viewer(shared.user, visible=None))
            response = await call_next(request)
            shared.remember(request, response, ROOT)
            return response
        target = f"{path}?{request.url.query}".removesuffix("?")
        links = forges.links(target) if forges else {}
        return site.pages.render("sign_in", 401, links=links, shared=shared and ROOT + _SHARED)
