"""The layout of a request: most stable first, with a cache breakpoint after each shared block."""

from dataclasses import dataclass
from typing import Any

from reviewbot.core.models.catalogue import Effort, Model
from reviewbot.llm.anthropic.blocks import Message, message_of, text_block
from reviewbot.llm.provider import SHARED_EFFORT, Caching, Request

_EFFORT_BETA = "mid-conversation-output-config-2026-07-01"
# LiteLLM adds this beta to the requests that set effort by message, which then miss the others' cache.
_GATEWAY_BETAS = f"{_EFFORT_BETA},per-turn-control-2026-07-01"
_BREAKPOINT = {"cache_control": {"type": "ephemeral"}}


@dataclass(frozen=True)
class CacheKey:
    """A model's requests share a cache only if they agree on this."""

    top_level_effort: Effort | None
    per_message_effort: bool


def cache_key_of(model: Model, effort: Effort | None, *, per_message_effort: bool = True) -> CacheKey:
    if model.per_message_effort and per_message_effort:
        return CacheKey(model.effort_for(SHARED_EFFORT), per_message_effort=True)
    return CacheKey(effort and model.effort_for(effort), per_message_effort=False)


def sets_effort_by_message(request: Request, model: Model) -> bool:
    key = _key_of(request, model)
    differs = request.effort is not None and model.effort_for(request.effort) != key.top_level_effort
    return key.per_message_effort and differs and request.caching is Caching.USE


def _key_of(request: Request, model: Model) -> CacheKey:
    by_message = request.per_message_effort and request.caching is not Caching.OFF
    return cache_key_of(model, request.effort, per_message_effort=by_message)


def arguments_of(request: Request, model: Model, *, gateway: bool = False) -> dict[str, Any]:
    """The arguments of a Messages call, less `max_tokens`."""
    cached = request.caching is not Caching.OFF
    key = _key_of(request, model)
    arguments: dict[str, Any] = {
        "model": model.provider_name or request.model,
        # A tool's definition has the same fields here as in our own form.
        "tools": request.prefix.tools,
        **(_cached_prompt(request, model) if cached else _plain_prompt(request)),
    }
    if key.top_level_effort:
        arguments["output_config"] = {"effort": key.top_level_effort}
    if key.per_message_effort:
        arguments["extra_headers"] = {"anthropic-beta": _GATEWAY_BETAS if gateway else _EFFORT_BETA}
    return arguments


def _plain_prompt(request: Request) -> dict[str, Any]:
    messages = [{"role": "user", "content": request.opening}, *map(message_of, request.turns)]
    return {"system": request.prefix.rules, "messages": messages}


def _cached_prompt(request: Request, model: Model) -> dict[str, Any]:
    prefix = request.prefix
    # The rules and the guidance serve later jobs too; the change serves only this one.
    lasting = {"cache_control": {"type": "ephemeral", "ttl": prefix.rules_ttl}}
    blocks = ((prefix.guidance, lasting), (prefix.change, _BREAKPOINT))
    shared = [text_block(text) | lifetime for text, lifetime in blocks if text]
    opening: Message = {"role": "user", "content": [*shared, text_block(request.brief)]}
    turns = [message_of(turn) for turn in request.turns]
    if request.worth_caching(len(turns)):
        latest = turns[-1] if turns else opening
        latest["content"][-1] = latest["content"][-1] | _BREAKPOINT
    messages = [opening]
    if sets_effort_by_message(request, model):
        # A different effort at the top level would give each reviewer its own copy of the patches.
        effort = request.effort and model.effort_for(request.effort)
        messages.append({"role": "system", "content": [], "output_config": {"effort": effort}})
    return {"system": [text_block(prefix.rules) | lasting], "messages": [*messages, *turns]}
