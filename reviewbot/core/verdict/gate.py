"""The gate: a check on the head commit that a project can require before a merge."""

from enum import IntEnum
from typing import NamedTuple

# Projects require the check by this name, so it never changes.
GATE_NAME = "reviewbot"


class GateState(IntEnum):
    """The least of several decides for all."""

    FAIL = 0
    PENDING = 1
    PASS = 2


class Gate(NamedTuple):
    state: GateState
    # Why, and what to do. Our own words only, short enough for a commit status.
    text: str
