"""One call to the Messages API, through Anthropic's SDK."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import anthropic
from anthropic.types import RawMessageStreamEvent

from reviewbot.certificates import tls_context
from reviewbot.core.models.catalogue import Effort, Usage
from reviewbot.core.models.providers import BuiltInProvider, ProviderConfig
from reviewbot.llm import http_handling
from reviewbot.llm.anthropic.blocks import message_of
from reviewbot.llm.anthropic.layout import CacheKey, arguments_of, cache_key_of, sets_effort_by_message
from reviewbot.llm.anthropic.message_stream import StreamedMessage
from reviewbot.llm.anthropic.status_errors import fault_in_stream, fault_of, message_in
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.http_errors import Advice
from reviewbot.llm.provider import Caching, Request
from reviewbot.llm.reply import Ending, Fault, Reply
from reviewbot.llm.turns import Turn
from reviewbot.settings import Settings

_ANTHROPIC_URL = "https://api.anthropic.com"
_ENDINGS = {
    "tool_use": Ending.TOOL_CALLS,
    "end_turn": Ending.TEXT,
    "max_tokens": Ending.LENGTH,
    "model_context_window_exceeded": Ending.CONTEXT_FULL,
    "refusal": Ending.REFUSAL,
}
# The only categories in which a refusal costs money though it comes before any output.
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")

Client = anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex


class CredentialsError(Exception):
    """A cloud's credentials could not be had, so nothing was sent."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault


class AnthropicProvider:
    def __init__(
        self, name: str, config: ProviderConfig, settings: Settings, *, custom_headers: bool
    ) -> None:
        self._settings = settings
        self._config = config
        self._sdk = self._connect()
        # The SDK has no switch for the headers that it finds in the environment.
        self._sdk._custom_headers = config.header_values if custom_headers else {}
        self.cache_advice = (
            f"If {config.url_setting} is a gateway, "
            "have it pass on cache_control and the anthropic-beta header."
        )
        # Models for which the server has refused these, whatever the catalogue says.
        self._refused_effort_by_message: set[str] = set()
        self._refused_empty_reply: set[str] = set()

    def _connect(self) -> Client:
        url = self._config.base_url or _ANTHROPIC_URL
        return anthropic.Anthropic(api_key=self._config.required_key(), **client_options(url))

    @property
    def _advice(self) -> Advice:
        config = self._config
        headers = "ANTHROPIC_CUSTOM_HEADERS" if isinstance(config, BuiltInProvider) else "`headers`"
        return Advice(
            f"Set {config.key_setting} to a valid key that may use {{model}}. A gateway may also need {headers}.",
            location=config.url_setting,
            url_setting=config.url_setting,
        )

    def cache_key(self, model: str, effort: Effort) -> CacheKey:
        by_message = model not in self._refused_effort_by_message
        return cache_key_of(self._settings.catalogue[model], effort, per_message_effort=by_message)

    def turn_chars(self, turn: Turn) -> int:
        return len(json.dumps(message_of(turn), ensure_ascii=False))

    def send(self, request: Request, max_tokens: int, progress: CallProgress) -> Reply:
        if request.caching is Caching.WARM:
            return self._warm(request, progress)
        reply = self._call(request, max_tokens, progress)
        if reply.fault is Fault.NO_PER_MESSAGE_EFFORT:
            self._refused_effort_by_message.add(request.model)
        elif not reply.fault and sets_effort_by_message(request, self._settings.catalogue[request.model]):
            self._refused_effort_by_message.discard(request.model)
        return reply

    def _warm(self, request: Request, progress: CallProgress) -> Reply:
        """A refusal is free, so the request goes again without what was refused. At most one call is billed."""
        model = request.model
        by_message = request.per_message_effort and model not in self._refused_effort_by_message
        max_tokens = 1 if model in self._refused_empty_reply else 0
        reply = self._call(replace(request, per_message_effort=by_message), max_tokens, progress)
        if reply.fault is Fault.NO_PER_MESSAGE_EFFORT and by_message:
            self._refused_effort_by_message.add(model)
            request = replace(request, per_message_effort=False)
        elif reply.fault is Fault.REJECTED and "max_tokens" in reply.detail and not max_tokens:
            self._refused_empty_reply.add(model)
        else:
            return reply
        return reply if progress.abandoned else self._warm(request, progress)

    def _call(self, request: Request, max_tokens: int, progress: CallProgress) -> Reply:
        gateway = self._config.kind == "anthropic" and self._config.base_url not in (None, _ANTHROPIC_URL)
        arguments = arguments_of(request, self._settings.catalogue[request.model], gateway=gateway)
        message = StreamedMessage(progress)
        try:
            if request.caching is Caching.WARM:
                message.start(self._sdk.messages.create(**arguments, max_tokens=max_tokens).to_dict())
                return _whole_reply(message, max_tokens)
            with self._sdk.messages.create(**arguments, max_tokens=max_tokens, stream=True) as stream:
                _read(stream, message, progress)
        except CredentialsError as error:
            return Reply(Usage(), fault=error.fault, detail=str(error))
        except anthropic.APIStatusError as error:
            if error.response.is_success:
                return progress.broken(*fault_in_stream(error))
            fault, detail = fault_of(error, request.model, self._advice)
            return http_handling.reply_to_status(fault, detail, error.response, message_in(error.body))
        except anthropic.APIConnectionError as error:
            url = str(self._sdk.base_url).rstrip("/")
            return http_handling.reply_to_connection_error(error, progress, url, self._advice.url_setting)
        # The SDK raises nothing when a body ends early.
        if not message.stopped:
            return progress.broken(Fault.PROVIDER, "the stream ended early")
        return _whole_reply(message, max_tokens)


def client_options(url: str) -> dict[str, Any]:
    """For any of the SDK's clients."""
    return {
        "base_url": url,
        # The SDK's retries would be calls that the ledger never saw.
        "max_retries": 0,
        "timeout": http_handling.TIMEOUT,
        # A redirect would send the code to a server that the operator did not name.
        "http_client": anthropic.DefaultHttpxClient(verify=tls_context(url) or True, follow_redirects=False),
    }


def _read(
    stream: anthropic.Stream[RawMessageStreamEvent], message: StreamedMessage, progress: CallProgress
) -> None:
    progress.said_so_far = partial(message.turn, cut_off=True)
    with http_handling.reading(stream.response, progress):
        # The SDK drops pings.
        for event in stream:
            if progress.abandoned:
                break
            progress.record_event()
            message.add(event.to_dict(warnings=False))
    # A body that the SDK could not read may have held a whole reply.
    progress.hidden_output |= progress.prompt_usage is None


def _whole_reply(message: StreamedMessage, max_tokens: int) -> Reply:
    ending = _ENDINGS.get(message.stop_reason, Ending.OTHER)
    usage = message.usage
    # A gateway may close the brackets of a call that ran out of tokens, and report it as whole.
    if ending is Ending.TOOL_CALLS and usage.output_tokens >= max_tokens:
        ending = Ending.LENGTH
    turn = message.turn(cut_off=ending not in (Ending.TOOL_CALLS, Ending.TEXT))
    free = ending is Ending.REFUSAL and not turn.parts and message.refusal_category not in _BILLED_REFUSALS
    return Reply(
        Usage() if free else usage,
        turn=turn,
        ending=ending,
        other_ending=message.stop_reason if ending is Ending.OTHER else "",
    )
