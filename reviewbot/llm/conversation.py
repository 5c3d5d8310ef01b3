"""A run's progress. It is stored with every call, so that a restart goes on from there."""

from typing import Any, Literal

from pydantic import BaseModel


class Conversation(BaseModel):
    model: str
    betas: bool = True
    turns: list[dict[str, Any]] = []
    seconds: float = 0
    thinking_tokens: int = 0
    # Replies that were neither a read nor a valid submission.
    strikes: int = 0
    refused: bool = False
    truncated: bool = False
    # The limit for which the run was told to submit.
    cut_short: str = ""
    # Whether that happened before the first reply, and so belongs to the brief.
    told_in_brief: bool = False

    @property
    def calls(self) -> int:
        return (len(self.turns) + 1) // 2

    def hand_over(self, model: str) -> None:
        """Keeps what was read. Thinking blocks are signed for one layout, so they cannot be taken along."""
        self.model, self.thinking_tokens = model, 0
        for turn in self.turns:
            turn["content"] = [block for block in turn["content"] if not block["type"].endswith("thinking")]


class Result(BaseModel):
    state: Literal["done", "cut_short", "failed"]
    detail: str = ""
    submissions: list[dict[str, Any]] = []
