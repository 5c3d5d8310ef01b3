"""What GitLab does with a description that is saved."""

import re

from reviewbot.core.errors import SetupError

# Any name, and even in a fence: versions differ in their commands, and in how they find code.
_QUICK_ACTION = re.compile(r"(?im)^/[a-z_0-9]++(?!\S)")


def require_no_quick_action(description: str) -> None:
    """GitLab takes such a line out, and may run it as whoever saves the text, though another person wrote it."""
    if _QUICK_ACTION.search(description.replace("\r", "")):
        raise SetupError("One of its lines looks like a quick action, which GitLab could run in my name.")
