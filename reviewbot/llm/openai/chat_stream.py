"""Puts a Chat Completions reply together from its chunks. Servers differ in what they leave out."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from reviewbot.core.models.catalogue import Usage
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.openai.chat_layout import CALL_EXTRAS, REASONING_FIELD, SIGNED_REASONING, Json
from reviewbot.llm.turns import Part, Text, Thinking, ToolCall, Turn

WHOLE_ENDINGS = ("stop", "tool_calls", "function_call", "eos")
_REASONING_FIELDS = ("reasoning_content", "reasoning")
# LiteLLM's and OpenRouter's. Each is a list of blocks, which come in pieces.
_SIGNED_FIELDS = ("thinking_blocks", "reasoning_details")
_BLOCK_TEXTS = ("thinking", "text", "summary")
# Gemini signs its calls, and wants the signature back.
_CALL_EXTRAS = ("extra_content", "provider_specific_fields")
# Mistral's chat templates take ids of exactly this length.
_ID_CHARS = 9


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extras: Json = field(default_factory=dict)

    def is_continued_by(self, piece: Json) -> bool:
        """Some servers number no call, or give every call the same number."""
        if not (self.name and (piece.get("function") or {}).get("name")):
            return True
        # A name starts a new call, unless the server repeats it with each piece of unfinished arguments.
        same_id = piece.get("id") in (None, "", self.id)
        same_name = piece["function"]["name"] == self.name
        return same_id and same_name and bool(self.to_part(self.id).syntax_error)

    def to_part(self, call_id: str, *, cut_off: bool = False) -> ToolCall:
        opaque = {CALL_EXTRAS: self.extras} if self.extras else {}
        # Servers refuse to take back a call without a name.
        return ToolCall.from_json(call_id, self.name or "unnamed", self.arguments, opaque, cut_off=cut_off)


class StreamedReply:
    def __init__(self, progress: CallProgress) -> None:
        self._progress = progress
        self._calls: list[_Call] = []
        self._reasoning = ""
        self._reasoning_field = ""
        self._signed: dict[str, list[Json]] = {}
        self._counts: Json = {}
        self.text = ""
        self.finish_reason = ""
        self.fingerprint = ""
        self.error: object = None
        self.refused = False

    def add(self, chunk: Json) -> None:
        """Takes a whole body too, from a server that does not stream."""
        self._counts = chunk.get("usage") or self._counts
        self.fingerprint = chunk.get("system_fingerprint") or self.fingerprint
        self.error = chunk if chunk.get("object") == "error" else chunk.get("error") or self.error
        for choice in chunk.get("choices") or ():
            # A gateway's closing "stop" does not undo an earlier "length".
            if self.finish_reason in ("", *WHOLE_ENDINGS):
                self.finish_reason = choice.get("finish_reason") or self.finish_reason
            self.error = choice.get("error") or self.error
            delta = choice.get("delta") or choice.get("message") or {}
            self._add_reasoning(delta)
            self._add_output(delta)

    @property
    def usage(self) -> Usage | None:
        """None if the server did not count. Some send zeros instead."""
        counts = self._counts
        details = counts.get("prompt_tokens_details") or {}
        prompt = counts.get("prompt_tokens") or 0
        read = details.get("cached_tokens") or 0
        written = details.get("cache_write_tokens") or counts.get("cache_creation_input_tokens") or 0
        lifetimes = details.get("cache_creation_token_details") or {}
        for_an_hour = lifetimes.get("ephemeral_1h_input_tokens") or 0
        if not prompt:
            return None
        uncached = max(0, prompt - read - written)
        return Usage(uncached, written - for_an_hour, for_an_hour, read, counts.get("completion_tokens") or 0)

    def turn(self, earlier: Sequence[Turn], *, cut_off: bool = False) -> Turn:
        """Each call has an id that no other in the conversation has."""
        parts: list[Part] = []
        if self._reasoning or self._signed:
            opaque = {REASONING_FIELD: self._reasoning_field, SIGNED_REASONING: self._signed}
            # The text is what gets checked for credentials, so it must hold whatever the blocks do.
            blocks = [block for blocks in self._signed.values() for block in blocks]
            in_blocks = "".join(block.get(key) or "" for block in blocks for key in _BLOCK_TEXTS)
            parts.append(Thinking(text=in_blocks or self._reasoning, opaque=opaque))
        if self.text.strip():
            parts.append(Text(text=self.text))
        used = {call.id for turn in earlier for call in turn.calls}
        for call in self._calls:
            call_id = call.id
            while not call_id or call_id in used:
                call_id = hashlib.sha256(f"{len(used)}{call_id}".encode()).hexdigest()[:_ID_CHARS]
            used.add(call_id)
            parts.append(call.to_part(call_id, cut_off=cut_off))
        return Turn(role="assistant", parts=parts)

    def _add_reasoning(self, delta: Json) -> None:
        # A server that is changing from one name to the other sends the same text under both.
        if name := next((name for name in _REASONING_FIELDS if delta.get(name)), None):
            self._reasoning_field = name
            self._reasoning += delta[name]
            self._progress.shown_chars += len(delta[name])
        for name in _SIGNED_FIELDS:
            for piece in delta.get(name) or ():
                _add_block_piece(self._signed.setdefault(name, []), piece)
        if any(delta.get(name) for name in (*_REASONING_FIELDS, *_SIGNED_FIELDS)):
            self._progress.start_part(thinking=True)

    def _add_output(self, delta: Json) -> None:
        text = delta.get("content") or ""
        self.text += text
        self.refused |= bool(delta.get("refusal"))
        self._progress.shown_chars += len(text)
        for piece in delta.get("tool_calls") or ():
            self._add_call_piece(piece)
        if text or delta.get("tool_calls"):
            self._progress.start_part(thinking=False)

    def _add_call_piece(self, piece: Json) -> None:
        index = piece.get("index")
        call = next((call for call in reversed(self._calls) if index in (None, call.index)), None)
        if call is None or not call.is_continued_by(piece):
            call = _Call(index)
            self._calls.append(call)
        function = piece.get("function") or {}
        arguments = function.get("arguments") or ""
        if not isinstance(arguments, str):
            # Some builds of llama.cpp give an object.
            arguments = json.dumps(arguments)
        call.id = call.id or piece.get("id") or ""
        call.name = call.name or function.get("name") or ""
        call.arguments += arguments
        call.extras |= {key: piece[key] for key in _CALL_EXTRAS if piece.get(key)}
        self._progress.shown_chars += len(arguments)


def _add_block_piece(blocks: list[Json], piece: Json) -> None:
    """A block's text comes bit by bit, and its signature ends it. An encrypted block comes whole."""
    last = blocks[-1] if blocks else {}
    same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not (last and same_block) or last.get("signature") or "data" in piece:
        blocks.append(dict(piece))
        return
    for key, value in piece.items():
        if key in _BLOCK_TEXTS:
            last[key] = (last.get(key) or "") + (value or "")
        elif value:
            last[key] = value
