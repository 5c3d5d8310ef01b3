"""How a call ended."""

from dataclasses import dataclass, field
from typing import Any, Literal

from reviewbot.core.models import Usage

# provider: worth a retry. unavailable: worth another model. setup: the operator must act.
# no_betas: something on the way drops beta features. rejected: this request will never work.
Fault = Literal["provider", "unavailable", "setup", "no_betas", "rejected", "deadline", "stopped"]


@dataclass(frozen=True)
class Reply:
    # None if the call may have been billed, but no count reached us.
    usage: Usage | None = None
    estimated: bool = False
    content: list[dict[str, Any]] = field(default_factory=list)
    stop_reason: str = ""
    fault: Fault | None = None
    detail: str = ""
    retry_after: float = 0

    @property
    def outcome(self) -> str:
        return self.fault or self.stop_reason
