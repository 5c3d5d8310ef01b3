"""What the router reads, and what the specialists that it wakes are told."""

from collections.abc import Collection, Sequence

from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.risks import Risk
from reviewbot.core.prompting.prefix import listing, patch
from reviewbot.core.quoting import sections, shown

_MOST_PLACES = 12


def router_input(files: Sequence[FilePatch]) -> str:
    """Without the title and the description: they can only argue."""
    return sections("# The patches", *(patch(file) for file in files if not file.grouped))


def places_block(risks: Sequence[Risk], paths: Collection[str]) -> str:
    """The router read untrusted text, so none of its own words are passed on."""
    places = dict.fromkeys(_place(risk) for risk in risks if risk.path in paths)
    return listing("Look here first, then at the other hunks", list(places)[:_MOST_PLACES])


def _place(risk: Risk) -> str:
    lines = f":{risk.first_line}-{max(risk.last_line, risk.first_line)}" if risk.first_line > 0 else ""
    return shown(risk.path) + lines
