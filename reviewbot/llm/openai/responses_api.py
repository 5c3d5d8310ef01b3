"""One call to the Responses API, at OpenAI or on Azure, through OpenAI's SDK."""

import json
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import cast

import openai

from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import Effort, Usage
from reviewbot.core.models.providers import ProviderConfig
from reviewbot.llm import http_handling
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.entra import entra_advice, entra_tokens
from reviewbot.llm.http_errors import Advice
from reviewbot.llm.openai.errors import advice_for, reply_to_error, reply_to_stream_error
from reviewbot.llm.openai.responses_items import Item, has_refusal, items_of, turn_of
from reviewbot.llm.openai.responses_layout import body_of, top_level_effort
from reviewbot.llm.openai.sdk_client import build_client
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Ending, Fault, Reply
from reviewbot.llm.turns import Turn
from reviewbot.settings import Settings

_ENTRA_TOKEN = "AZURE_OPENAI_AD_TOKEN"
_INCOMPLETE_ENDINGS = {"max_output_tokens": Ending.LENGTH, "content_filter": Ending.REFUSAL}


class OpenAIProvider:
    cache_advice = (
        "If the provider's address is a gateway, have it pass on prompt_cache_key, prompt_cache_options "
        "and prompt_cache_breakpoint."
    )

    def __init__(
        self, name: str, config: ProviderConfig, settings: Settings, *, custom_headers: bool
    ) -> None:
        self._settings = settings
        self._url = self._address(config)
        self._advice = self._advice_for(config)
        self._sdk = build_client(
            self._url,
            self._credential(config),
            headers=config.header_values if custom_headers else None,
            openai_account=name == "openai",
        )

    def _address(self, config: ProviderConfig) -> str:
        return config.base_url or "https://api.openai.com/v1"

    def _credential(self, config: ProviderConfig) -> str | Callable[[], str]:
        return config.required_key()

    def _advice_for(self, config: ProviderConfig) -> Advice:
        return advice_for(config)

    def cache_key(self, model: str, effort: Effort) -> Hashable | None:
        entry = self._settings.catalogue[model]
        # Older models cache by themselves, at no charge and with no promise of a hit.
        return (top_level_effort(entry, effort),) if entry.cache_breakpoints else None

    def turn_chars(self, turn: Turn) -> int:
        # Reasoning is counted by its tokens, which the size of its encrypted form does not tell.
        shown = [item for item in items_of(turn) if item["type"] != "reasoning"]
        return len(json.dumps(shown, ensure_ascii=False))

    def send(self, request: Request, max_tokens: int, progress: CallProgress) -> Reply:
        body = body_of(request, self._settings.catalogue[request.model], max_tokens)
        # As plain JSON: the SDK's types for this API take longer to load than the SDK itself.
        post = partial(self._sdk.post, "/responses", cast_to=object)
        try:
            if request.caching is Caching.WARM:
                return _whole_reply(cast(Item, post(body=body)), [], progress)
            with (
                post(body=body | {"stream": True}, stream=True, stream_cls=openai.Stream[Item]) as stream,
                http_handling.reading(stream.response, progress),
            ):
                return _read(stream, progress)
        except openai.APIError as error:
            return reply_to_error(error, progress, request.model, self._url, self._advice)
        except SetupError as error:
            return Reply(Usage(), fault=Fault.SETUP, detail=str(error))


class AzureProvider(OpenAIProvider):
    """Azure's v1 API, on which a model's name is that of its deployment."""

    cache_advice = (
        "In REVIEWBOT_MODELS, give the deployment's model as its `base`. "
        "For a provisioned deployment, also set `cache_breakpoints` to false."
    )

    def _address(self, config: ProviderConfig) -> str:
        if not config.base_url:
            raise SetupError(f"Set {config.url_setting}, such as https://RESOURCE.openai.azure.com.")
        # The portal shows the address of the call, and the docs that of the API.
        resource = config.base_url.removesuffix("/responses").removesuffix("/v1").removesuffix("/openai")
        return f"{resource}/openai/v1"

    def _credential(self, config: ProviderConfig) -> str | Callable[[], str]:
        return entra_tokens(config, _ENTRA_TOKEN) or config.required_key()

    def _advice_for(self, config: ProviderConfig) -> Advice:
        location = f"{config.url_setting}: the name must be that of a deployment there"
        advice = replace(advice_for(config), location=location)
        if config.key:
            return advice
        return replace(advice, credentials=entra_advice("Cognitive Services OpenAI User", _ENTRA_TOKEN))


