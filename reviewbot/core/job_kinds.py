"""The kinds of job, and the sets of them that the queue, budgets and reports treat alike."""

from enum import StrEnum


class Kind(StrEnum):
    REVIEW = "review"
    REPLY = "reply"
    DESCRIBE = "describe"
    SHADOW = "shadow"
    # The record of a break glass that no review saw. It never runs.
    BREAK_GLASS = "override"
    # The records of what these commands paid for. They never run.
    EVAL = "eval"
    AUDIT = "audit"
    BACKTEST = "backtest"


# They are shown by their tier, counted in reports and metrics, and write the summary note.
REVIEWS = (Kind.REVIEW,)
# They make up a change's history: the latest says where the change stands.
DECIDING = (Kind.REVIEW, Kind.BREAK_GLASS)
# They end with a verdict, which is "no_verdict" if they fail.
WITH_VERDICT = (Kind.REVIEW, Kind.SHADOW, Kind.BREAK_GLASS)
# They give way to other jobs, get a part of each budget, and do not count against their change.
BACKGROUND = (Kind.SHADOW,)
# They count against no budget, so that measuring cannot hold up reviews.
MEASURING = (Kind.EVAL, Kind.AUDIT, Kind.BACKTEST)
