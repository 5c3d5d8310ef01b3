"""Lets in only those who log in, and tells the pages who they are."""

import base64
import hmac
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

from reviewbot.web.dashboard.site import Site
from reviewbot.web.dashboard.view import Viewer, set_viewer


def require_login(dashboard: FastAPI, site: Site, login: str) -> None:
    expected = base64.b64encode(login.encode())

    @dashboard.middleware("http")
    async def check(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic" and hmac.compare_digest(given.encode("latin-1"), expected):
            set_viewer(request, Viewer(login.partition(":")[0], visible=None))
            return await call_next(request)
        message = "The user name or password is wrong." if given else "Log in to see the dashboard."
        refusal = site.pages.render("error", 401, message=message)
        refusal.headers["WWW-Authenticate"] = 'Basic realm="reviewbot"'
        return refusal
