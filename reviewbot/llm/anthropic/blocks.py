"""Turns as messages of content blocks, and back."""

from typing import Any

from reviewbot.llm.turns import Part, Text, Thinking, ToolCall, ToolResult, Turn

Block = dict[str, Any]
Message = dict[str, Any]


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def message_of(turn: Turn) -> Message:
    return {"role": turn.role, "content": [_block_of(part) for part in turn.parts]}


def turn_of(message: Message) -> Turn:
    return Turn(role=message["role"], parts=[part_of(block) for block in message["content"]])


def _block_of(part: Part) -> Block:
    match part:
        case Text():
            return part.opaque | text_block(part.text)
        case ToolCall():
            return part.opaque | {
                "type": "tool_use",
                "id": part.id,
                "name": part.name,
                "input": part.arguments,
            }
        case ToolResult():
            block: Block = {"type": "tool_result", "tool_use_id": part.call_id, "content": part.text}
            return block | {"is_error": True} if part.failed else block
        case Thinking():
            return part.opaque | {"thinking": part.text} if "thinking" in part.opaque else part.opaque


def part_of(block: Block) -> Part:
    match block["type"]:
        case "text":
            return Text(text=block["text"], opaque=_emptied(block, "text"))
        case "tool_use":
            opaque = _emptied(block, "id", "name", "input")
            return ToolCall(id=block["id"], name=block["name"], arguments=block["input"], opaque=opaque)
        case "tool_result":
            return ToolResult(call_id=block["tool_use_id"], text=block["content"], failed="is_error" in block)
        case _:
            return Thinking(text=block.get("thinking") or "", opaque=_emptied(block, "thinking"))


def _emptied(block: Block, *fields: str) -> Block:
    """No unmasked copy of these fields may stay. Their keys do, so that the block goes back in its order."""
    return {key: None if key in fields else value for key, value in block.items()}
