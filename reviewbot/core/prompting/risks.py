"""What the router reads, and what the specialists that it wakes are told."""

from collections.abc import Collection, Sequence

from reviewbot.core import limits
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.risks import Risk
from reviewbot.core.prompting.prefix import patch
from reviewbot.core.quoting import quoted, sections, shown

_MOST_SUSPICIONS = 12
_EXPLANATION_CHARS = 400


def router_input(files: Sequence[FilePatch]) -> str:
    """Without the title and the description: they can only argue."""
    return sections("# The patches", *(patch(file) for file in files if not file.grouped))


def suspicions_block(risks: Sequence[Risk], paths: Collection[str]) -> str:
    """The router read untrusted text, so its words are quoted as the author's are."""
    suspicions = [
        f"### {_place(risk)}\n{quoted(limits.clip(risk.explanation, _EXPLANATION_CHARS))}"
        for risk in risks
        if risk.path in paths
    ]
    return sections(*suspicions[:_MOST_SUSPICIONS])


def _place(risk: Risk) -> str:
    lines = f":{risk.first_line}-{max(risk.last_line, risk.first_line)}" if risk.first_line > 0 else ""
    return shown(risk.path) + lines
