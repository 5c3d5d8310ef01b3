"""A run: call the model, answer its reads, and stop at its submit call."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from reviewbot.core.cost.job_budget import OverBudget
from reviewbot.core.errors import Stopped
from reviewbot.core.job_states import EndReason
from reviewbot.core.plan import Assignment, Prefix
from reviewbot.llm.answers import Answers
from reviewbot.llm.conversation import Conversation, Limit, Result, RunFailed
from reviewbot.llm.fallbacks import Fallbacks, spared_by_backup
from reviewbot.llm.meter import Meter
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Request
from reviewbot.llm.reply import Ending, Fault, Reply
from reviewbot.llm.request_size import RequestSize
from reviewbot.llm.waits import backoff_seconds
from reviewbot.llm.window_proof import WindowProof
from reviewbot.settings import Settings

# Shares of a run's time. At the first it is told to submit; at the second a call is broken off to tell it.
_NEARLY_OUT_OF_TIME = 0.6
_LAST_CHANCE = 0.8
# A broken call that counts for this much output is retried only once, to leave money for the fallback.
_COSTLY_BREAK_TOKENS = 8_000


class Models(Protocol):
    """Which models may be called now."""

    def refusal(self, model: str) -> str | None: ...

    def record(self, model: str, reply: Reply) -> None: ...

    def wait_for(self, models: list[str]) -> bool: ...


@dataclass
class AgentLoop:
    client: ModelClient
    settings: Settings
    meter: Meter
    models: Models
    stop: threading.Event
    prefix: Prefix
    assignment: Assignment
    conversation: Conversation
    # Answers a reading tool, by name and input. It raises ValueError for bad input.
    read: Callable[[str, Any], str]

    @property
    def _size(self) -> RequestSize:
        brief = self.conversation.brief_from(self.assignment.brief)
        return RequestSize(self.client, self.settings, self.prefix, brief, self.conversation)

    @property
    def _fallbacks(self) -> Fallbacks:
        return Fallbacks(self.assignment, self._size)

    @property
    def _answers(self) -> Answers:
        return Answers(self.conversation, self._size, self.read)

    def finish(self) -> Result:
        try:
            while True:
                if self.conversation.awaits_answer and (result := self._answers.answer()):
                    return self._proven(result)
                self._advance()
        except OverBudget:
            return Result(state="failed", detail="the job's budget ran out", end_reason=EndReason.OTHER)
        except RunFailed as failure:
            return Result(state="failed", detail=str(failure), end_reason=failure.reason)

    def _proven(self, result: Result) -> Result:
        """A run that may not have read its whole prompt keeps its findings, but may close or drop none."""
        count = self.conversation.last_count
        if not count:
            return result
        proof = WindowProof(self.client, self.settings, self.meter, self.stop)
        if not (doubt := proof.doubt(self.conversation.model, count)):
            return result
        reviews: list[dict[str, Any]] = [
            each | {"fixed": []} for each in result.submissions if "findings" in each
        ]
        if not reviews:
            raise RunFailed(doubt)
        return result.model_copy(update={"submissions": reviews}).incomplete(doubt)

    def _advance(self) -> None:
        """Adds one complete reply to the conversation, through whatever retries that takes."""
        conversation = self.conversation
        faults = 0
        while True:
            reply = self._call()
            if conversation.awaits_answer:
                return
            retries = self.settings.retries
            if reply.guessed_output_tokens >= _COSTLY_BREAK_TOKENS:
                retries = min(retries, 1)
            if reply.fault is Fault.PROVIDER and faults < retries:
                self.stop.wait(backoff_seconds(self.settings.backoff_seconds, faults))
                faults += 1
            elif reply.fault in (Fault.PROVIDER, Fault.STALLED, Fault.BARRED, Fault.UNAVAILABLE):
                self._fall_back(reply.detail, outage=True)
                faults = 0
            elif reply.fault in (Fault.OVERFLOW, Fault.PROMPT_CUT) or reply.ending is Ending.CONTEXT_FULL:
                self._make_room(reply)
            elif reply.ending is Ending.REFUSAL and not conversation.refused:
                conversation.refused = True
                self._fall_back("the model refused", outage=False)
            else:
                self._recover(reply)

    def _fall_back(self, reason: str, *, outage: bool) -> None:
        chain = self._fallbacks.all()
        later = self._fallbacks.later()
        if not later and not (outage and chain and self.models.wait_for(chain)):
            raise RunFailed(reason)
        self._fallbacks.switch_to((later or chain)[0])

    def _make_room(self, reply: Reply) -> None:
        """After an overflow: a larger model, or else the patches without what was read since."""
        model = self.conversation.model
        tokens = self._size.window_of(model).tokens
        if larger := self._fallbacks.larger():
            self._fallbacks.switch_to(larger[0])
        elif self.conversation.turns:
            self.conversation.tell_to_submit(Limit.CONTEXT)
            # Unlike a fresh start, this keeps the count of invalid replies, so that the run ends.
            self.conversation.turns = []
            self.conversation.drop_thinking()
            self.conversation.told_in_brief = True
        else:
            what = "cut the prompt" if reply.fault is Fault.PROMPT_CUT else "ran out of context"
            said = f" ({reply.detail})" if reply.detail else ""
            raise RunFailed(
                f"{model} {what}{said}. Its window is taken to be {tokens:,} tokens: raise the server's, "
                "or lower `context_tokens` in REVIEWBOT_PROVIDERS or REVIEWBOT_MODELS"
            )

    def _recover(self, reply: Reply) -> None:
        """Makes the next call worth sending, or ends the run."""
        conversation = self.conversation
        if reply.fault is Fault.STOPPED:
            raise Stopped(reply.detail)
        if reply.fault is Fault.NO_PER_MESSAGE_EFFORT and conversation.per_message_effort:
            conversation.per_message_effort = False
            conversation.drop_thinking()
        elif reply.fault is Fault.DEADLINE and not conversation.cut_short:
            conversation.tell_to_submit(Limit.TIME)
        elif reply.fault is Fault.DEADLINE:
            raise RunFailed(reply.detail, EndReason.TIME_LIMIT)
        elif reply.fault:
            raise RunFailed(reply.detail)
        elif reply.ending is Ending.LENGTH and not conversation.truncated:
            conversation.truncated = True
            self._answers.recall_text(reply.turn)
        elif reply.ending is Ending.LENGTH:
            raise RunFailed("the model's reply was cut off at its token limit")
        elif reply.ending is Ending.REFUSAL:
            raise RunFailed("the model refused")
        else:
            conversation.count_invalid_reply()

    def _call(self) -> Reply:
        conversation = self.conversation
        settings = self.settings
        if self.stop.is_set():
            raise Stopped("the job was stopped")
        if conversation.seconds >= settings.run_seconds:
            raise RunFailed("it reached its time limit", EndReason.TIME_LIMIT)
        # The client would wait too, but on the run's clock and with money reserved.
        if refusal := self.models.refusal(conversation.model) or self.client.waits.wait_out(
            conversation.model, self.stop
        ):
            if self.stop.is_set():
                raise Stopped("the job was stopped")
            return Reply(fault=Fault.BARRED, detail=refusal)
        allowance = self.meter.reserve(conversation.model, self._size.quote(), first=not conversation.turns)
        if allowance.nearly_spent:
            conversation.tell_to_submit(Limit.BUDGET)
        elif conversation.calls >= settings.run_calls - 1:
            conversation.tell_to_submit(Limit.CALLS)
        elif conversation.seconds > settings.run_seconds * _NEARLY_OUT_OF_TIME:
            conversation.tell_to_submit(Limit.TIME)
        time_left = (
            settings.run_seconds * (1 if conversation.cut_short else _LAST_CHANCE) - conversation.seconds
        )
        started = time.monotonic()
        reply = self.client.send(self._request(), allowance.max_tokens, time_left, self.stop)
        seconds = time.monotonic() - started
        reply = spared_by_backup(reply, conversation.model, self.assignment, settings.catalogue)
        # Time lost to the provider's faults is not the run's own.
        if reply.fault in (None, Fault.DEADLINE):
            conversation.seconds += min(seconds, time_left)
        if reply.ending in (Ending.TOOL_CALLS, Ending.TEXT) and reply.turn.has_output:
            conversation.keep(reply)
        else:
            self._answers.reject(reply.turn)
        self.meter.settle(reply, seconds, conversation)
        self.models.record(conversation.model, reply)
        return reply

    def _request(self) -> Request:
        conversation = self.conversation
        return Request(
            model=conversation.model,
            prefix=self.prefix,
            brief=conversation.brief_from(self.assignment.brief),
            effort=self.assignment.effort,
            turns=tuple(conversation.turns),
            per_message_effort=conversation.per_message_effort,
        )
