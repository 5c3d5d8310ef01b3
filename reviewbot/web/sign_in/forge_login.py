"""The routes that sign a person in with a forge's account, and out again."""

import hmac
import logging
import secrets
from functools import partial
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from itsdangerous import BadData

from reviewbot.core.errors import SetupError
from reviewbot.forge.forges import build_sign_in
from reviewbot.forge.sign_in import Person, SignIn, SignInFailed
from reviewbot.settings import Settings
from reviewbot.store import projects
from reviewbot.store.database import Database
from reviewbot.web.sign_in.sessions import MOST_PROJECTS, SESSION_SECONDS, Session, Sessions, signer

log = logging.getLogger(__name__)
_SESSION = "reviewbot_session"
_ATTEMPT = "reviewbot_attempt"
_ATTEMPT_SECONDS = 600
_LONGEST_TARGET = 1500


class ForgeLogin:
    def __init__(self, settings: Settings, db: Database, root: str) -> None:
        if not (settings.public_url and settings.session_secret):
            raise SetupError("REVIEWBOT_SIGN_IN needs REVIEWBOT_PUBLIC_URL and REVIEWBOT_SESSION_SECRET too.")
        self._root, self._address = root, settings.public_url + root
        self._forges = {
            name: build_sign_in(name, settings, f"{self._address}/sign-in/{name}/callback")
            for name in settings.sign_in
        }
        self._operators = set(settings.operators)
        for operator in settings.operators:
            if operator.partition(":")[0] not in self._forges:
                raise SetupError(
                    f"REVIEWBOT_OPERATORS has {operator}, whose forge is not in REVIEWBOT_SIGN_IN."
                )
        secret = settings.session_secret.get_secret_value()
        self._projects_of = partial(projects.on_forge, db)
        self._sessions = Sessions(secret, self._projects_of)
        self._attempts = signer(secret, "attempt")

    def session_of(self, request: Request) -> Session | None:
        session = self._sessions.read(request.cookies.get(_SESSION, ""))
        return session if session and session.forge in self._forges else None

    def is_operator(self, forge: str, person: Person) -> bool:
        return f"{forge}:{person.id}" in self._operators

    def links(self, target: str) -> dict[str, str]:
        """By forge. They are on the public address, where the forge sends the person back to."""
        return {
            name: f"{self._address}/sign-in/{name}?{urlencode({'next': target})}" for name in self._forges
        }

    def own_page(self, target: str) -> str:
        """`target` if it is a page of the dashboard, and otherwise the overview."""
        plain = target.isascii() and target.isprintable() and len(target) <= _LONGEST_TARGET
        path = target.partition("?")[0]
        inside = path.startswith(f"{self._root}/") and not set(path) & set(".%\\")
        return target if plain and inside else f"{self._root}/"

    def router(self) -> APIRouter:
        router = APIRouter()
        router.add_api_route("/sign-in/{forge}", self._start)
        router.add_api_route("/sign-in/{forge}/callback", self._finish)
        router.add_api_route("/sign-out", self._sign_out, methods=["POST"])
        return router

    def _start(self, forge: str, next: str = "") -> Response:
        state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
        response = RedirectResponse(self._forge(forge).address(state, verifier), 303)
        attempt = self._attempts.dumps([forge, state, verifier, self.own_page(next)])
        self._set(response, _ATTEMPT, attempt, _ATTEMPT_SECONDS)
        return response

    def _finish(self, request: Request, forge: str, state: str = "", code: str = "") -> Response:
        stale = HTTPException(400, "This sign-in has expired, or began in another browser. Start again.")
        try:
            began_at, expected, verifier, target = self._attempts.loads(
                request.cookies.get(_ATTEMPT, ""), _ATTEMPT_SECONDS
            )
        except BadData:
            raise stale from None
        if began_at != forge or not hmac.compare_digest(state.encode(), expected.encode()):
            raise stale
        if not code:
            raise HTTPException(403, f"You were not signed in, because {forge} gave no consent.")
        listed = self._projects_of(forge)[:MOST_PROJECTS]
        try:
            person, readable = self._forge(forge).finish(
                code, verifier, lambda person: [] if self.is_operator(forge, person) else listed[::-1]
            )
        except SignInFailed as error:
            log.warning("A sign-in with %s failed. %s", forge, error)
            raise HTTPException(502, f"Signing in with {forge} failed. The service's log says why.") from None
        response = RedirectResponse(target, 303)
        self._set(response, _SESSION, self._sessions.cookie(forge, person, listed, readable), SESSION_SECONDS)
        self._set(response, _ATTEMPT, "", 0)
        return response

    def _sign_out(self, request: Request) -> Response:
        response = RedirectResponse(f"{self._root}/", 303)
        # Another site's form comes without the cookie.
        if _SESSION in request.cookies:
            self._set(response, _SESSION, "", 0)
        return response

    def _forge(self, name: str) -> SignIn:
        if name not in self._forges:
            raise HTTPException(404, "There is no such way to sign in.")
        return self._forges[name]

    def _set(self, response: Response, name: str, value: str, seconds: int) -> None:
        secure = self._address.startswith("https:")
        response.set_cookie(
            name, value, seconds, path=self._root, secure=secure, httponly=True, samesite="lax"
        )
