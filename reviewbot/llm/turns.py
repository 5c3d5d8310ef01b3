"""What is said in a conversation, in no provider's format."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import pydantic_core
from pydantic import BaseModel, Field


class Text(BaseModel):
    kind: Literal["text"] = "text"
    text: str
    # Whatever else the provider wants sent back with a part that its model wrote. Only it reads this.
    opaque: dict[str, Any] = {}


class Thinking(BaseModel):
    """It is signed for one model and one conversation, and is dropped when either changes."""

    kind: Literal["thinking"] = "thinking"
    text: str = ""
    opaque: dict[str, Any] = {}


class ToolCall(BaseModel):
    kind: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    # As the model wrote them, so they may have any shape.
    arguments: Any
    # Why the model's arguments are not JSON. They are then empty, since servers refuse to take broken ones back.
    syntax_error: str = ""
    # How many findings those arguments seem to have held.
    unread_severities: int = 0
    opaque: dict[str, Any] = {}

    @classmethod
    def from_json(
        cls,
        id: str,
        name: str,
        arguments: str,
        opaque: dict[str, Any] | None = None,
        *,
        cut_off: bool = False,
    ) -> Self:
        """A call that was `cut_off` is never accepted, so its arguments are read as far as they go."""
        call = cls(id=id, name=name, arguments={}, opaque=opaque or {})
        if cut_off:
            with suppress(ValueError):
                call.arguments = pydantic_core.from_json(arguments.strip() or "{}", allow_partial=True)
                return call
        try:
            call.arguments = json.loads(arguments, object_pairs_hook=_without_conflicts)
        except (ValueError, RecursionError) as error:
            call.syntax_error = str(error)
            call.unread_severities = arguments.count('"severity"')
        return call


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two lists of findings under one key, the later would silently replace the earlier."""
    fields = dict(pairs)
    if any(fields[key] is not value and fields[key] != value for key, value in pairs):
        raise ValueError("a key is given twice")
    return fields


class ToolResult(BaseModel):
    kind: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str
    failed: bool = False


Part = Annotated[Text | Thinking | ToolCall | ToolResult, Field(discriminator="kind")]


class Turn(BaseModel):
    role: Literal["user", "assistant"]
    # In order, since providers want a model's turn back as it was written.
    parts: list[Part] = []

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def has_output(self) -> bool:
        return any(isinstance(part, Text | ToolCall) for part in self.parts)
