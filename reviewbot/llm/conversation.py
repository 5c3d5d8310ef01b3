"""A run's progress. It is stored with every call, so that a restart goes on from there."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from reviewbot.core.job_states import EndReason
from reviewbot.core.masking.secrets import mask_json
from reviewbot.core.quoting import sections
from reviewbot.llm.anthropic.blocks import turn_of
from reviewbot.llm.held_findings import Held
from reviewbot.llm.reply import PromptCount, Reply
from reviewbot.llm.turns import Part, Text, Thinking, ToolCall, Turn
from reviewbot.resources import prompt

_MOST_INVALID_REPLIES = 3


class Limit(StrEnum):
    """Why a run is told to submit. The values are stored, and users see them."""

    TIME = "it was near its time limit"
    CALLS = "it reached its limit of calls"
    BUDGET = "the job's budget was nearly spent"
    CONTEXT = "the model's context was nearly full"

    @property
    def end_reason(self) -> EndReason:
        return EndReason.TIME_LIMIT if self is Limit.TIME else EndReason.OTHER


class RunFailed(Exception):
    """The run cannot go on. The message says why."""

    def __init__(self, detail: str, reason: EndReason = EndReason.OTHER) -> None:
        super().__init__(detail)
        self.reason = reason


class Conversation(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True)

    model: str
    per_message_effort: bool = Field(
        default=True,
        validation_alias=AliasChoices("per_message_effort", "betas"),
        serialization_alias="betas",
    )
    turns: list[Turn] = []
    seconds: float = 0
    thinking_tokens: int = 0
    # Replies that were neither a read nor a valid submission.
    invalid_replies: int = Field(
        default=0, validation_alias=AliasChoices("invalid_replies", "strikes"), serialization_alias="strikes"
    )
    refused: bool = False
    truncated: bool = False
    # The findings of replies that were not accepted. They outlast a fresh start.
    held: list[Held] = []
    # The text of those replies, which may describe a defect.
    prose: list[str] = []
    # Earlier `prose` that no finding followed. The run started again, with this in its brief.
    handed_over: str = ""
    # What a server that may cut prompts counted for the last reply.
    last_count: PromptCount | None = None
    cut_short: Limit | Literal[""] = ""
    # Whether it was told to submit before the first reply, and so in the brief.
    told_in_brief: bool = False

    @field_validator("turns", mode="before")
    @classmethod
    def _convert_old_turns(cls, turns: list[Any]) -> list[Any]:
        """Release 0.1 stored Anthropic's messages. The next call stores them in our form."""
        return [turn_of(turn) if isinstance(turn, dict) and "content" in turn else turn for turn in turns]

    @property
    def calls(self) -> int:
        return (len(self.turns) + 1) // 2

    @property
    def awaits_answer(self) -> bool:
        """Whether the last turn is the model's."""
        return bool(self.turns) and self.turns[-1].role == "assistant"

    def keep(self, reply: Reply) -> None:
        """A turn is stored and sent again, so a credential in it is masked first."""
        masked = Turn(role="assistant", parts=[_masked(part) for part in reply.turn.parts])
        self.turns.append(masked)
        self.thinking_tokens += reply.thinking_tokens
        self.last_count = reply.count
        if masked != reply.turn:
            # Thinking is signed for the words as they were, so it has to go.
            self.drop_thinking()

    def tell_to_submit(self, limit: Limit) -> None:
        if not self.cut_short:
            self.cut_short = limit
            self.told_in_brief = not self.turns
            if self.turns:
                self.turns[-1].parts.append(Text(text=prompt("addenda/submit_now")))

    def count_invalid_reply(self, limit: Limit | None = None) -> None:
        self.invalid_replies += 1
        if self.invalid_replies < _MOST_INVALID_REPLIES:
            return
        if limit:
            raise RunFailed(limit.value, limit.end_reason)
        raise RunFailed("the model gave no valid submission")

    def switch_to(self, model: str, *, afresh: bool = False) -> None:
        """Keeps what was read, unless `afresh`: one provider cannot be trusted to take another's turns."""
        self.model = model
        if afresh:
            self.turns = []
            self.invalid_replies = 0
            self.truncated = False
            self.told_in_brief = bool(self.cut_short)
        self.drop_thinking()

    def hand_over(self, text: str) -> None:
        self.handed_over = text
        self.prose = []
        self.switch_to(self.model, afresh=True)

    def brief_from(self, assigned: str) -> str:
        return sections(
            assigned, self.handed_over, prompt("addenda/submit_now") if self.told_in_brief else ""
        )

    def drop_thinking(self) -> None:
        """Thinking is signed for one model and for all that came before it."""
        self.thinking_tokens = 0
        for turn in self.turns:
            turn.parts = [part for part in turn.parts if not isinstance(part, Thinking)]


def _masked(part: Part) -> Part:
    if isinstance(part, ToolCall):
        return part.model_copy(update={"arguments": mask_json(part.arguments)})
    return part.model_copy(update={"text": mask_json(part.text)})


class Result(BaseModel):
    state: Literal["done", "cut_short", "failed"]
    detail: str = ""
    # None for a run that is done.
    end_reason: EndReason | None = None
    submissions: list[dict[str, Any]] = []

    def incomplete(self, detail: str, reason: EndReason = EndReason.OTHER) -> "Result":
        return Result(state="cut_short", detail=detail, end_reason=reason, submissions=self.submissions)
