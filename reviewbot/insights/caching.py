"""Whether jobs find the shared rules in the cache, and after what they stopped doing so."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

_LEAST_CALLS = 4
_LEAST_FALL = 0.2
_LEAST_SCORE = 2.5
_LISTED = 12


class PrefixHits(BaseModel):
    prefix_hash: str
    first_seen: datetime
    first_calls: int
    hit_rate: float


class Fall(BaseModel):
    at: datetime
    before: float
    after: float
    cause: str


class Caching(BaseModel):
    # The latest hashes, of `hashes` in all.
    prefixes: list[PrefixHits]
    hashes: int
    fall: Fall | None


def caching(spend: Sequence[Any], marks: Sequence[tuple[float, str]]) -> Caching:
    by_hash: dict[str, list[Any]] = defaultdict(list)
    spells: dict[tuple[int, str], list[Any]] = defaultdict(list)
    for row in sorted((row for row in spend if row.openings), key=lambda row: row.began):
        by_hash[row.prefix_hash].append(row)
        spells[row.day, row.prefix_hash].append(row)
    prefixes = [
        PrefixHits(
            prefix_hash=name,
            first_seen=datetime.fromtimestamp(rows[0].began, UTC),
            first_calls=(calls := sum(row.openings for row in rows)),
            hit_rate=sum(row.opening_hits for row in rows) / calls,
        )
        for name, rows in list(by_hash.items())[-_LISTED:]
    ]
    return Caching(prefixes=prefixes, hashes=len(by_hash), fall=_fall(list(spells.values()), marks))


def _fall(spells: list[list[Any]], marks: Sequence[tuple[float, str]]) -> Fall | None:
    """The split of the history at which the rate falls most surely, if that is more than chance."""
    counts = [(sum(row.openings for row in rows), sum(row.opening_hits for row in rows)) for rows in spells]
    calls, hits = sum(count for count, _ in counts), sum(count for _, count in counts)
    best, calls_before, hits_before = None, 0, 0
    for index, (more_calls, more_hits) in enumerate(counts[:-1], 1):
        calls_before, hits_before = calls_before + more_calls, hits_before + more_hits
        if min(calls_before, calls - calls_before) < _LEAST_CALLS:
            continue
        before, after = hits_before / calls_before, (hits - hits_before) / (calls - calls_before)
        if before - after >= _LEAST_FALL:
            noise = math.sqrt(
                hits / calls * (1 - hits / calls) * (1 / calls_before + 1 / (calls - calls_before))
            )
            best = max(best or (0.0, 0, 0.0, 0.0), ((before - after) / noise, index, before, after))
    if best is None or best[0] < _LEAST_SCORE:
        return None
    _, index, before, after = best
    last, first = spells[index - 1][0], spells[index][0]
    causes = [
        text
        for at, text in marks
        if last.began
        < at
        < (first.began if last.prefix_hash != first.prefix_hash else first.began + 86_400) + 1e-3
    ]
    if last.prefix_hash != first.prefix_hash:
        since = len({rows[0].prefix_hash for rows in spells[index:]})
        varies = f", and has had {since} forms since: look for a date or a path in it" if since > 2 else ""
        causes.append(f"the shared prompt changed from {last.prefix_hash} to {first.prefix_hash}{varies}")
    cause = "; ".join(causes) or "no known change, so perhaps thinner traffic or the provider"
    return Fall(at=datetime.fromtimestamp(first.began, UTC), before=before, after=after, cause=cause)
