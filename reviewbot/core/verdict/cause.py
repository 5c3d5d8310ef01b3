"""Why a review has no verdict, or needs a person."""

from reviewbot.core import limits
from reviewbot.core.masking.secrets import mask
from reviewbot.core.review_state import ReviewState
from reviewbot.core.reviewers import title

_FILES_NAMED = 3
_FILE_CHARS = 200


def cause_of(state: ReviewState) -> str:
    """Empty if neither is so. It outlasts pruning, so it quotes no code, model or error."""
    if state.break_glass:
        return ""
    causes = []
    if state.needs_person:
        causes.append(_unread(state))
    if state.unfinished:
        names = [f"The {title(name)} did not finish." for name in state.outstanding_reviewers]
        causes += names or ["The review did not finish."]
    elif state.review_skipped:
        causes.append("Some changed files have not been reviewed yet.")
    if state.overflow.findings:
        causes.append("The summary had no room for some serious findings. Ask for a full review.")
    return mask(" ".join(causes))


def _unread(state: ReviewState) -> str:
    # Code that met a limit comes first, since that is what withholds the verdict.
    first = sorted(state.unread, key=lambda item: item.kind != "unread")[:_FILES_NAMED]
    named = ", ".join(
        f"{limits.clip(item.path, _FILE_CHARS)} ({limits.clip(item.reason, _FILE_CHARS)})" for item in first
    )
    others = len(state.unread) + state.unlisted - state.unlisted_waived - len(first)
    return f"A person must review {named}{f' and {others:,} more' if others else ''}."
