"""Calls any model, through its provider. Every ending is a `Reply`, so that every call can be settled."""

import copy
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import replace
from importlib import import_module
from pkgutil import resolve_name

from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import Effort, Usage
from reviewbot.core.models.ids import COMPATIBLE
from reviewbot.core.plan import Prefix
from reviewbot.llm import cut_prompts
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.provider import Caching, Provider, Request
from reviewbot.llm.reply import Fault, Reply
from reviewbot.llm.shown_windows import ShownWindows
from reviewbot.llm.waits import Waits
from reviewbot.settings import Settings

# By kind. Each is imported on first use, since an SDK takes up to a second to load.
PROVIDERS = {
    "anthropic": "reviewbot.llm.anthropic.messages_api:AnthropicProvider",
    "bedrock": "reviewbot.llm.anthropic.clouds:BedrockProvider",
    "vertex": "reviewbot.llm.anthropic.clouds:VertexProvider",
    "foundry": "reviewbot.llm.anthropic.clouds:FoundryProvider",
    "openai": "reviewbot.llm.openai.responses_api:OpenAIProvider",
    "azure": "reviewbot.llm.openai.responses_api:AzureProvider",
    "openai-compatible": "reviewbot.llm.openai.chat_api:CompatibleProvider",
}

# What the Anthropic SDK's extra of each name installs. The SDK would miss it only in the middle of a call.
_CLOUD_LIBRARIES = {"bedrock": "boto3", "vertex": "google.auth"}

# A reply wakes its caller at once. A busy worker has a hundred callers, so they look for a stop seldom.
_STOP_POLL_SECONDS = 0.25
# The share of a run's time for which a model may send nothing but pings, unless it is thinking.
_STALL_SHARE = 0.3
_DETAIL_CHARS = 500


def import_sdk(settings: Settings) -> None:
    """Loads the default model's provider ahead of its first call. It needs no key."""
    if config := settings.providers.get(settings.catalogue[settings.model].provider):
        resolve_name(PROVIDERS[config.kind])


def _require_library(kind: str) -> None:
    try:
        if library := _CLOUD_LIBRARIES.get(kind):
            import_module(library)
    except ImportError:
        raise SetupError(f"Models on {kind} need {library}. Run: pip install 'anthropic[{kind}]'") from None


class ModelClient:
    def __init__(self, settings: Settings, *, custom_headers: bool = True) -> None:
        """Without `custom_headers`, the headers that the operator set for their gateway are not sent."""
        self._settings = settings
        self._custom_headers = custom_headers
        self._providers: dict[str, Provider] = {}
        self._lock = threading.Lock()
        self.waits = Waits()
        self.shown_windows = ShownWindows()
        # Says why a model may not be sent anything.
        self.refusal: Callable[[str], str | None] = lambda model: None

    def restricted(self, refusal: Callable[[str], str | None]) -> "ModelClient":
        """A client with the same connections and waits, which asks `refusal` before each call."""
        client = copy.copy(self)
        client.refusal = refusal
        return client

    def require(self, model: str) -> None:
        """Raises SetupError if the model is refused, or its provider is not set up."""
        if refusal := self.refusal(model):
            raise SetupError(f"{model} cannot be used: {refusal}. Name another model.")
        self.provider(model)

    def permitted(self, models: list[str]) -> list[str]:
        return [model for model in models if not self.refusal(model)]

    def provider(self, model: str) -> Provider:
        """Raises SetupError if the model's provider is unknown or lacks its key, or its window is not known."""
        catalogue = self._settings.catalogue
        name = catalogue[model].provider
        # Such a server may cut a long prompt in silence, so a guess could earn an approval.
        if not catalogue.knows_window(model) and self._settings.provider_of(model).kind == COMPATIBLE:
            raise SetupError(
                f"The window of {model} is not known. Set `context_tokens` of {name} in REVIEWBOT_PROVIDERS "
                "to the window that the server has."
            )
        with self._lock:
            if name not in self._providers:
                config = self._settings.provider_of(model)
                _require_library(config.kind)
                build = resolve_name(PROVIDERS[config.kind])
                self._providers[name] = build(
                    name, config, self._settings, custom_headers=self._custom_headers
                )
            return self._providers[name]

    def cache_key(self, model: str, effort: Effort) -> Hashable | None:
        """Equal for requests that can share a warmed prefix. None if warming does not pay."""
        key = None if self.refusal(model) else self.provider(model).cache_key(model, effort)
        return None if key is None else (model, key)

    def warm(
        self, model: str, effort: Effort, prefix: Prefix, seconds: float, stop: threading.Event
    ) -> Reply:
        """Writes the prefix to the cache, for all requests with the same cache key."""
        return self.send(Request(model, prefix, "Wait.", effort, caching=Caching.WARM), 0, seconds, stop)

    def send(self, request: Request, max_tokens: int, seconds: float, stop: threading.Event) -> Reply:
        """Returns promptly on `stop` or after `seconds`, even while the provider is silent."""
        # In this order, since a refusal can begin during the wait.
        if reason := self.waits.wait_out(request.model, stop) or self.refusal(request.model):
            return Reply(Usage(), fault=Fault.STOPPED if stop.is_set() else Fault.BARRED, detail=reason)
        provider = self.provider(request.model)
        progress = CallProgress(max_tokens, self._settings.run_seconds * _STALL_SHARE)
        call = _start(lambda: provider.send(request, max_tokens, progress), progress)
        deadline = time.monotonic() + seconds
        while not wait([call], _STOP_POLL_SECONDS).done:
            if stop.is_set():
                return progress.abandon(Fault.STOPPED, "the job was stopped")
            if progress.stalled:
                return progress.abandon(Fault.STALLED, "the model stopped sending its reply")
            if time.monotonic() > deadline:
                return progress.abandon(Fault.DEADLINE, "it reached its time limit")
        reply = call.result()
        self.waits.record(request.model, reply.retry_after)
        if sign := cut_prompts.sign_of_cut(request, reply):
            reply = cut_prompts.discarded(reply, sign, self._settings.catalogue[request.model])
        detail, said = (self._settings.redact(text)[:_DETAIL_CHARS] for text in (reply.detail, reply.said))
        return replace(reply, detail=detail, said=said)


def _start(send: Callable[[], Reply], progress: CallProgress) -> Future[Reply]:
    """On a daemon thread: a pool's threads would keep the process alive for an abandoned call."""
    call: Future[Reply] = Future()

    def run() -> None:
        try:
            call.set_result(send())
        except Exception as error:  # noqa: BLE001 - a garbled stream makes an SDK raise almost anything
            call.set_result(
                progress.broken(Fault.PROVIDER, f"the reply was garbled ({type(error).__name__})")
            )

    threading.Thread(target=run, daemon=True, name="model-call").start()
    return call
