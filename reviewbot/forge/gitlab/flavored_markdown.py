"""What GitLab adds to Markdown."""

import re

from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.terms import Terms

_MAX_SUGGESTION_REACH = 100
_QUICK_ACTION = re.compile(r"^/\w", re.MULTILINE)
_REFERENCE = re.compile(
    r"""[@$`] | [#!&]\d | ~. | %[\w"] | :// | (?i:www\.) | /[\w.-]++>
    | (?<![0-9A-Za-z])[0-9a-fA-F]{7,}+(?![0-9A-Za-z])  # a commit
    | \b(?!(?:AES|CVE|CWE|ISO|RFC|SHA|UTF)-)[A-Z][A-Z0-9_]++-\d  # a key in an issue tracker
    | [\[*](?:cadence|contact|epic|feature_flag|issue|iteration|vulnerability|wiki_page|work_item):
    """,
    re.VERBOSE,
)


def _suggestion_tag(text: str, above: int, below: int) -> str | None:
    if (
        not (0 <= above <= _MAX_SUGGESTION_REACH and 0 <= below <= _MAX_SUGGESTION_REACH)
        or text.isspace()  # GitLab would take it for a deletion.
        or "```" in text  # Older servers do not nest fences.
    ):
        return None
    return f"suggestion:-{above}+{below}"


MARKUP = Markup(
    note_bytes=1_000_000,
    reference=_REFERENCE,
    command=_QUICK_ACTION,
    suggestion_tag=_suggestion_tag,
    suggests_on_range=False,
    comments_outside_hunks=True,
    note_link="#note_{}".format,
    change_label="!{}".format,
    terms=Terms(
        change="merge request",
        project="project",
        writer="Developer",
        write_role="Developer",
        maintainer="Maintainer",
        ask_again="request a review from this account",
    ),
)
