"""The layout of a Chat Completions request: what reviewers share comes first, so that a server can reuse it."""

import json
from typing import Any

from reviewbot.core.models.catalogue import Model
from reviewbot.core.plan import ToolDefinition
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.turns import Text, Thinking, ToolCall, ToolResult, Turn

Json = dict[str, Any]

# Keys of a `Thinking` part's `opaque`: the field that its text came in, and the fields that hold it signed.
REASONING_FIELD = "reasoning_field"
SIGNED_REASONING = "signed_reasoning"
# The key of a `ToolCall`'s `opaque` that holds what else the server put in the call.
CALL_EXTRAS = "call_extras"

_BREAKPOINT = {"type": "ephemeral"}


def needs_breakpoints(model: Model) -> bool:
    """Claude caches only what is marked. Only a gateway serves it in this format, and passes the marks on."""
    return any("claude" in name.lower() for name in (model.provider_name, model.base) if name)


def body_of(request: Request, model: Model) -> Json:
    """Less `max_tokens`. It has no `tool_choice`, which some servers refuse and others ignore."""
    marked = needs_breakpoints(model) and request.caching is not Caching.OFF
    body: Json = {
        "model": model.provider_name,
        "messages": _marked_messages(request) if marked else _plain_messages(request),
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.prefix.tools:
        body["tools"] = [_tool(tool) for tool in request.prefix.tools]
    if effort := request.effort and model.effort_for(request.effort):
        body["reasoning_effort"] = effort
    return body


def messages_of(turn: Turn) -> list[Json]:
    text = "\n\n".join(part.text for part in turn.parts if isinstance(part, Text))
    if turn.role == "assistant":
        return [_assistant_message(turn, text)]
    results = [_tool_message(part) for part in turn.parts if isinstance(part, ToolResult)]
    return [*results, {"role": "user", "content": text}] if text else results


def _tool(tool: ToolDefinition) -> Json:
    function = {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
    return {"type": "function", "function": function}


def _later_messages(request: Request) -> list[Json]:
    return [message for turn in request.turns for message in messages_of(turn)]


def _plain_messages(request: Request) -> list[Json]:
    """Ollama makes a message of each part of a list, and may drop the patches alone. So this is one string."""
    return [
        {"role": "system", "content": request.prefix.rules},
        {"role": "user", "content": request.opening},
        *_later_messages(request),
    ]


def _marked_messages(request: Request) -> list[Json]:
    prefix = request.prefix
    lasting = _BREAKPOINT | {"ttl": prefix.rules_ttl}
    blocks = ((prefix.guidance, lasting), (prefix.change, _BREAKPOINT))
    shared = [_marked(text, lifetime) for text, lifetime in blocks if text]
    later = _later_messages(request)
    goes_on = request.worth_caching(len(request.turns))
    brief: Json = {"type": "text", "text": request.brief}
    if goes_on and later:
        later[-1]["content"] = [_marked(later[-1]["content"], _BREAKPOINT)]
    elif goes_on:
        brief = _marked(request.brief, _BREAKPOINT)
    return [
        {"role": "system", "content": [_marked(prefix.rules, lasting)]},
        {"role": "user", "content": [*shared, brief]},
        *later,
    ]


def _marked(text: str, lifetime: Json) -> Json:
    return {"type": "text", "text": text, "cache_control": lifetime}


def _assistant_message(turn: Turn, text: str) -> Json:
    message: Json = {"role": "assistant", "content": text}
    if turn.calls:
        message["tool_calls"] = [_call(call) for call in turn.calls]
    for part in turn.parts:
        if isinstance(part, Thinking):
            message |= _reasoning(part)
    return message


def _reasoning(thinking: Thinking) -> Json:
    """It goes back in the field that it came in, so no server meets a field that it does not know."""
    if signed := thinking.opaque.get(SIGNED_REASONING):
        return dict(signed)
    field = thinking.opaque.get(REASONING_FIELD)
    return {field: thinking.text} if field else {}


def _call(call: ToolCall) -> Json:
    # A chat template fails on arguments that are not an object.
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    function = {"name": call.name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {**call.opaque.get(CALL_EXTRAS, {}), "id": call.id, "type": "function", "function": function}


def _tool_message(result: ToolResult) -> Json:
    # The format has no flag for a failure.
    text = f"Error: {result.text}" if result.failed else result.text
    return {"role": "tool", "tool_call_id": result.call_id, "content": text}
