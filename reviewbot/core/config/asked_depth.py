"""A depth that someone asks for, for one review. It outranks the repository's files, but not the operator."""

from reviewbot.core.config.locks import OperatorConfig
from reviewbot.core.config.overrides import Overrides
from reviewbot.core.review_state import Depth


def depth_refusal(asked: Depth | None, defaults: OperatorConfig, overrides: Overrides) -> str | None:
    """What to tell whoever asked, if the operator has fixed another depth."""
    fixed = overrides.depth or (defaults.depth if defaults.locks("depth") else None)
    if asked is None or fixed in (None, asked):
        return None
    how = "set `depth` for the whole fleet" if overrides.depth else "locked `depth`"
    return f"The operator has {how}, so this review is {fixed}, not {asked} as was asked."
