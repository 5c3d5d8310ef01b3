"""What is said in a conversation, in no provider's format."""

import json
from typing import Annotated, Any, Literal, Self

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
    def from_json(cls, id: str, name: str, arguments: str, opaque: dict[str, Any] | None = None) -> Self:
        """For a provider that gives the arguments as text."""
        call = cls(id=id, name=name, arguments={}, opaque=opaque or {})
        try:
            call.arguments = json.loads(arguments)
        except (ValueError, RecursionError) as error:
            call.syntax_error = str(error)
            call.unread_severities = arguments.count('"severity"')
        return call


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
