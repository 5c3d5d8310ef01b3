"""The server: it admits or refuses each request, and keeps the records and the bill."""

import itertools
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from reviewbot.sandbox.messages.api_errors import ApiError, require
from reviewbot.sandbox.messages.cache import Cache
from reviewbot.sandbox.messages.faults import Fault, Status, can_strike
from reviewbot.sandbox.messages.models import MODELS, ModelSpec, Prices
from reviewbot.sandbox.messages.prompt import Prompt
from reviewbot.sandbox.messages.request import Call, Json, Model, Request
from reviewbot.sandbox.messages.response import PING_SECONDS, Response
from reviewbot.sandbox.messages.signatures import bindings, check_signatures
from reviewbot.sandbox.messages.validation.rules import check_rules
from reviewbot.sandbox.messages.validation.shapes import CountBody, CreateBody, check_shape
from reviewbot.sandbox.messages.wire import ServerSentEvents

from ..loopback import Exchange, LoopbackServer

MAX_REQUEST_BYTES = 32 * 1024 * 1024
_ROUTES: dict[str, type[CountBody]] = {"/v1/messages": CreateBody, "/v1/messages/count_tokens": CountBody}


@dataclass
class _Injection:
    fault: Fault
    times: int | None
    when: Callable[[Request], object] | None

    def strikes(self, request: Request) -> bool:
        return (
            self.times != 0 and can_strike(self.fault, request) and bool(not self.when or self.when(request))
        )


class MessagesServer(LoopbackServer):
    """Answers with `model`. At `pace` 1 it takes as long as a real model, and at 0 no time."""

    _models: Mapping[str, ModelSpec] = MODELS
    _framing = ServerSentEvents()
    _ping_seconds = PING_SECONDS

    def __init__(
        self,
        model: Model,
        *,
        key: str = "sandbox-key",
        pace: float = 0.0,
        port: int = 0,
        extra_models: Mapping[str, ModelSpec] | None = None,
    ) -> None:
        super().__init__(port)
        self.model = model
        self.key = key
        self.pace = pace
        self.drop_betas = False  # act as a gateway that strips the anthropic-beta header
        self.calls: list[Call] = []
        self._specs = {**self._models, **(extra_models or {})}
        self._cache = Cache()
        self._injections: list[_Injection] = []
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    @property
    def model_name(self) -> str:
        return "claude-sonnet-5-6"

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point reviewbot at it."""
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": self.key}

    @property
    def refused(self) -> list[Call]:
        """The calls that earned a 400, as against those that were given one by `inject`."""
        return [call for call in self.calls if call.status == 400 and call.fault is None]

    @property
    def bill(self) -> float:
        return sum(call.cost for call in self.calls)

    def prices_of(self, call: Call) -> Prices:
        return self._specs[call.request.model].prices

    def advance(self, seconds: float) -> None:
        self._cache.advance(seconds)

    def reset(self) -> None:
        """Forget the calls, the cache and the faults."""
        self.calls = []
        self._cache = Cache()
        self.clear_faults()

    def inject(
        self, fault: Fault | int, times: int | None = 1, when: Callable[[Request], object] | None = None
    ) -> None:
        """Fail the next valid requests for which `when` holds; all of them if `times` is None."""
        self._injections.append(_Injection(Status(fault) if isinstance(fault, int) else fault, times, when))

    def clear_faults(self) -> None:
        self._injections = []
        self.drop_betas = False

    def respond(self, exchange: Exchange) -> None:
        headers = {name.lower(): ",".join(exchange.headers.get_all(name, [])) for name in exchange.headers}
        if self.drop_betas:
            headers.pop("anthropic-beta", None)
        call = Call(Request(_parse(exchange.body), headers), f"{next(self._numbers):08}")
        self.calls.append(call)
        try:
            self._serve(exchange, call)
        except ApiError as error:
            self._send_error(exchange, call, error)
        except ConnectionError:
            call.hung_up, call.completed = True, False
            exchange.cut()
        finally:
            call.end()

    def _serve(self, exchange: Exchange, call: Call) -> None:
        request = call.request
        spec = self._admit(exchange, request)
        request.default_effort = spec.default_effort
        check_rules(request, spec)
        prompt, conversation = Prompt(request, spec), bindings(request)
        check_signatures(request, spec, conversation)
        if "max_tokens" not in request.body:  # only a request to count tokens is admitted without it
            call.completed = True
            call.end()
            exchange.send_json(200, {"input_tokens": prompt.tokens})
            return
        call.fault = fault = self._take_fault(request)
        if isinstance(fault, Status):
            raise ApiError(fault.message, fault.status, fault.code, fault.retry_after)
        call.usage, entries = self._cache.read(prompt, spec.min_prefix)
        write_cache = partial(self._cache.write, entries)
        Response(exchange, call, spec, self.pace, self._framing, self._ping_seconds).send(
            self.model, conversation[-1], write_cache
        )

    def _admit(self, exchange: Exchange, request: Request) -> ModelSpec:
        self._authenticate(exchange, request)
        shape = self._route(exchange, request)
        if shape is None or exchange.command != "POST":
            raise ApiError("Not found", 404)
        if len(exchange.body) > MAX_REQUEST_BYTES:
            raise ApiError("Request exceeds the maximum allowed number of bytes", 413)
        require(request.body, "The request body is not a valid JSON object")
        check_shape(request.body, shape)
        if request.model not in self._specs:
            raise self._unknown_model(request.model)
        return self._specs[request.model]

    def _authenticate(self, exchange: Exchange, request: Request) -> None:
        bearer = request.headers.get("authorization") == f"Bearer {self.key}"
        if not bearer and request.headers.get("x-api-key") != self.key:
            raise ApiError("invalid API key", 401)

    def _route(self, exchange: Exchange, request: Request) -> type[CountBody] | None:
        """The shape that the body must have. None for a path that is not served."""
        return _ROUTES.get(urlsplit(exchange.path).path)

    def _unknown_model(self, name: str) -> ApiError:
        return ApiError(f"model: {name}", 404)

    def _error_response(self, call: Call, error: ApiError) -> tuple[object, dict[str, str]]:
        """Its body and its headers."""
        request_id = f"req_{call.id}"
        return error.body(request_id), {"request-id": request_id}

    def _send_error(self, exchange: Exchange, call: Call, error: ApiError) -> None:
        call.status = error.status
        call.error = str(error)
        call.end()
        body, headers = self._error_response(call, error)
        if isinstance(call.fault, Status):
            headers |= call.fault.headers
        if error.retry_after is not None:
            headers["retry-after"] = f"{error.retry_after:g}"
        exchange.send_json(error.status, body, headers)

    def _take_fault(self, request: Request) -> Fault | None:
        with self._lock:
            for injection in self._injections:
                if injection.strikes(request):
                    if injection.times is not None:
                        injection.times -= 1
                    return injection.fault
        return None


def _parse(data: bytes) -> Json:
    """The body, or nothing if it is not a JSON object."""
    try:
        body = json.loads(data.decode())
        if b"\\ud" in data or b"\\uD" in data:  # Python reads a lone surrogate, which the API refuses
            json.dumps(body, ensure_ascii=False).encode()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
