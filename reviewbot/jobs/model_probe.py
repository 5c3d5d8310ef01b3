"""Tries a model with a few small calls, in the layout that reviews use: its key, its tools and its cache."""

import threading
from dataclasses import dataclass, replace
from uuid import uuid4

from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import Effort, Usage
from reviewbot.core.plan import Prefix
from reviewbot.core.prompting.window import Window
from reviewbot.core.roles import GENERALIST
from reviewbot.jobs.review.planning import reviewers_prefix
from reviewbot.jobs.rules.standards_folder import load_standards
from reviewbot.jobs.runner.warm import SPARSEST_CHARS_PER_TOKEN
from reviewbot.jobs.services import Services
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Fault, Reply
from reviewbot.llm.turns import ToolResult, Turn
from reviewbot.resources import prompt

_EFFORT: Effort = "low"
_SECONDS = 60
# Room for a model that thinks before it calls a tool.
_ANSWER_TOKENS = 2_000
_BRIEF = "This is no review. Call read_files for `check.txt`, and then submit_findings with no findings."
_TOOLS_ADVICE = (
    "Choose a model that can call tools. On your own server, turn them on: vLLM needs "
    "--enable-auto-tool-choice and --tool-call-parser, and llama.cpp --jinja and a template with tools."
)


@dataclass(frozen=True)
class Probed:
    """Each fault says what to mend, and is empty if there is none."""

    key_fault: str = ""
    tools_fault: str = ""
    cache_fault: str = ""
    window_fault: str = ""
    # What the cache did, if it has no fault.
    cache: str = ""
    # None if the model has no price.
    cost: float | None = None


def probe(services: Services, model: str) -> Probed:
    try:
        return _Probe(services, model).run()
    except SetupError as error:
        return Probed(key_fault=str(error))


