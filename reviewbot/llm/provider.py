"""What a provider of models must do. tests/llm/test_contract.py holds each one to it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from reviewbot.core.models.catalogue import Effort
from reviewbot.core.plan import Prefix
from reviewbot.core.quoting import sections
from reviewbot.llm.call_progress import CallProgress
from reviewbot.llm.reply import Reply
from reviewbot.llm.turns import Turn

# The effort at the top level of requests that set their own by message.
SHARED_EFFORT: Effort = "high"


class Caching(Enum):
    # Read the prefix from the cache, or else write it there.
    USE = auto()
    # Only write the prefix. The model is not to answer.
    WARM = auto()
    # Use no cache and no optional feature, so that any compatible server can answer.
    OFF = auto()


@dataclass(frozen=True)
class Request:
    # The name in the catalogue, which also has the provider's name for the model.
    model: str
    prefix: Prefix
    # The first thing said after the prefix. The turns follow it.
    brief: str
    # None leaves it to the model.
    effort: Effort | None = None
    turns: Sequence[Turn] = ()
    caching: Caching = Caching.USE
    # Whether effort may be set after the prefix, where the model can do that, so that all efforts share a cache.
    per_message_effort: bool = True

    @property
    def opening(self) -> str:
        """All that stands between the rules and the turns, as one text."""
        return sections(self.prefix.guidance, self.prefix.change, self.brief)

    def worth_caching(self, turns: int) -> bool:
        """Caching up to that many turns pays only if another call follows. Early on at low effort few do."""
        return self.caching is Caching.USE and (self.effort != "low" or turns > 2)


class Provider(Protocol):
    """It is built as `Provider(name, config, settings, custom_headers=...)`, which raises SetupError if a key is missing.

    It sends the key and headers of its `ProviderConfig`, and none that its SDK finds in the environment.
    """

    # What an operator should check if calls miss the cache, as a sentence.
    cache_advice: str

    def send(self, request: Request, max_tokens: int, progress: CallProgress) -> Reply:
        """Makes at most one billed call, with no retry, and reports to `progress` as the reply comes in.

        It may block: the caller runs it on a thread, keeps the time, and takes an exception for a garbled reply.
        """

    def cache_key(self, model: str, effort: Effort) -> Hashable | None:
        """Equal for requests that can share a warmed prefix. None if warming does not pay."""

    def turn_chars(self, turn: Turn) -> int:
        """The size of the turn in a request."""
