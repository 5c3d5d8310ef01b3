"""What a run needs of the ledger."""

from typing import Protocol

from reviewbot.core.cost.job_budget import Allowance, Quote
from reviewbot.llm.conversation import Conversation
from reviewbot.llm.reply import Reply


class Meter(Protocol):
    def reserve(self, model: str, quote: Quote, *, first: bool) -> Allowance: ...

    def settle(self, reply: Reply, seconds: float, conversation: Conversation | None) -> None: ...
