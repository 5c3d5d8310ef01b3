"""A forge's server: the request log, injected faults, and the split between git and the API."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote

from reviewbot.sandbox.forge import smart_http
from reviewbot.sandbox.forge.oauth import OAuthApplication
from reviewbot.sandbox.forge.origin import Repository
from reviewbot.sandbox.forge.routing import ApiError, Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json, SiteState, locked
from reviewbot.sandbox.loopback import Exchange, LoopbackServer


@dataclass
class Request:
    """`path` is as sent, without the prefix or the query. `params` joins the query and the JSON body."""

    method: str
    path: str
    params: Json
    headers: Message
    status: int | None = None


@dataclass
class Trigger:
    method: str
    path_regex: str
    times: int | None
    when: Callable[[Request], bool] | None = None

    def fires(self, request: Request) -> bool:
        if self.times == 0 or self.method != request.method or not re.search(self.path_regex, request.path):
            return False
        if self.when and not self.when(request):
            return False
        if self.times is not None:
            self.times -= 1
        return True


@dataclass
class Fault:
    trigger: Trigger
    answer: Reply
    after: bool


class ForgeServer(LoopbackServer):
    kind: str
    token: str
    # Whether a body counts as JSON only if its Content-Type says so.
    needs_json_type = True

    def __init__(self, site: SiteState, folder: Path, prefix: str, port: int) -> None:
        super().__init__(port)
        self.site = site
        self.folder = Path(folder).resolve()
        self.prefix = prefix.rstrip("/")
        self.oauth = OAuthApplication()
        self.requests: list[Request] = []
        self.unknown: list[Request] = []
        self._faults: list[Fault] = []
        self._callbacks: list[tuple[Trigger, Callable[[], object]]] = []

    @property
    def url(self) -> str:
        return super().url + self.prefix

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point the reviewer at this server."""
        return {f"{self.kind.upper()}_URL": self.url, f"{self.kind.upper()}_TOKEN": self.token}

    def __enter__(self) -> Self:
        super().__enter__()
        self.site.url = self.url
        return self

    def call_api(self, request: Request) -> Reply:
        """Called with the lock held."""
        raise NotImplementedError

    def repository_to_fetch(self, path: str, token: str | None) -> Repository:
        """Called with the lock held. A refusal with 401 makes git send its credentials."""
        raise NotImplementedError

    def delivery(self, payload: Json, secret: str) -> tuple[dict[str, str], bytes]:
        """The headers and the body with which the server would send a webhook's payload."""
        raise NotImplementedError

    def fault_reply(self, status: int) -> Reply:
        raise NotImplementedError

    @locked
    def inject(
        self,
        method: str,
        path_regex: str,
        status: int,
        times: int | None = 1,
        after: bool = False,
        retry_after: int | None = None,
        when: Callable[[Request], bool] | None = None,
    ) -> None:
        """Fail matching requests, for ever if `times` is None. With `after`, the work is done first."""
        answer = self.fault_reply(status)
        if retry_after is not None:
            answer.headers["Retry-After"] = str(retry_after)
        self._faults.append(Fault(Trigger(method, path_regex, times, when), answer, after))

    @locked
    def clear_faults(self) -> None:
        self._faults.clear()

    @locked
    def before(
        self,
        method: str,
        path_regex: str,
        callback: Callable[[], object],
        times: int | None = 1,
        when: Callable[[Request], bool] | None = None,
    ) -> None:
        """Call back just before the next matching request is served, or before each if `times` is None."""
        self._callbacks.append((Trigger(method, path_regex, times, when), callback))

    def respond(self, exchange: Exchange) -> None:
        path, _, query = exchange.path.partition("?")
        request = Request(
            exchange.command, path.removeprefix(self.prefix), dict(parse_qsl(query)), exchange.headers
        )
        if not self.needs_json_type or exchange.headers.get_content_type() == "application/json":
            request.params |= _json_body(exchange)
        if "/oauth/" in path and exchange.headers.get_content_type() == "application/x-www-form-urlencoded":
            request.params |= dict(parse_qsl(exchange.body.decode(errors="replace")))
        with self.site.lock:
            self.requests.append(request)
            callbacks = [callback for trigger, callback in self._callbacks if trigger.fires(request)]
        for callback in callbacks:  # Outside the lock, so that one may wait for other requests.
            callback()
        with self.site.lock:
            fault = next((fault for fault in self._faults if fault.trigger.fires(request)), None)
        if fault and fault.after:
            self._answer(request, exchange)
        answer = fault.answer if fault else self._answer(request, exchange)
        request.status = answer.status
        exchange.send(answer.status, answer.body, answer.headers)

    def _answer(self, request: Request, exchange: Exchange) -> Reply:
        try:
            if not exchange.path.startswith(f"{self.prefix}/"):
                raise Unsupported
            if git := smart_http.PATH.fullmatch(request.path):
                return self._serve_git(request, git, exchange.body)
            with self.site.lock:
                return self.call_api(request)
        except ApiError as error:
            return reply(error.body, error.status, error.headers)
        except Unsupported:
            self.unknown.append(request)
            return reply({"error": "404 Not Found: the sandbox does not model this request"}, 404)

    def _serve_git(self, request: Request, path: re.Match[str], body: bytes) -> Reply:
        asked = (request.method, path["service"], request.params.get("service"))
        if asked not in (("GET", "info/refs", "git-upload-pack"), ("POST", "git-upload-pack", None)):
            raise Unsupported
        try:
            with self.site.lock:
                repository = self.repository_to_fetch(
                    unquote(path["project"]), smart_http.password(request.headers)
                )
        except ApiError as error:
            if error.status != 401:
                raise
            return Reply(401, b"HTTP Basic: Access denied\n", {"WWW-Authenticate": 'Basic realm="sandbox"'})
        return smart_http.upload_pack(repository, request.headers, body, advertise=request.method == "GET")


def _json_body(exchange: Exchange) -> Json:
    """Anything but a JSON object carries no parameters, so the route reports what is missing."""
    try:
        body = json.loads(exchange.body)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
