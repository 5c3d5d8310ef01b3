"""What each model can do and what it charges."""

import math
from dataclasses import dataclass, replace

CHARACTERS_PER_TOKEN = 2.5


def tokens_in(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


@dataclass
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_write_5m_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cache_read_tokens: int = 0

    @property
    def cache_write_tokens(self) -> int:
        return self.cache_write_5m_tokens + self.cache_write_1h_tokens

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens


@dataclass(frozen=True)
class Prices:
    """USD for a million tokens."""

    input: float
    output: float
    write_5m: float
    write_1h: float
    read: float


@dataclass(frozen=True)
class ModelSpec:
    prices: Prices
    default_effort: str | None = "high"  # None: no efforts, and no adaptive thinking
    min_prefix: int = 512
    thinking_off: str | None = None  # the thinking type that turns it off, if one does
    thinking_off_at_any_effort: bool = False
    forced_tool: bool = False
    per_message_effort: bool = True
    binds_thinking: bool = True
    caps_schemas: bool = True
    context: int = 1_000_000
    max_output: int = 128_000
    surcharge_above: int | None = None  # a longer prompt makes the whole request cost five times as much
    tool_overhead: int = 354
    tokens_per_second: int = 95

    def cost(self, usage: Usage) -> float:
        micro_usd = (
            usage.input_tokens * self.prices.input
            + usage.output_tokens * self.prices.output
            + usage.cache_write_5m_tokens * self.prices.write_5m
            + usage.cache_write_1h_tokens * self.prices.write_1h
            + usage.cache_read_tokens * self.prices.read
        )
        is_long = self.surcharge_above is not None and usage.prompt_tokens > self.surcharge_above
        return micro_usd * (5 if is_long else 1) / 1_000_000


_SONNET = ModelSpec(Prices(2, 10, 2.5, 4, 0.10))
_OPUS = ModelSpec(Prices(4, 20, 5, 8, 0.20), "medium", tool_overhead=286, tokens_per_second=72)
_SONNET_5 = ModelSpec(
    Prices(2, 10, 2.5, 4, 0.20),
    min_prefix=1024,
    thinking_off="disabled",
    thinking_off_at_any_effort=True,
    forced_tool=True,
    per_message_effort=False,
    binds_thinking=False,
)

MODELS = {
    "claude-sonnet-5-6": replace(_SONNET, default_effort="medium", caps_schemas=False),
    "claude-opus-5-6": replace(_OPUS, caps_schemas=False),
    "claude-sonnet-5-5": replace(_SONNET, thinking_off="between_tools"),
    "claude-opus-5-5": _OPUS,
    "claude-haiku-5-5": ModelSpec(
        Prices(0.10, 0.50, 0.125, 0.20, 0.01),
        default_effort="medium",
        thinking_off="disabled",
        forced_tool=True,
        surcharge_above=100_000,
    ),
    "claude-fable-5-2": replace(_OPUS, prices=Prices(8, 40, 10, 16, 0.20), default_effort="high"),
    "claude-sonnet-5": _SONNET_5,
    "claude-opus-5": replace(
        _OPUS,
        prices=Prices(5, 25, 6.25, 10, 0.50),
        default_effort="high",
        thinking_off="disabled",
        forced_tool=True,
        binds_thinking=False,
    ),
    "claude-haiku-4-5": replace(
        _SONNET_5,
        prices=Prices(1, 5, 1.25, 2, 0.10),
        default_effort=None,
        min_prefix=4096,
        context=200_000,
        max_output=64_000,
    ),
}