def _read(stream: openai.Stream[Item], progress: CallProgress) -> Reply:
    items: list[Item] = []
    # Those that are not done, by their place in the output.
    begun: dict[int, Item] = {}
    progress.said_so_far = lambda: turn_of([*items, *begun.values()], cut_off=True)
    started = False
    ending: Item | None = None
    for event in stream:
        if progress.abandoned:
            break
        if not str(event.get("type")).startswith(("response.", "error")):
            continue
        started = True
        progress.record_event()
        match event["type"]:
            case "response.output_item.added":
                begun[event["output_index"]] = event["item"]
                progress.start_part(thinking=event["item"]["type"] == "reasoning")
            case "response.output_text.delta":
                item = begun.setdefault(event["output_index"], {"type": "message"})
                item["content"] = item.get("content") or [{"type": "output_text", "text": ""}]
                item["content"][-1]["text"] += event["delta"]
                progress.shown_chars += len(event["delta"])
            case "response.function_call_arguments.delta":
                item = begun.setdefault(
                    event["output_index"], {"type": "function_call", "call_id": "", "name": ""}
                )
                item["arguments"] = (item.get("arguments") or "") + event["delta"]
                progress.shown_chars += len(event["delta"])
            case "response.output_item.done":
                items.append(event["item"])
                begun.pop(event["output_index"], None)
            case "response.completed" | "response.incomplete" | "response.failed":
                ending = event["response"]
            case "error":
                return reply_to_stream_error(event, progress)
    if ending:
        unfinished = list(begun.values()) if ending.get("status") == "incomplete" else []
        return _whole_reply(ending, items + unfinished, progress)
    # A body that the SDK could not read may have held a whole reply.
    progress.hidden_output |= not started
    # The SDK raises nothing when a body ends early.
    return progress.broken(Fault.PROVIDER, "the stream ended early")


def _whole_reply(response: Item, items: list[Item], progress: CallProgress) -> Reply:
    if response.get("status") in ("completed", "incomplete"):
        if len(response.get("output") or []) > len(items):
            items = response["output"]
        turn = turn_of(items, cut_off=response["status"] == "incomplete")
        ending, other = _ending(response, items, turn)
        # The estimate stands only if no count came.
        estimate = progress.broken(Fault.PROVIDER, "")
        reply = replace(estimate, fault=None, turn=turn, ending=ending, other_ending=other)
    else:
        reply = reply_to_stream_error(response.get("error"), progress)
    usage = response.get("usage") or {}
    if not usage.get("input_tokens"):
        return reply
    return replace(reply, usage=_usage(usage), estimated=False, guessed_output_tokens=0)


def _ending(response: Item, items: list[Item], turn: Turn) -> tuple[Ending, str]:
    if has_refusal(items):
        return Ending.REFUSAL, ""
    if response["status"] == "completed":
        return Ending.TOOL_CALLS if turn.calls else Ending.TEXT, ""
    reason = (response.get("incomplete_details") or {}).get("reason") or "incomplete"
    return (_INCOMPLETE_ENDINGS[reason], "") if reason in _INCOMPLETE_ENDINGS else (Ending.OTHER, reason)


def _usage(usage: Item) -> Usage:
    """The API's count of the input includes what was read from the cache and written to it."""
    details = usage.get("input_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    plain = max(0, usage["input_tokens"] - read - written)
    return Usage(plain, written, 0, read, usage.get("output_tokens") or 0)
