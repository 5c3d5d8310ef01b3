"""Puts a message together from its events.

The SDK's own helper closes the brackets of unfinished arguments, which would turn `{"findings": [` into no findings.
"""

from dataclasses import dataclass, field
from typing import Any

from reviewbot.core.models.catalogue import Usage
from reviewbot.llm.anthropic.blocks import Block, part_of
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.turns import Part, ToolCall, Turn

Json = dict[str, Any]


@dataclass
class _Streamed:
    block: Block
    arguments: str = ""

    def to_part(self, *, cut_off: bool) -> Part:
        part = part_of(self.block)
        if isinstance(part, ToolCall) and self.arguments:
            return ToolCall.from_json(part.id, part.name, self.arguments, part.opaque, cut_off=cut_off)
        return part


@dataclass
class StreamedMessage:
    progress: CallProgress
    stop_reason: str = ""
    refusal_category: str | None = None
    stopped: bool = False
    _blocks: list[_Streamed] = field(default_factory=list)
    _counts: Json = field(default_factory=dict)

    def add(self, event: Json) -> None:
        match event["type"]:
            case "message_start":
                self.start(event["message"])
                self.progress.prompt_usage = self.usage
            case "content_block_start":
                self._blocks.append(_Streamed(event["content_block"]))
                self.progress.start_part(thinking=event["content_block"]["type"].endswith("thinking"))
            case "content_block_delta":
                self._add_delta(self._blocks[event["index"]], event["delta"])
            case "message_delta":
                self._update(event["delta"], event.get("usage"))
            case "message_stop":
                self.stopped = bool(self.stop_reason)

    def start(self, message: Json) -> None:
        """Takes the empty message that opens a stream, or a whole one."""
        self._blocks += map(_Streamed, message.get("content") or ())
        self._update(message, message.get("usage"))

    @property
    def usage(self) -> Usage:
        counts = self._counts
        written = counts.get("cache_creation_input_tokens", 0)
        for_an_hour = counts.get("cache_creation", {}).get("ephemeral_1h_input_tokens") or 0
        return Usage(
            counts.get("input_tokens", 0),
            max(0, written - for_an_hour),
            for_an_hour,
            counts.get("cache_read_input_tokens", 0),
            counts.get("output_tokens", 0),
        )

    def turn(self, *, cut_off: bool) -> Turn:
        kept = [each for each in self._blocks if each.block["type"] != "text" or each.block["text"].strip()]
        return Turn(role="assistant", parts=[each.to_part(cut_off=cut_off) for each in kept])

    def _update(self, stop: Json, counts: Json | None) -> None:
        self.stop_reason = stop.get("stop_reason") or self.stop_reason
        self.refusal_category = (stop.get("stop_details") or {}).get("category") or self.refusal_category
        # Each count is a total so far, and one that has not changed may be null.
        self._counts |= {name: count for name, count in (counts or {}).items() if count is not None}

    def _add_delta(self, streamed: _Streamed, delta: Json) -> None:
        match delta["type"]:
            case "input_json_delta":
                streamed.arguments += delta["partial_json"]
                self.progress.shown_chars += len(delta["partial_json"])
            case "text_delta":
                streamed.block["text"] += delta["text"]
                self.progress.shown_chars += len(delta["text"])
            case "thinking_delta":
                streamed.block["thinking"] += delta["thinking"]
            case "signature_delta":
                streamed.block["signature"] = delta["signature"]
