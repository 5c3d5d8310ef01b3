"""What GitHub adds to Markdown."""

import re

from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.terms import Terms
from reviewbot.forge.github.note_ids import anchor

# GitHub obeys no comment, but other bots do: `/approve`, `!deploy`, `@dependabot merge`.
_BOT_COMMAND = re.compile(r"^(?:[/!]\w|@[\w\[\]-]++[:,]?[ \t]++\S)", re.MULTILINE)
_REFERENCE = re.compile(
    r"""[@$`] | \#\d | :// | (?i:www\.|gh-\d|/(?:issues|pull|discussions)/\d)
    | (?<![0-9A-Za-z])[0-9a-fA-F]{7,}+(?![0-9A-Za-z])  # a commit
    | \b(?!(?:AES|CVE|CWE|ISO|RFC|SHA|UTF)-)[A-Z][A-Z0-9_]++-\d  # a repository's own autolink
    | :[\w+-]++:  # an emoji, of which some are images
    """,
    re.VERBOSE,
)


def _suggestion_tag(text: str, above: int, below: int) -> str | None:
    # Blank lines alone could be taken for a deletion.
    return None if text.isspace() or min(above, below) < 0 else "suggestion"


MARKUP = Markup(
    # GitHub counts characters, and no text has more of them than bytes.
    note_bytes=65_536,
    reference=_REFERENCE,
    command=_BOT_COMMAND,
    suggestion_tag=_suggestion_tag,
    suggests_on_range=True,
    comments_outside_hunks=False,
    note_link=anchor,
    change_label="#{}".format,
    terms=Terms(
        change="pull request",
        project="repository",
        writer="writer",
        write_role="Write",
        maintainer="maintainer",
        # An App cannot be requested as a reviewer.
        ask_again="write the `review` command in a comment",
    ),
)
