"""One call to the Messages API. Every ending is a `Reply`, so that every call can be settled."""

import socket
import ssl
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anthropic
import httpx2
from anthropic.lib.streaming import MessageStream
from anthropic.types import Message

from reviewbot.certificates import tls_context
from reviewbot.core.models import CHARS_PER_TOKEN, Usage
from reviewbot.llm.reply import Fault, Reply
from reviewbot.settings import Settings

_SILENCE_SECONDS = 180
# A reply wakes its caller at once. A busy worker has a hundred callers, so they look for a stop seldom.
_STOP_POLL_SECONDS = 0.25
_TYPICAL_TOKENS_PER_SECOND = 80
_NOTHING = Usage()


class ModelClient:
    def __init__(self, settings: Settings, *, custom_headers: bool = True) -> None:
        """Without `custom_headers`, nothing of ANTHROPIC_CUSTOM_HEADERS is sent."""
        self._settings = settings
        context = tls_context(settings.base_url)
        self._sdk = anthropic.Anthropic(
            api_key=settings.model_key(),
            base_url=settings.base_url,
            # The SDK's retries would be calls that the ledger never saw.
            max_retries=0,
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=10),
            http_client=anthropic.DefaultHttpxClient(verify=context) if context else None,
        )
        if not custom_headers:
            # The SDK has no switch, and omitting them by name could take our own key's header with them.
            self._sdk._custom_headers = {}

    def send(self, request: dict[str, Any], max_tokens: int, seconds: float, stop: threading.Event) -> Reply:
        """Returns promptly on `stop` or after `seconds`, even while the provider is silent."""
        exchange = _Exchange(self._sdk, self._settings, request, max_tokens)
        threading.Thread(target=exchange.run, daemon=True, name="model-call").start()
        deadline = time.monotonic() + seconds
        while not wait([exchange.reply], _STOP_POLL_SECONDS).done:
            if stop.is_set():
                return exchange.abandon("stopped", "the job was stopped")
            if time.monotonic() > deadline:
                return exchange.abandon("deadline", "it reached its time limit")
        reply = exchange.reply.result()
        return replace(reply, detail=self._settings.redact(reply.detail)[:500])


class _Exchange:
    """A call on a thread of its own, which the caller can walk away from."""

    def __init__(
        self, sdk: anthropic.Anthropic, settings: Settings, request: dict[str, Any], max_tokens: int
    ):
        self._sdk, self._settings = sdk, settings
        self._request = {**request, "max_tokens": max_tokens}
        self._stream: MessageStream[Any] | None = None
        self._usage: Usage | None = None
        self._chars = 0
        self._started = time.monotonic()
        self._abandoned = False
        self.reply: Future[Reply] = Future()

    def run(self) -> None:
        try:
            self.reply.set_result(self._call())
        except Exception as error:  # noqa: BLE001 - a garbled stream makes the SDK raise almost anything
            self.reply.set_result(self._broken("provider", f"the reply was garbled ({type(error).__name__})"))

    def abandon(self, fault: Fault, detail: str) -> Reply:
        self._abandoned = True
        # Only hanging up stops the provider from writing, and billing, the rest.
        if (stream := self._stream) and (network := stream.response.extensions.get("network_stream")):
            with suppress(OSError):
                network.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        return self._broken(fault, detail)

    def _call(self) -> Reply:
        try:
            if self._request["max_tokens"] == 0:
                return _complete(self._sdk.messages.create(**self._request))
            with self._sdk.messages.stream(**self._request) as stream:
                return self._read(stream)
        except anthropic.APIStatusError as error:
            if self._stream:
                return self._broken("provider", f"the stream failed with {error.type}")
            return _refused(error, self._request["model"])
        except anthropic.APIConnectionError as error:
            return self._disconnected(error)

    def _read(self, stream: MessageStream[Any]) -> Reply:
        self._stream, ended = stream, False
        for event in stream:
            if self._abandoned:
                break
            if event.type == "message_start":
                self._usage = _usage(event.message)
            elif event.type == "input_json":
                self._chars += len(event.partial_json)
            elif event.type == "text":
                self._chars += len(event.text)
            elif event.type == "message_stop":
                ended = event.message.stop_reason is not None
        self._stream = None
        # The SDK raises nothing when a body ends early.
        return (
            _complete(stream.get_final_message())
            if ended
            else self._broken("provider", "the stream ended early")
        )

    def _broken(self, fault: Fault, detail: str) -> Reply:
        # Thinking is billed but not shown, so only the clock tells how much of it there was.
        by_clock = (time.monotonic() - self._started) * _TYPICAL_TOKENS_PER_SECOND
        output = min(round(max(self._chars / CHARS_PER_TOKEN, by_clock)), self._request["max_tokens"])
        usage = self._usage and self._usage._replace(output_tokens=output)
        return Reply(usage, estimated=True, fault=fault, detail=detail)

    def _disconnected(self, error: anthropic.APIConnectionError) -> Reply:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            detail = f"The certificate of {self._settings.base_url} is not trusted. Set SSL_CERT_FILE to your CA bundle."
            return Reply(_NOTHING, fault="setup", detail=detail)
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Reply(
                _NOTHING,
                fault="provider",
                detail="the model's API cannot be reached; check ANTHROPIC_BASE_URL and any proxy",
            )
        return self._broken("provider", "the connection to the model was lost")


def _usage(message: Message) -> Usage:
    usage = message.usage
    for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
    return Usage(
        usage.input_tokens or 0,
        (usage.cache_creation_input_tokens or 0) - for_an_hour,
        for_an_hour,
        usage.cache_read_input_tokens or 0,
        usage.output_tokens or 0,
    )


def _complete(message: Message) -> Reply:
    details = message.stop_details
    free = (
        message.stop_reason == "refusal" and details and details.category == "cyber" and not message.content
    )
    return Reply(
        _NOTHING if free else _usage(message),
        content=[block.to_dict() for block in message.content if block.type != "text" or block.text.strip()],
        stop_reason=message.stop_reason or "",
    )


def _refused(error: anthropic.APIStatusError, model: str) -> Reply:
    status, text = error.status_code, str(error.body)
    problem = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(problem.get("message", "")) if isinstance(problem, dict) else ""
    fault: Fault
    if status in (401, 403):
        fault, detail = (
            "setup",
            f"The model's API refused the key ({status}). Set ANTHROPIC_API_KEY to a valid key that may use {model}. "
            "A gateway may also need ANTHROPIC_CUSTOM_HEADERS.",
        )
    elif status == 402 or any(sign in text for sign in ("spend_limit", "usage limits", "credit balance")):
        fault, detail = (
            "setup",
            f"The model's account is out of credit or at its spend limit. Raise it. {said}",
        )
    elif status == 404:
        fault, detail = "unavailable", f"the API does not know {model}; check its name and ANTHROPIC_BASE_URL"
    elif status in (408, 409, 429) or status >= 500:
        fault, detail = "provider", f"the provider answered {status}"
    elif "anthropic-beta" in text or ("messages." in text and ("output_config" in text or "role" in text)):
        fault, detail = "no_betas", said
    else:
        fault, detail = "rejected", f"the API rejected the request ({status}): {said}"
    wait_for = error.response.headers.get("retry-after", "")
    seconds = float(wait_for) if wait_for.replace(".", "", 1).isdecimal() else 0
    return Reply(_NOTHING, fault=fault, detail=detail, retry_after=seconds)
