"""What lists and reports call changes, where these may be on several forges."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from reviewbot.core.change_ref import ChangeRef, project_label


@dataclass(frozen=True)
class Naming:
    # The forges' word for a change, or "change" if they differ.
    change: str = "merge request"
    # How each forge writes a change's number.
    numbers: Mapping[str, Callable[[int], str]] = field(default_factory=dict)
    # The forges that their signs tell apart, so that a label need not name them.
    unnamed: tuple[str, ...] = ()

    def label(self, ref: ChangeRef) -> str:
        if not ref.number or ref.forge not in self.numbers:
            return str(ref)
        project = ref.project if ref.forge in self.unnamed else project_label(ref.forge, ref.project)
        return project + self.numbers[ref.forge](ref.number)


# For where the forges' settings are not at hand.
PLAIN_NAMING = Naming()
