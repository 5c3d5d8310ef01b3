"""The JSON of a chat completion and of the chunks that stream it."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviewbot.sandbox.messages import Call
from reviewbot.sandbox.messages.api_errors import ApiError
from reviewbot.sandbox.messages.reply_blocks import Block, Output
from reviewbot.sandbox.messages.request import Json
from reviewbot.sandbox.messages.wire import DELTA_CHARACTERS
from reviewbot.sandbox.openai.answer import Event, error_body
from reviewbot.sandbox.openai.chat_dialects import Dialect

_REASONING_PIECES = ("Let me ", "look.")
REASONING = "".join(_REASONING_PIECES)
_SIGNATURE = "c2lnbmVk"
_FINISH_REASONS = {
    "tool_use": "tool_calls",
    "end_turn": "stop",
    "max_tokens": "length",
    "refusal": "content_filter",
}


@dataclass
class Flaws:
    """What an imperfect server or model gets wrong in every reply."""

    no_usage: bool = False
    # As a gateway does that counts for itself.
    counts_before_cut: bool = False
    # The id of every call. An empty one is left out.
    call_id: str | None = None
    # The text of every call's arguments.
    arguments: str | None = None


def signed_block(dialect: Dialect, text: str = REASONING, signature: str = _SIGNATURE) -> Json:
    if dialect.signed_field == "thinking_blocks":
        return {"type": "thinking", "thinking": text, "signature": signature}
    return {"type": "reasoning.text", "text": text, "signature": signature, "index": 0}


@dataclass
class ChatWire:
    call: Call
    dialect: Dialect
    flaws: Flaws
    include_usage: bool

    def opening(self) -> Iterator[Event]:
        yield self._chunk({"role": "assistant", "content": ""})

    def thinking(self) -> Iterator[Event]:
        dialect = self.dialect
        for piece in _REASONING_PIECES:
            signed = (
                {dialect.signed_field: [signed_block(dialect, piece, "")]} if dialect.signed_field else {}
            )
            yield self._chunk({str(dialect.reasoning_field): piece, **signed})
        if dialect.signed_field:
            yield self._chunk({dialect.signed_field: [signed_block(dialect, "")]})

    def content(self, output: Output) -> Iterator[Event]:
        if any(block.content["type"] == "thinking" for block in output.blocks):
            yield from self.thinking()
        for piece in _pieces(_text(output)):
            yield self._chunk({"content": piece})
        for index, call in enumerate(self._calls(output)):
            if self.dialect.whole_calls:
                yield self._chunk({"tool_calls": [call | {"index": index}]})
                continue
            start = call | {"index": index, "function": call["function"] | {"arguments": ""}}
            yield self._chunk({"tool_calls": [start]})
            for piece in _pieces(call["function"]["arguments"]):
                yield self._chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})

    def closing(self, output: Output) -> Iterator[Event]:
        yield self._chunk({}, self._finish_reason(output))
        if self.include_usage and not self.flaws.no_usage:
            yield self._chunk({}) | {"choices": [], "usage": self._usage()}
        yield "[DONE]"

    def failure(self, error: ApiError) -> Iterator[Event]:
        yield self._chunk({}, "error") | error_body(error)

    def whole(self, output: Output) -> Json:
        message = {"role": "assistant", "content": _text(output), "tool_calls": self._calls(output)}
        choice = {"index": 0, "message": message, "finish_reason": self._finish_reason(output)}
        return self._chunk({}) | {"object": "chat.completion", "choices": [choice], "usage": self._usage()}

    def _calls(self, output: Output) -> list[Json]:
        return [self._call(block) for block in output.blocks if block.content["type"] == "tool_use"]

    def _call(self, block: Block) -> Json:
        flaws = self.flaws
        call_id = block.content["id"] if flaws.call_id is None else flaws.call_id
        arguments = block.payload if flaws.arguments is None else flaws.arguments
        call = {"type": "function", "function": {"name": block.content["name"], "arguments": arguments}}
        return call | {"id": call_id} if call_id else call

    def _finish_reason(self, output: Output) -> str:
        return _FINISH_REASONS.get(output.stop_reason, output.stop_reason)

    def _usage(self) -> Json:
        usage = self.call.usage
        counts: Json = {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.prompt_tokens + usage.output_tokens,
        }
        details: Json = {"cached_tokens": usage.cache_read_tokens}
        if self.dialect.signed_field == "thinking_blocks":
            counts["cache_creation_input_tokens"] = usage.cache_write_tokens
            details["cache_creation_token_details"] = {
                "ephemeral_5m_input_tokens": usage.cache_write_5m_tokens,
                "ephemeral_1h_input_tokens": usage.cache_write_1h_tokens,
            }
        elif self.dialect.gateway:
            details["cache_write_tokens"] = usage.cache_write_tokens
        return counts | {"prompt_tokens_details": details} if self.dialect.reports_cached_tokens else counts

    def _chunk(self, delta: Json, finish_reason: str | None = None) -> Json:
        return {
            "id": f"chatcmpl-{self.call.id}",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": self.call.request.model,
            "system_fingerprint": self.dialect.fingerprint,
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
        }


def _text(output: Output) -> str:
    return "".join(block.payload for block in output.blocks if block.content["type"] == "text")


def _pieces(text: str) -> list[str]:
    return [text[start : start + DELTA_CHARACTERS] for start in range(0, len(text), DELTA_CHARACTERS)]
