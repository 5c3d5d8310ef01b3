"""An arm is a set of overrides, as `config set` takes them. So promoting one is setting them."""

import hashlib
from collections.abc import Mapping, Sequence

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.config.review_config import names_a_model

Arms = dict[str, dict[str, str]]
CONTROL = "control"
# The one arm of a shadow.
CANDIDATE = "candidate"


def arm_for(experiment: str, arms: Sequence[str], ref: ChangeRef) -> str:
    """A merge request keeps its arm, on every host and through every push."""
    digest = hashlib.sha256(f"{experiment}\0{ref.project}\0{ref.number}".encode()).digest()
    return sorted(arms)[int.from_bytes(digest[:8]) % len(arms)]


def models_in(settings: Mapping[str, str]) -> set[str]:
    return {value for key, value in settings.items() if names_a_model(key)}
