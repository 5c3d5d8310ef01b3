"""The layout of a Responses request: most stable first, with a cache breakpoint after each shared block."""

import hashlib
from dataclasses import replace
from typing import Any

from reviewbot.core.models.catalogue import Effort, Model
from reviewbot.core.plan import ToolDefinition
from reviewbot.llm.openai.responses_items import Item, items_of, message, text_block
from reviewbot.llm.provider import SHARED_EFFORT, Caching, Request

# Security work can trip a policy. With an identifier, that blocks this program and not the whole organisation.
_SAFETY_IDENTIFIER = "reviewbot"
_FEWEST_OUTPUT_TOKENS = 16


def top_level_effort(model: Model, effort: Effort | None, *, per_message: bool = True) -> Effort | None:
    """A model's requests share a cache only if they agree on this."""
    wanted = SHARED_EFFORT if model.per_message_effort and per_message else effort
    return wanted and model.effort_for(wanted)


def body_of(request: Request, model: Model, max_tokens: int) -> dict[str, Any]:
    request = replace(request, effort=request.effort and model.effort_for(request.effort))
    cached = request.caching is not Caching.OFF
    effort = top_level_effort(model, request.effort, per_message=cached and request.per_message_effort)
    marked = cached and model.cache_breakpoints
    body: dict[str, Any] = {
        "model": model.provider_name,
        "tools": [_function(tool) for tool in request.prefix.tools],
        "input": _input(request, effort, marked=marked),
        "max_output_tokens": max(max_tokens, _FEWEST_OUTPUT_TOKENS),
        # By default the provider keeps the code for 30 days or more.
        "store": False,
        "safety_identifier": _SAFETY_IDENTIFIER,
    }
    if model.takes_effort:
        body["include"] = ["reasoning.encrypted_content"]
    if effort:
        body["reasoning"] = {"effort": effort}
    if cached:
        # It partitions the cache, so it is the same for all who share the prefix.
        body["prompt_cache_key"] = hashlib.sha256(request.prefix.model_dump_json().encode()).hexdigest()
    if model.cache_breakpoints:
        # Otherwise each request would pay to write all of itself, whether or not another reads it.
        body["prompt_cache_options"] = {"mode": "explicit"}
        # Without prewarming, a warm-up is a call with the least output that the API allows.
        if request.caching is Caching.WARM and model.prewarm:
            body["prompt_cache_options"]["prewarm"] = True
    return body


def _function(tool: ToolDefinition) -> Item:
    return {
        "type": "function",
        "name": tool["name"],
        "description": tool["description"],
        "parameters": tool["input_schema"],
        # If this is left out, the API may make optional arguments required.
        "strict": False,
    }


def _input(request: Request, shared_effort: Effort | None, *, marked: bool) -> list[Item]:
    prefix = request.prefix
    # `instructions` cannot carry a breakpoint.
    items = [message("developer", text_block(prefix.rules, cached=marked))]
    if shared := [text_block(text, cached=marked) for text in (prefix.guidance, prefix.change) if text]:
        items.append(message("user", *shared))
    if request.caching is Caching.USE and shared_effort and request.effort not in (None, shared_effort):
        # A different effort at the top level would give each reviewer its own copy of the patches.
        items.append({"type": "configuration_update", "reasoning": {"effort": request.effort}})
    items.append(message("user", text_block(request.brief, cached=marked and request.worth_caching(0))))
    # The cache is searched only at a request's breakpoints, so the earlier ones stay.
    for count, turn in enumerate(request.turns, 1):
        items += items_of(turn, cached=marked and request.worth_caching(count))
    return items