class _Probe:
    def __init__(self, services: Services, model: str) -> None:
        self._client = services.model
        self._settings = services.settings
        self._model = model
        self._entry = services.settings.catalogue[model]
        self._advice = self._client.provider(model).cache_advice
        self._usages: list[Usage] = []
        self._cache_fault = ""
        self._per_message_effort = True

    def run(self) -> Probed:
        prefix = self._fresh_prefix()
        warmed = None if self._client.cache_key(self._model, _EFFORT) is None else self._warm(prefix)
        request = Request(self._model, prefix, _BRIEF, _EFFORT)
        first = self._send(request)
        usage = self._usage_of(first)
        second, tools_fault = self._answer_call(request, first)
        cache = self._automatic_cache(usage, second) if warmed is None else self._warmed_cache(warmed, usage)
        price = self._entry.price
        return Probed(
            tools_fault=tools_fault,
            cache_fault=self._cache_fault,
            window_fault=self._window_fault(prefix),
            cache="" if self._cache_fault else cache,
            cost=sum(map(price.cost, self._usages)) if price else None,
        )

    def _fresh_prefix(self) -> Prefix:
        """It is long enough to be cached."""
        prefix = reviewers_prefix(
            self._settings,
            load_standards(self._settings.standards_dir, self._settings.standards_url),
            guidance="",
            # Text that no earlier call can have cached.
            change=f"# The change\n\nThere is none. This is connection check {uuid4()}.",
        )
        lacking = self._entry.cache_min_tokens - prefix.chars // SPARSEST_CHARS_PER_TOKEN
        # Each number is at least one token.
        return prefix.model_copy(update={"change": prefix.change + " 123" * lacking})

    def _window_fault(self, prefix: Prefix) -> str:
        catalogue = self._settings.catalogue
        if not catalogue.knows_window(self._model):
            return (
                f"The window of {self._model} is not known. In REVIEWBOT_MODELS, give it `context_tokens`, "
                "or name the model that it is as its `base`."
            )
        window = Window.smallest(catalogue, [self._model], self._settings.max_tokens)
        try:
            window.required_room(prefix, prompt(GENERALIST))
        except SetupError as error:
            return str(error)
        return ""

    def _warm(self, prefix: Prefix) -> int:
        """How many tokens are now cached."""
        reply = self._counted(self._client.warm(self._model, _EFFORT, prefix, _SECONDS, threading.Event()))
        if reply.fault in (Fault.NO_PER_MESSAGE_EFFORT, Fault.REJECTED):
            self._cache_fault = f"{self._model} refused the warm-up: {reply.detail}. {self._advice}"
            return 0
        usage = self._usage_of(reply)
        return usage.prompt_tokens - usage.input_tokens

    def _send(self, request: Request) -> Reply:
        request = replace(request, per_message_effort=self._per_message_effort)
        # Some servers refuse a call whose prompt and answer together could pass the window.
        tokens = min(_ANSWER_TOKENS, self._entry.max_output_tokens, self._entry.context_tokens // 4)
        reply = self._counted(self._client.send(request, tokens, _SECONDS, threading.Event()))
        if reply.fault is Fault.NO_PER_MESSAGE_EFFORT and self._per_message_effort:
            self._per_message_effort = False
            self._cache_fault = (
                f"Effort by message was refused. {self._advice} "
                f"Or set `per_message_effort` to false for {self._model} in REVIEWBOT_MODELS."
            )
            return self._send(request)
        return reply

    def _answer_call(self, request: Request, first: Reply) -> tuple[Usage | None, str]:
        """What the call that carries the tool's result used, and what is wrong with the model's tools."""
        offered = {tool["name"] for tool in request.prefix.tools}
        calls = first.turn.calls
        if not calls:
            return None, f"{self._model} was asked to call a tool and did not. {_TOOLS_ADVICE}"
        if any(call.syntax_error or call.name not in offered for call in calls):
            return None, f"{self._model} wrote a tool call that cannot be read. {_TOOLS_ADVICE}"
        results = Turn(
            role="user", parts=[ToolResult(call_id=call.id, text="All is well.") for call in calls]
        )
        second = self._send(replace(request, turns=[first.turn, results]))
        if second.fault is Fault.REJECTED:
            return None, f"{self._model} refused a tool's result: {second.detail}. {_TOOLS_ADVICE}"
        return self._usage_of(second), ""

    def _warmed_cache(self, cached: int, usage: Usage) -> str:
        if not cached or usage.read_tokens < cached:
            self._record_miss("warm-up", cached, usage)
        effort = "another" if self._entry.per_message_effort else "the same"
        return f"{self._model}: a call at {effort} effort read all {cached:,} tokens that the warm-up cached."

    def _automatic_cache(self, first: Usage, second: Usage | None) -> str:
        """With no warm-up, the only fault is a write that is paid for and then not read."""
        if second is None:
            return f"{self._model}: not tried, since it takes a second call."
        written = first.prompt_tokens - first.input_tokens - first.read_tokens
        if second.read_tokens < written:
            self._record_miss("first call", written, second)
        if second.read_tokens:
            return f"{self._model}: a second call read {second.read_tokens:,} tokens, with no warm-up."
        return f"{self._model}: it reports no cache, and gets no warm-up."

    def _record_miss(self, writer: str, cached: int, usage: Usage) -> None:
        self._cache_fault = self._cache_fault or (
            f"{self._model}: the {writer} cached {cached:,} tokens and the next call read "
            f"{usage.read_tokens:,}, so each reviewer would pay for the whole change. {self._advice}"
        )

    def _counted(self, reply: Reply) -> Reply:
        self._usages.append(reply.usage or Usage())
        return reply

    def _usage_of(self, reply: Reply) -> Usage:
        if reply.fault is Fault.SETUP:
            raise SetupError(reply.detail)
        if reply.fault in (Fault.OVERFLOW, Fault.PROMPT_CUT):
            raise SetupError(
                f"{self._model} has no room for the reviewers' rules: {reply.detail}. Raise the server's window "
                "(Ollama: OLLAMA_CONTEXT_LENGTH), and set `context_tokens` to the same number."
            )
        if reply.fault or reply.usage is None:
            said = f' It said: "{reply.said}"' if reply.said else ""
            raise SetupError(
                f"{self._model} did not answer: {reply.detail}.{said} Try again, choose another, "
                f"or turn it off with `reviewbot config set models.{self._model}.enabled false`."
            )
        return reply.usage
