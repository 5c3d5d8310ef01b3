"""Answering one accepted request: at the model's pace, with any fault, billing as it goes."""

import time
from collections.abc import Callable
from dataclasses import replace

from reviewbot.sandbox.messages import faults, wire
from reviewbot.sandbox.messages.api_errors import ApiError
from reviewbot.sandbox.messages.models import ModelSpec
from reviewbot.sandbox.messages.reply_blocks import Output, compose
from reviewbot.sandbox.messages.request import Call, Json, Model, Reply

from ..loopback import Exchange

FIRST_TOKEN_SECONDS = 1.0
CACHE_WRITE_TOKENS_PER_SECOND = 20_000
PING_SECONDS = 0.25

_BREAKS_STREAM = faults.StreamError | faults.ConnectionCut | faults.EndsEarly


class Response:
    def __init__(
        self,
        exchange: Exchange,
        call: Call,
        spec: ModelSpec,
        pace: float,
        framing: wire.ServerSentEvents,
        ping_seconds: float,
    ) -> None:
        self._ping_seconds = ping_seconds
        self._framing = framing
        self._exchange = exchange
        self._call = call
        self._request = call.request
        self._fault = call.fault
        self._spec = spec
        self._pace = pace
        self._headers = {"request-id": f"req_{call.id}"}
        self._frames: list[bytes] = []
        self._streaming = False
        self._last_sent = self._due = call.started

    def send(self, model: Model, binding: str, write_cache: Callable[[], None]) -> None:
        fault = self._fault
        refused_at_once = isinstance(fault, faults.Refusal) and not fault.mid_stream
        if not isinstance(fault, faults.Refusal) or fault.billed:
            self._bill(0)
        writing = self._call.usage.cache_write_tokens / CACHE_WRITE_TOKENS_PER_SECOND
        self._spend(self._pace * (FIRST_TOKEN_SECONDS + writing))
        if not refused_at_once:
            write_cache()
        if self._request.streams:
            self._open_stream()
        if fault == faults.Hang(thinking=True):
            self._queue(wire.thinking_start())
        while isinstance(fault, faults.Hang):
            self._wait(PING_SECONDS)
        try:
            output = self._spoil(Output() if refused_at_once else self._ask(model, binding))
        except ApiError as error:
            if not self._streaming:
                raise
            self._fail_stream(error)
        else:
            self._put_out(output)
            self._finish(output)

    def _ask(self, model: Model, binding: str) -> Output:
        if self._request.is_warm_up:
            return Output(stop_reason="max_tokens")
        try:
            if isinstance(self._fault, faults.Prose):
                reply = Reply(text=self._fault.text)
            else:
                reply = model(replace(self._request, wait=self._wait))
            output = compose(reply, binding, thinks=self._request.thinks)
        except ConnectionError:
            raise
        except Exception as error:  # the model is the caller's code: report its bug to the client
            raise ApiError(f"The stand-in's model raised {error!r}", 500) from error
        limit = self._request.body["max_tokens"]
        return output.cut_at(limit) if output.tokens > limit else output

    def _spoil(self, output: Output) -> Output:
        fault = self._fault
        if isinstance(fault, faults.Refusal):
            details = {"type": "refusal", "category": fault.category, "explanation": None}
            return Output(output.cut_in_last_block().blocks, "refusal", details)
        if isinstance(fault, faults.Arguments):
            return replace(
                output, blocks=[*output.blocks[:-1], replace(output.blocks[-1], payload=fault.text)]
            )
        if isinstance(fault, faults.Stop):
            return replace(output, stop_reason=fault.reason)
        if isinstance(fault, _BREAKS_STREAM | faults.MaxTokens):
            return output.cut_in_last_block()
        return output

    def _put_out(self, output: Output) -> None:
        self._exchange.pause(0)  # the client may have left while the model worked
        self._due = time.monotonic()
        events = list(wire.block_events(output))
        step = max(1, int(self._spec.tokens_per_second * PING_SECONDS / 2)) if self._pace else output.tokens
        for tokens, event in events[:-1] if isinstance(self._fault, _BREAKS_STREAM) else events:
            # In small steps, so that a client that leaves during long thinking pays only for its part.
            while tokens:
                part = min(tokens, step)
                self._spend(self._pace * part / self._spec.tokens_per_second)
                self._bill(part)
                tokens -= part
            self._queue(event)

    def _finish(self, output: Output) -> None:
        # The record is settled before the last bytes go, so a client never finds it unfinished.
        self._call.completed = not isinstance(self._fault, _BREAKS_STREAM)
        self._call.end()
        if isinstance(self._fault, faults.ConnectionCut):
            self._flush()
            self._exchange.cut()
        elif isinstance(self._fault, faults.StreamError):
            self._fail_stream(ApiError("Injected fault", self._fault.status))
        elif self._streaming:
            self._close_stream(wire.closing_events(output) if self._call.completed else [])
        else:
            self._exchange.send_json(200, wire.message(self._call, output), self._headers)

    def _bill(self, output_tokens: int) -> None:
        body = self._request.body
        rate = (2 if body.get("speed") == "fast" else 1) * (1.1 if body.get("inference_geo") == "us" else 1)
        self._call.usage.output_tokens += output_tokens
        self._call.cost = rate * self._spec.cost(self._call.usage)

    def _spend(self, seconds: float) -> None:
        """Let the model's time pass. It is kept against a schedule, so that overheads do not add up."""
        if seconds:
            self._due += seconds
            self._wait(max(0, self._due - time.monotonic()))

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while True:
            if not self._frames and time.monotonic() - self._last_sent >= self._ping_seconds:
                self._queue({"type": "ping"})
            self._flush()
            self._exchange.pause(max(0, min(self._ping_seconds, until - time.monotonic())))
            if time.monotonic() >= until:
                return

    def _open_stream(self) -> None:
        self._exchange.start_chunks(200, {"Content-Type": self._framing.content_type, **self._headers})
        self._streaming = True
        self._queue({"type": "message_start", "message": wire.message(self._call, None)})
        self._flush()

    def _fail_stream(self, error: ApiError) -> None:
        self._call.error = str(error)
        self._call.end()
        self._close_stream([error.body(self._headers["request-id"])])

    def _close_stream(self, events: list[Json]) -> None:
        for event in events:
            self._queue(event)
        self._flush()
        self._exchange.send_chunk(b"")

    def _queue(self, event: Json) -> None:
        if self._streaming:
            named = not isinstance(self._fault, faults.UnnamedEvents)
            self._frames.append(self._framing.encode(event, named=named))

    def _flush(self) -> None:
        if self._frames:
            self._exchange.send_chunk(b"".join(self._frames))
            self._frames.clear()
            self._last_sent = time.monotonic()
