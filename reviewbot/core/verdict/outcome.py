"""The verdict, computed from the findings and from what was read."""

from reviewbot.core.review_state import ReviewState
from reviewbot.core.verdict.verdicts import APPROVING_VERDICTS, Verdict


def verdict_of(state: ReviewState) -> Verdict:
    if state.break_glass:
        return Verdict.APPROVED
    severities = [finding.severity for finding in state.open]
    if "critical" in severities:
        return Verdict.SIGNIFICANT_CONCERNS
    unread_code = state.needs_person and any(item.kind == "unread" for item in state.unread)
    if unread_code or state.unfinished or state.review_skipped or state.overflow.findings:
        return Verdict.NO_VERDICT
    if severities.count("warning") >= 2 or any(finding.breaks_must for finding in state.open):
        return Verdict.MINOR_ISSUES
    if severities or state.needs_person or state.left_out:
        return Verdict.APPROVED_WITH_COMMENTS
    return Verdict.APPROVED


def earns_approval(state: ReviewState) -> bool:
    """Whether the verdict may become an approval on the forge."""
    if state.break_glass:
        return True
    has_files = bool(state.reviewable_files or state.unread or state.waived)
    return verdict_of(state) in APPROVING_VERDICTS and has_files and not state.needs_person
