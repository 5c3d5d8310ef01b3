"""Turns as the Responses API's items, and back."""

import json
from typing import Any

from reviewbot.llm.turns import Part, Text, Thinking, ToolCall, ToolResult, Turn

Item = dict[str, Any]


def text_block(text: str, *, cached: bool = False) -> Item:
    """With `cached`, the prompt up to the end of this block is kept in the cache."""
    block: Item = {"type": "input_text", "text": text}
    return block | {"prompt_cache_breakpoint": {"mode": "explicit"}} if cached else block


def message(role: str, *blocks: Item) -> Item:
    return {"type": "message", "role": role, "content": list(blocks)}


def items_of(turn: Turn, *, cached: bool = False) -> list[Item]:
    if turn.role == "assistant":
        has_reasoning = any(isinstance(part, Thinking) for part in turn.parts)
        return [_replayed(part, has_reasoning=has_reasoning) for part in turn.parts]
    return [_answer(part, cached=cached and part is turn.parts[-1]) for part in turn.parts]


def turn_of(items: list[Item], *, cut_off: bool) -> Turn:
    return Turn(role="assistant", parts=[part for item in items if (part := _part_of(item, cut_off=cut_off))])


def has_refusal(items: list[Item]) -> bool:
    return any(block["type"] == "refusal" for item in items for block in item.get("content") or [])


def _answer(part: Part, *, cached: bool) -> Item:
    assert isinstance(part, Text | ToolResult)
    block = text_block(part.text, cached=cached)
    if isinstance(part, Text):
        return message("user", block)
    return {
        "type": "function_call_output",
        "call_id": part.call_id,
        "output": [block] if cached else part.text,
    }


def _replayed(part: Part, *, has_reasoning: bool) -> Item:
    assert not isinstance(part, ToolResult)
    if isinstance(part, Thinking):
        return part.opaque
    # The API refuses an item's id if the reasoning that led to the item is gone.
    kept = part.opaque if has_reasoning else _without(part.opaque, "id", "status")
    if isinstance(part, ToolCall):
        arguments = json.dumps(part.arguments, ensure_ascii=False, separators=(",", ":"))
        return kept | {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": arguments}
    content = [{"type": "output_text", "text": part.text, "annotations": []}] if "id" in kept else part.text
    return kept | {"type": "message", "role": "assistant", "content": content}


def _part_of(item: Item, *, cut_off: bool) -> Part | None:
    """What a part's own fields hold is left out of `opaque`, so that no unmasked copy stays."""
    match item["type"]:
        case "function_call":
            opaque = _without(item, "call_id", "name", "arguments")
            return ToolCall.from_json(
                item["call_id"], item["name"], item["arguments"], opaque, cut_off=cut_off
            )
        case "message" if (text := _text_of(item["content"])).strip():
            return Text(text=text, opaque=_without(item, "content"))
        # Nothing is stored at the provider, so reasoning can go back only in its encrypted form.
        case "reasoning" if item.get("encrypted_content"):
            # If masking changes this text, the whole part is dropped.
            readable = [*(item.get("summary") or []), *(item.get("content") or [])]
            return Thinking(text=_text_of(readable), opaque=item)
        case _:
            return None


def _text_of(blocks: list[Item]) -> str:
    return "\n".join(block["text"] for block in blocks if "text" in block)


def _without(item: Item, *fields: str) -> Item:
    return {key: value for key, value in item.items() if key not in fields}
