"""Says in the summary who has already raised a finding that has no thread of ours."""

from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes import markdown
from reviewbot.core.notes.markdown import Markup


def said_text(finding: Finding, markup: Markup) -> str:
    if not (said := finding.said):
        return ""
    if said.note is None:
        return f" · also reported by {markdown.code(f'{said.by} {said.rule}'.strip())}"
    return f" · raised by {markdown.code(said.by)} in [this thread]({markup.note_link(said.note)})"
