"""A run: call the model, answer its reads, and stop at its submit call."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import ValidationError

from reviewbot.core import limits
from reviewbot.core.cost.job_budget import Allowance, OverBudget, Quote
from reviewbot.core.errors import Stopped
from reviewbot.core.job_states import EndReason
from reviewbot.core.masking.secrets import mask_json
from reviewbot.core.plan import Assignment, Prefix
from reviewbot.core.prompting import window
from reviewbot.llm.conversation import Conversation, Limit, Result
from reviewbot.llm.fallbacks import Fallbacks, spared_by_backup
from reviewbot.llm.model_client import ModelClient
from reviewbot.llm.provider import Request
from reviewbot.llm.rejected_calls import loses_findings, require_readable
from reviewbot.llm.reply import Ending, Fault, Reply
from reviewbot.llm.request_size import RequestSize
from reviewbot.llm.tools import SUBMISSIONS
from reviewbot.llm.turns import Part, Text, ToolCall, ToolResult, Turn
from reviewbot.llm.waits import LONGEST_WAIT_SECONDS
from reviewbot.resources import prompt
from reviewbot.settings import Settings

_MOST_INVALID_REPLIES = 3
# Shares of a run's time. At the first it is told to submit; at the second a call is broken off to tell it.
_NEARLY_OUT_OF_TIME = 0.6
_LAST_CHANCE = 0.8
_TURN_CHARS = 3 * limits.TOOL_RESULT_CHARS
# A broken call that counts for this much output is retried only once, to leave money for the fallback.
_COSTLY_BREAK_TOKENS = 8_000
# With fewer bytes left than this share of the window's tokens, nothing useful can be read.
_NEARLY_FULL = 0.05
_CUT = "\nThe rest does not fit in your context. Ask for less at a time."


class Meter(Protocol):
    """The ledger, as a run sees it."""

    def reserve(self, model: str, quote: Quote, *, first: bool) -> Allowance: ...

    def settle(self, reply: Reply, seconds: float, conversation: Conversation | None) -> None: ...


class Models(Protocol):
    """Which models may be called now."""

    def refusal(self, model: str) -> str | None: ...

    def record(self, model: str, reply: Reply) -> None: ...

    def wait_for(self, models: list[str]) -> bool: ...


class _Failed(Exception):
    """The run cannot go on. The message says why."""

    def __init__(self, detail: str, reason: EndReason = EndReason.OTHER) -> None:
        super().__init__(detail)
        self.reason = reason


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
        return RequestSize(self.client, self.settings, self.prefix, self.assignment.brief, self.conversation)

    @property
    def _fallbacks(self) -> Fallbacks:
        return Fallbacks(self.assignment, self._size)

    def finish(self) -> Result:
        try:
            while True:
                if self.conversation.awaits_answer and (result := self._answer()):
                    return result
                self._advance()
        except OverBudget:
            return Result(state="failed", detail="the job's budget ran out", end_reason=EndReason.OTHER)
        except _Failed as failure:
            return Result(state="failed", detail=str(failure), end_reason=failure.reason)

    def _answer(self) -> Result | None:
        """Ends the run if the last reply submits; else adds our answer to it."""
        conversation = self.conversation
        offered = [tool["name"] for tool in self.prefix.tools]
        submit = next(name for name in offered if name in SUBMISSIONS)
        calls = conversation.turns[-1].calls
        problem = ""
        try:
            require_readable(calls, offered)
            submitted = [
                SUBMISSIONS[submit].model_validate(call.arguments) for call in calls if call.name == submit
            ]
        except ValueError as error:
            submitted = []
            again = "Submit" if any(call.name == submit for call in calls) else "Ask for"
            problem = f"Nothing was accepted. {again} everything again. {_complaint(error)}"
        if submitted:
            submissions = [submission.model_dump() for submission in submitted]
            if limit := conversation.cut_short:
                return Result(
                    state="cut_short",
                    detail=limit.value,
                    end_reason=limit.end_reason,
                    submissions=submissions,
                )
            if conversation.rejected_findings and all(each.get("findings") == [] for each in submissions):
                return Result(
                    state="cut_short",
                    detail="the model's findings were malformed, and it did not submit them again",
                    end_reason=EndReason.OTHER,
                    submissions=submissions,
                )
            return Result(state="done", submissions=submissions)
        if problem or conversation.cut_short or not calls:
            self._reject(conversation.turns[-1])
            self._count_invalid_reply(conversation.cut_short or None)
        problem = problem or (prompt("addenda/submit_now") if conversation.cut_short else "")
        self._add_answers(calls, problem, submit)
        return None

    def _reject(self, turn: Turn) -> None:
        reading_tools = [tool["name"] for tool in self.prefix.tools if tool["name"] not in SUBMISSIONS]
        self.conversation.rejected_findings |= loses_findings(turn, reading_tools)

    def _count_invalid_reply(self, limit: Limit | None = None) -> None:
        self.conversation.invalid_replies += 1
        if self.conversation.invalid_replies < _MOST_INVALID_REPLIES:
            return
        if limit:
            raise _Failed(limit.value, limit.end_reason)
        raise _Failed("the model gave no valid submission")

    def _add_answers(self, calls: list[ToolCall], problem: str, submit: str) -> None:
        """Reads only as much as fits in one turn, and in the model's context."""
        its_window = self._size.window_of(self.conversation.model)
        room = self._size.free_bytes(its_window)
        is_full = room < its_window.tokens * _NEARLY_FULL
        answers: list[Part] = []
        size = 0
        for call in calls:
            answer = self._tool_result(call, problem)
            needed = window.size(answer.text)
            if not problem and size + needed > min(room, _TURN_CHARS):
                problem = "Not read: that is too much at once."
                if is_full or size + needed > _TURN_CHARS:
                    answer = self._tool_result(call, problem)
                else:
                    # Half, so that a narrower read can follow.
                    answer.text = window.clip(answer.text, (room - size) // 2) + _CUT
            size += needed
            answers.append(answer)
        self.conversation.turns.append(Turn(role="user", parts=answers or [Text(text=f"Call {submit} now.")]))
        if size > room and (is_full or self._size.free_bytes(its_window) < its_window.tokens * _NEARLY_FULL):
            self._tell_to_submit(Limit.CONTEXT)

    def _tool_result(self, call: ToolCall, problem: str) -> ToolResult:
        if not problem:
            try:
                return ToolResult(call_id=call.id, text=self.read(call.name, call.arguments))
            except ValueError as error:
                problem = _complaint(error)
        return ToolResult(call_id=call.id, text=problem, failed=True)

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
                backoff = self.settings.backoff_seconds * 2**faults * random.uniform(0.75, 1.25)
                self.stop.wait(min(backoff, LONGEST_WAIT_SECONDS))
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
            raise _Failed(reason)
        self._fallbacks.switch_to((later or chain)[0])

    def _make_room(self, reply: Reply) -> None:
        """After an overflow: a larger model, or else the patches without what was read since."""
        model = self.conversation.model
        tokens = self._size.window_of(model).tokens
        if larger := self._fallbacks.larger():
            self._fallbacks.switch_to(larger[0])
        elif self.conversation.turns:
            self._tell_to_submit(Limit.CONTEXT)
            # Unlike a fresh start, this keeps the count of invalid replies, so that the run ends.
            self.conversation.turns = []
            self.conversation.drop_thinking()
            self.conversation.told_in_brief = True
        else:
            what = "cut the prompt" if reply.fault is Fault.PROMPT_CUT else "ran out of context"
            said = f" ({reply.detail})" if reply.detail else ""
            raise _Failed(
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
            self._tell_to_submit(Limit.TIME)
        elif reply.fault is Fault.DEADLINE:
            raise _Failed(reply.detail, EndReason.TIME_LIMIT)
        elif reply.fault:
            raise _Failed(reply.detail)
        elif reply.ending is Ending.LENGTH and not conversation.truncated:
            conversation.truncated = True
        elif reply.ending is Ending.LENGTH:
            raise _Failed("the model's reply was cut off at its token limit")
        elif reply.ending is Ending.REFUSAL:
            raise _Failed("the model refused")
        else:
            self._count_invalid_reply()

    def _call(self) -> Reply:
        conversation = self.conversation
        settings = self.settings
        if self.stop.is_set():
            raise Stopped("the job was stopped")
        if conversation.seconds >= settings.run_seconds:
            raise _Failed("it reached its time limit", EndReason.TIME_LIMIT)
        # The client would wait too, but on the run's clock and with money reserved.
        if refusal := self.models.refusal(conversation.model) or self.client.waits.wait_out(
            conversation.model, self.stop
        ):
            if self.stop.is_set():
                raise Stopped("the job was stopped")
            return Reply(fault=Fault.BARRED, detail=refusal)
        allowance = self.meter.reserve(conversation.model, self._size.quote(), first=not conversation.turns)
        if allowance.nearly_spent:
            self._tell_to_submit(Limit.BUDGET)
        elif conversation.calls >= settings.run_calls - 1:
            self._tell_to_submit(Limit.CALLS)
        elif conversation.seconds > settings.run_seconds * _NEARLY_OUT_OF_TIME:
            self._tell_to_submit(Limit.TIME)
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
            self._keep(reply)
        else:
            self._reject(reply.turn)
        self.meter.settle(reply, seconds, conversation)
        self.models.record(conversation.model, reply)
        return reply

    def _keep(self, reply: Reply) -> None:
        """A turn is stored and sent again, so a credential in it is masked first."""
        conversation = self.conversation
        masked = Turn(role="assistant", parts=[_masked(part) for part in reply.turn.parts])
        conversation.turns.append(masked)
        conversation.thinking_tokens += reply.thinking_tokens
        if masked != reply.turn:
            # Thinking is signed for the words as they were, so it has to go.
            conversation.drop_thinking()

    def _tell_to_submit(self, limit: Limit) -> None:
        conversation = self.conversation
        if not conversation.cut_short:
            conversation.cut_short = limit
            conversation.told_in_brief = not conversation.turns
            if conversation.turns:
                conversation.turns[-1].parts.append(Text(text=prompt("addenda/submit_now")))

    def _request(self) -> Request:
        conversation = self.conversation
        brief = self.assignment.brief
        return Request(
            model=conversation.model,
            prefix=self.prefix,
            brief=f"{brief}\n\n{prompt('addenda/submit_now')}" if conversation.told_in_brief else brief,
            effort=self.assignment.effort,
            turns=tuple(conversation.turns),
            per_message_effort=conversation.per_message_effort,
        )


def _masked(part: Part) -> Part:
    if isinstance(part, ToolCall):
        return part.model_copy(update={"arguments": mask_json(part.arguments)})
    return part.model_copy(update={"text": mask_json(part.text)})


def _complaint(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors()[:5])
