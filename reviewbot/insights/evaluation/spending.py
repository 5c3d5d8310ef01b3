"""The calls, tokens and cost of reviews."""

from collections.abc import Iterable

from pydantic import BaseModel


class Spending(BaseModel):
    calls: float = 0
    # All that was sent but not read from the cache.
    input_tokens: float = 0
    cached_tokens: float = 0
    output_tokens: float = 0
    # None if a model has no price.
    cost_usd: float | None = 0


def summed(parts: Iterable[Spending], divisor: int = 1) -> Spending:
    rows = [part.model_dump() for part in parts]
    columns = {name: [row[name] for row in rows] for name in Spending.model_fields}
    return Spending.model_validate(
        {name: None if None in values else sum(values) / divisor for name, values in columns.items()}
    )
