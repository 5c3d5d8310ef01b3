"""Makes up from the database for a summary that was deleted, edited, or signed with another key."""

from dataclasses import replace

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.findings.finding import change_in
from reviewbot.core.notes.bot_notes import BotNotes
from reviewbot.core.notes.unverified import reopened
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.base import ChangeRequest
from reviewbot.jobs.posting.lookups import read_notes
from reviewbot.jobs.services import Services
from reviewbot.store import posted_reviews


def remembered_notes(services: Services, ref: ChangeRef, change: ChangeRequest) -> BotNotes:
    """The notes, with the state of the last review that was posted from here if the summary is behind it."""
    stored = posted_reviews.latest(services.db, ref)
    bot_notes = read_notes(change)
    shown = bot_notes.state or ReviewState()
    if stored is None or (shown.version and shown.reviews >= stored.reviews):
        return bot_notes
    findings = {finding.key: finding for finding in shown.findings}
    for finding in stored.findings:
        has_thread = finding.key in bot_notes.threads
        known = findings.get(finding.key)
        if stored.version is None and (has_thread or (known and not change_in(known, finding))):
            continue  # The notes have its text, which the database has pruned.
        has_lost_thread = finding.standing and not (has_thread or finding.said)
        findings[finding.key] = reopened(finding) if has_lost_thread else finding
    state = stored.model_copy(
        update={
            "findings": list(findings.values()),
            "hidden": list(dict.fromkeys([*stored.hidden, *shown.hidden])),
            # These change between reviews.
            "break_glass": shown.break_glass,
            "missing_review": shown.missing_review,
            "cast": shown.cast or stored.cast,
        }
    )
    return replace(bot_notes, state=state)
