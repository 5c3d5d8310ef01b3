"""What the stand-ins of both OpenAI formats do alike: admit a request, fail on demand, and bill."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import urlsplit

from reviewbot.sandbox.loopback import Exchange
from reviewbot.sandbox.messages import Call, MessagesServer, Request, Status, Usage
from reviewbot.sandbox.messages.api_errors import ApiError, require
from reviewbot.sandbox.messages.messages_server import _parse
from reviewbot.sandbox.messages.request import Json, Model
from reviewbot.sandbox.openai.answer import Answer, Wire, error_body

FEWEST_OUTPUT_TOKENS = 16


@dataclass
class TranslatedRequest(Request):
    """`body` is in the Messages form, so that one script serves every format. `sent` is what came."""

    sent: Json = field(default_factory=dict, repr=False)

    @property
    def is_warm_up(self) -> bool:
        """Whether it leaves no room for an answer."""
        return bool(self.body.get("max_tokens", FEWEST_OUTPUT_TOKENS + 1) <= FEWEST_OUTPUT_TOKENS)


@dataclass(frozen=True)
class Accepted:
    """What a valid request will cost, and how it is answered."""

    usage: Usage
    cost: Callable[[Usage], float]
    wire: Wire
    # What the reply's ids and signatures are made from: a digest of the conversation.
    binding: str
    write_cache: Callable[[], None] = lambda: None
    # It answers in place of the server's own model.
    model: Model | None = None


class OpenAIFormatServer(MessagesServer):
    """It has the records and the faults of the Messages stand-in. A subclass gives the format."""

    path: ClassVar[str]

    def __init__(self, model: Model, *, key: str = "sandbox-key", pace: float = 0.0, port: int = 0) -> None:
        super().__init__(model, key=key, pace=pace, port=port)
        self._call_numbers = itertools.count(1)

    def translate(self, sent: Json) -> Json:
        """The body in the Messages form, with `max_tokens`. Raises ApiError for what the service refuses."""
        raise NotImplementedError

    def accept(self, call: Call, sent: Json) -> Accepted:
        """Counts the prompt, and reads the cache. It may raise ApiError too."""
        raise NotImplementedError

    def is_authorised(self, headers: Mapping[str, str]) -> bool:
        return headers.get("authorization") == f"Bearer {self.key}"

    def error_json(self, error: ApiError) -> Json:
        return error_body(error)

    def respond(self, exchange: Exchange) -> None:
        headers = {name.lower(): value for name, value in exchange.headers.items()}
        sent = _parse(exchange.body)
        request = TranslatedRequest({"model": sent.get("model", "")}, headers, sent=sent)
        call = Call(request, f"{next(self._call_numbers):08}")
        self.calls.append(call)
        try:
            self._answer(exchange, call, sent)
        except ApiError as error:
            self._refuse(exchange, call, error)
        except ConnectionError:
            call.hung_up = True
            call.completed = False
            exchange.cut()
        finally:
            call.end()

    def _answer(self, exchange: Exchange, call: Call, sent: Json) -> None:
        if not self.is_authorised(call.request.headers):
            raise ApiError("Incorrect API key provided.", 401, "invalid_api_key")
        if exchange.command != "POST" or urlsplit(exchange.path).path != self.path:
            raise ApiError(f"Invalid URL ({exchange.command} {exchange.path})", 404)
        require(sent, "We could not parse the JSON body of your request.")
        call.request = TranslatedRequest(self.translate(sent), call.request.headers, sent=sent)
        accepted = self.accept(call, sent)
        fault = self._take_fault(call.request)
        call.fault = fault
        if isinstance(fault, Status):
            raise ApiError(fault.message, fault.status, fault.code, fault.retry_after)
        call.usage = accepted.usage
        answer = Answer(exchange, call, accepted.wire, accepted.cost, self.pace)
        answer.send(accepted.model or self.model, accepted.binding, accepted.write_cache)

    def _refuse(self, exchange: Exchange, call: Call, error: ApiError) -> None:
        call.status = error.status
        call.error = str(error)
        call.end()
        headers = dict(call.fault.headers) if isinstance(call.fault, Status) else {}
        if error.retry_after is not None:
            headers["retry-after-ms"] = f"{error.retry_after * 1_000:.0f}"
        exchange.send_json(error.status, self.error_json(error), headers)
