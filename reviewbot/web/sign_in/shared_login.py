"""The shared login, which slows wrong guesses down."""

import base64
import hmac
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from fastapi import HTTPException, Request, Response

_CHALLENGE = {"WWW-Authenticate": 'Basic realm="reviewbot"'}
_KNOWN_COOKIE = "reviewbot_known"
_KNOWN_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class _Allowance:
    """So many wrong guesses at once, and then one in every `seconds`."""

    name: str
    at_once: int
    seconds: float


_EVERYONE = _Allowance("everyone", 20, 0.5)
_KNOWN = _Allowance("known browsers", 5, 2)


class SharedLogin:
    """Past an allowance nothing is compared, so a guess sent in parallel learns nothing.

    A browser that has logged in before has an allowance apart, which strangers cannot use up.
    """

    def __init__(self, login: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.user = login.partition(":")[0]
        self._expected = base64.b64encode(login.encode())
        self._clock = clock
        self._known = secrets.token_urlsafe()
        self._lock = threading.Lock()
        self._whole_at: dict[_Allowance, float] = {}

    def refusal(self, request: Request) -> HTTPException | None:
        """None if the request has the login."""
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return HTTPException(401, "Log in to see the dashboard.", _CHALLENGE)
        address = _Allowance(f"from {request.client and request.client.host}", 5, 2)
        allowances = [_KNOWN] if self._is_known(request) else [address, _EVERYONE]
        with self._lock:
            now = self._clock()
            self._whole_at = {each: at for each, at in self._whole_at.items() if at > now}
            used = {each: self._whole_at.get(each, now) - now for each in allowances}
            wait = max(seconds - (each.at_once - 1) * each.seconds for each, seconds in used.items())
            if wait > 0:
                message = "There were too many wrong passwords. Try again in a few seconds."
                return HTTPException(429, message, {"Retry-After": str(ceil(wait))})
            if hmac.compare_digest(given.encode("latin-1"), self._expected):
                return None
            self._whole_at |= {each: now + seconds + each.seconds for each, seconds in used.items()}
        return HTTPException(401, "The user name or password is wrong.", _CHALLENGE)

    def remember(self, request: Request, response: Response, path: str) -> None:
        """For a request that had the login. The cookie opens nothing by itself."""
        if not self._is_known(request):
            secure = request.url.scheme == "https"
            response.set_cookie(
                _KNOWN_COOKIE, self._known, _KNOWN_SECONDS, path=path, secure=secure, httponly=True
            )

    def _is_known(self, request: Request) -> bool:
        return hmac.compare_digest(request.cookies.get(_KNOWN_COOKIE, "").encode(), self._known.encode())
