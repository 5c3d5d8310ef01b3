"""What the summary says of the things that a change leaves out of its issues."""

from collections.abc import Sequence

from reviewbot.core.background import Unmet
from reviewbot.core.notes.markdown import Markup, code


def unmet_text(unmet: Sequence[Unmet], markup: Markup) -> str:
    """A reference is in a code span, since a live one would leave a note on the issue."""
    if not unmet:
        return ""
    items = (f"- {code(item.issue)}: {markup.inline(item.missing)}" for item in unmet)
    return "\n".join(("**Asked for, but not in this change** (no effect on the verdict)", "", *items))
