"""One call to a compatible server, such as vLLM, llama.cpp, Ollama, LiteLLM or OpenRouter."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

import openai

from reviewbot.core.models.catalogue import CHARS_PER_TOKEN, DENSEST_CHARS_PER_TOKEN, Effort, Model, Usage
from reviewbot.core.models.known import KNOWN_MODELS
from reviewbot.core.models.providers import ProviderConfig
from reviewbot.llm import cut_prompts, http_handling
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.openai import ollama
from reviewbot.llm.openai.chat_layout import Json, body_of, messages_of, needs_breakpoints
from reviewbot.llm.openai.chat_stream import WHOLE_ENDINGS, StreamedReply
from reviewbot.llm.openai.errors import advice_for, reply_to_error, reply_to_stream_error
from reviewbot.llm.openai.sdk_client import build_client
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Ending, Fault, PromptCount, Reply
from reviewbot.llm.turns import Turn
from reviewbot.settings import Settings

# Otherwise OpenRouter may drop the middle of a prompt. Other servers may refuse the field.
_NO_COMPRESSION = {"plugins": [{"id": "context-compression", "enabled": False}]}
_CUT_ENDINGS = {"length": Ending.LENGTH, "content_filter": Ending.REFUSAL}
# How the common chat templates open a call.
_CALL_MARKUP = ("<tool_call>", "<function=", "[TOOL_CALLS]", "<|python_tag|>", "to=functions.")


class CompatibleProvider:
    cache_advice = (
        "Turn on the server's prefix caching. vLLM reports it only with --enable-prompt-tokens-details, "
        "and Ollama never does. For Claude behind a gateway, give the model's `base` in REVIEWBOT_MODELS."
    )

    def __init__(
        self, name: str, config: ProviderConfig, settings: Settings, *, custom_headers: bool
    ) -> None:
        self._settings = settings
        self._url = config.base_url or ""
        self._advice = advice_for(config)
        # A server of one's own often needs no key.
        key = config.required_key() if config.key or config.key_variable else None
        self._sdk = build_client(self._url, key, headers=config.header_values if custom_headers else None)
        host = urlsplit(self._url).hostname or ""
        # The provider's name serves where a proxy hides the host.
        self._is_openrouter = name == "openrouter" or f".{host}".endswith(".openrouter.ai")

    def cache_key(self, model: str, effort: Effort) -> tuple[Effort | None] | None:
        """A server that reuses prefixes by itself charges nothing to keep one, so warming saves nothing."""
        entry = self._settings.catalogue[model]
        return (entry.effort_for(effort),) if needs_breakpoints(entry) else None

    def turn_chars(self, turn: Turn) -> int:
        return len(json.dumps(messages_of(turn), ensure_ascii=False))

    def send(self, request: Request, max_tokens: int, progress: CallProgress) -> Reply:
        model = self._settings.catalogue[request.model]
        # This format has no call without output, so a warming call asks for one token.
        max_tokens = max(max_tokens, 1)
        body = self._body(request, model) | {"max_tokens": max_tokens}
        try:
            streamed = self._call(body, progress)
        except openai.APIError as error:
            return reply_to_error(error, progress, request.model, self._url, self._advice)
        if streamed.error or streamed.finish_reason in ("error", "abort"):
            return reply_to_stream_error(streamed.error, progress)
        # The SDK raises nothing when a body ends early.
        if not streamed.finish_reason:
            return progress.broken(Fault.PROVIDER, "the stream ended early")
        reply = self._whole_reply(request, streamed, max_tokens, progress.shown_chars)
        is_ollama = streamed.fingerprint == ollama.FINGERPRINT
        window = ollama.loaded_window(self._sdk, model.provider_name) if is_ollama else None
        if is_ollama and (problem := self._sign_of_ollama_cut(request, model, streamed.usage, window)):
            return cut_prompts.discarded(reply, problem, model)
        counted = streamed.usage.prompt_tokens if streamed.usage else 0
        refuses_long_prompts = self._is_openrouter or model.base in KNOWN_MODELS
        if window or (counted and refuses_long_prompts):
            return reply
        return replace(reply, count=PromptCount(counted, cut_prompts.text_bytes(request)))

    def _body(self, request: Request, model: Model) -> Json:
        if not self._is_openrouter:
            return body_of(request, model)
        # Its usage does not tell the dearer writes for an hour from the others.
        prefix = request.prefix.model_copy(update={"rules_ttl": "5m"})
        return body_of(replace(request, prefix=prefix), model) | _NO_COMPRESSION

    def _call(self, body: Json, progress: CallProgress) -> StreamedReply:
        streamed = StreamedReply(progress)
        # As plain JSON, since most of what differs between servers is outside the SDK's types.
        with self._sdk.post(
            "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.Stream[Json]
        ) as stream:
            progress.said_so_far = partial(streamed.turn, (), cut_off=True)
            with http_handling.reading(stream.response, progress):
                is_whole = "application/json" in stream.response.headers.get("content-type", "")
                for chunk in [json.loads(stream.response.read())] if is_whole else stream:
                    if progress.abandoned:
                        break
                    progress.record_event()
                    streamed.add(chunk)
        return streamed

    def _whole_reply(self, request: Request, streamed: StreamedReply, max_tokens: int, shown: int) -> Reply:
        turn = streamed.turn(request.turns, cut_off=streamed.finish_reason not in WHOLE_ENDINGS)
        counted = streamed.usage
        usage = counted or Usage(input_tokens=round(self._chars(request) / CHARS_PER_TOKEN))
        estimated = not counted or bool(shown and not counted.output_tokens)
        if estimated:
            usage = usage._replace(output_tokens=min(round(shown / CHARS_PER_TOKEN), max_tokens))
        if counted:
            cut_prompts.keep_count(request, turn, counted.prompt_tokens)
        reply = Reply(usage, estimated=estimated, turn=turn)
        if streamed.refused:
            return replace(reply, ending=Ending.REFUSAL)
        # A server may close the brackets of a call that ran out of tokens, and report it as whole.
        if counted and counted.output_tokens >= max_tokens:
            return replace(reply, ending=Ending.LENGTH)
        if ending := _CUT_ENDINGS.get(streamed.finish_reason):
            return replace(reply, ending=ending)
        if streamed.finish_reason not in WHOLE_ENDINGS:
            return replace(reply, ending=Ending.OTHER, other_ending=streamed.finish_reason)
        # The call that the server failed to parse may be the one with the findings.
        if turn.calls and any(markup in streamed.text for markup in _CALL_MARKUP):
            return replace(reply, ending=Ending.OTHER, other_ending="unparsed_call")
        return replace(reply, ending=Ending.TOOL_CALLS if turn.calls else Ending.TEXT)

    def _chars(self, request: Request) -> int:
        return request.prefix.chars + len(request.brief) + sum(map(self.turn_chars, request.turns))

    def _sign_of_ollama_cut(
        self, request: Request, model: Model, usage: Usage | None, window: int | None
    ) -> str | None:
        if not window and not usage:
            return "Ollama gave neither its window nor a count of tokens, so it may have cut the prompt."
        # Ollama also drops the start of the prompt when the reply fills the window.
        most = self._chars(request) / DENSEST_CHARS_PER_TOKEN + (usage.output_tokens if usage else 0)
        if window and window < min(model.context_tokens, most):
            return f"Ollama runs {request.model} with a window of {window} tokens, and cuts longer prompts."
        return None
