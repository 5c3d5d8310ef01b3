"""The summary's Markdown."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from urllib.parse import quote

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.notes import markdown, wording
from reviewbot.core.notes.finding_notes import explanation_text, fix_text, standard_link
from reviewbot.core.notes.folds import folded
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.places import FileLinks, place_text
from reviewbot.core.notes.said_notes import said_text
from reviewbot.core.notes.summary_size import SKIPPED_IN_MARKER
from reviewbot.core.notes.unmet_notes import unmet_text
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import ReviewState, Skipped
from reviewbot.core.roles import NOT_REVIEWERS
from reviewbot.core.verdict.outcome import verdict_of
from reviewbot.core.verdict.verdicts import Verdict

_VERDICT_ICONS: dict[Verdict, str] = {
    Verdict.APPROVED: "✅",
    Verdict.APPROVED_WITH_COMMENTS: "💬",
    Verdict.MINOR_ISSUES: "🟠",
    Verdict.SIGNIFICANT_CONCERNS: "🔴",
    Verdict.NO_VERDICT: "❔",
}
_PATHS_SHOWN = 20
_UNFOLDED_CHARS = 300


def summary_text(
    state: ReviewState,
    links: Mapping[str, int],
    markup: Markup,
    listing: str | None = None,
    *,
    files: FileLinks | None = None,
) -> str:
    """`links` gives the note that opens each finding's thread. `listing` stands in for the list of findings."""
    if listing is None:
        listing = findings_text(state.findings, state, links, markup, files)
    review = _review(state, listing, markup)
    if state.missing_review is None:
        return review
    heading = (
        "❔ No verdict: the review did not finish"
        if state.missing_review.failed
        else "⏳ The review is waiting"
    )
    last = state.break_glass or state.version
    earlier = last and folded(f"The last review, of <code>{last.head[:8]}</code>", review)
    advice = f"To try again, {markup.terms.ask_again}." if state.missing_review.failed else ""
    return sections(f"## {heading}", markup.inline(state.missing_review.reason), advice, earlier or "")


def findings_text(
    findings: Sequence[Finding],
    state: ReviewState,
    links: Mapping[str, int],
    markup: Markup,
    files: FileLinks | None,
) -> str:
    """Lists these of the state's findings."""
    still_open = in_order(finding for finding in findings if finding.status == "open")
    by_severity = {
        severity: [_item(finding, state, links, markup, files) for finding in group]
        for severity, group in groupby(still_open, lambda finding: finding.severity)
    }
    suggestions = by_severity.get("suggestion", [])
    fixed = [_closed(finding, links, markup) for finding in findings if finding.event == "fixed"]
    dismissed = [_closed(finding, links, markup) for finding in findings if finding.status == "dismissed"]
    return sections(
        _section("Critical", by_severity.get("critical", [])),
        _section("Warnings", by_severity.get("warning", [])),
        _waiting(state) if any(finding.waiting for finding in still_open) else "",
        folded(wording.count(len(suggestions), "suggestion"), "\n".join(suggestions)),
        _section("Fixed", fixed),
        _section("Dismissed", dismissed),
    )


def _review(state: ReviewState, listing: str, markup: Markup) -> str:
    verdict = verdict_of(state)
    return sections(
        _heading(state, verdict),
        markup.prose(state.overview),
        _outcome(state, verdict, markup),
        _news(state),
        unmet_text(state.unmet, markup),
        *(f"⚠️ {markup.inline(notice)}" for notice in state.notices),
        listing,
        _not_reviewed(state, markup),
        _receipt(state, markup),
    )


def _heading(state: ReviewState, verdict: Verdict) -> str:
    icon = (
        "🚨" if state.break_glass else "👤" if wording.only_needs_person(state) else _VERDICT_ICONS[verdict]
    )
    # Behind a missing review is the review of an older head, whose approval has gone.
    approval_cast = state.cast == "approval" and not state.missing_review
    return f"## {icon} {wording.headline(state, approval_cast=approval_cast)}"


def _outcome(state: ReviewState, verdict: Verdict, markup: Markup) -> str:
    if break_glass := state.break_glass:
        who = (
            f"{markdown.code(break_glass.by)} overrode the verdict for {markdown.code(break_glass.head[:8])}"
        )
        return f"**{who}**" + (
            f": {markup.inline(break_glass.reason)}" if break_glass.reason else ", and gave no reason."
        )
    if verdict == Verdict.NO_VERDICT:
        return "**The review is not complete, so this is not an approval.**"
    if wording.only_needs_person(state):
        unread = "Some changed files were not read" if state.reviewable_files else "No changed file was read"
        return f"**{unread}, so a person must approve this.**"
    if state.open:
        return ""
    if state.unread and not state.reviewable_files:
        return "No changed file was read."
    if not state.reviewable_files:
        return (
            "Nothing needed reading: every changed file is waived."
            if state.waived
            else "There is nothing to review."
        )
    return "No problems are open." if state.findings else "No problems found."


def _news(state: ReviewState) -> str:
    if state.reviews < 2 or not state.findings:
        return ""
    new = sum(finding.event is not None for finding in state.open)
    fixed = sum(finding.event == "fixed" for finding in state.findings)
    return f"Since the last review: {new} new, {fixed} fixed, {len(state.open) - new} still open."


def _waiting(state: ReviewState) -> str:
    number = sum(finding.waiting for finding in state.open)
    return (
        f"Waiting for a thread: {wording.count(number, 'warning')}. At most {limits.WARNING_THREADS} are open "
        "at once; as they are fixed or dismissed, the next review opens more, from the top of this list."
    )


def _closed(finding: Finding, links: Mapping[str, int], markup: Markup) -> str:
    by = f" · {finding.severity}, by {markdown.code(finding.dismissed_by)}" if finding.standing else ""
    if finding.standing and finding.dismissal_reason:
        by += f": {markup.inline(finding.dismissal_reason)}"
    thread = f" · [thread]({markup.note_link(links[finding.key])})" if finding.key in links else ""
    return f"- {markup.inline(finding.title)} · {markdown.code(finding.path)}{by}{thread}"


def _item(
    finding: Finding, state: ReviewState, links: Mapping[str, int], markup: Markup, files: FileLinks | None
) -> str:
    tag = f"**{finding.event.capitalize()}:** " if state.reviews > 1 and finding.event else ""
    line = f"- {tag}{markup.inline(finding.title)} · {place_text(finding, state.version, files)}"
    line += " · latent defect" if finding.defect else ""
    if finding.dismissed_by:
        who = markdown.code(finding.dismissed_by)
        line += (
            f" · {who} set it aside, but that takes resolving its thread "
            "or an unedited `dismiss REASON` command there"
        )
        line += f", from {markup.terms.overrider}" if finding.binding else ""
    if finding.key in links and not finding.waiting:
        line += f" · {standard_link(finding.standard)}" if finding.standard else ""
        return f"{line} · [thread]({markup.note_link(links[finding.key])})"
    line += said_text(finding, markup)
    # With no thread, the summary is the only place that has the whole finding.
    body = sections(explanation_text(finding, markup), fix_text(finding, markup))
    if finding.waiting and len(body) > _UNFOLDED_CHARS:
        body = folded("Explanation and fix" if finding.suggestion else "Explanation", body)
    return sections(line, "\n".join(f"  {text}" if text else "" for text in body.split("\n"))) + "\n"


def _section(heading: str, items: Sequence[str]) -> str:
    return f"### {heading}\n\n" + "\n".join(items).rstrip() if items else ""


def _not_reviewed(state: ReviewState, markup: Markup) -> str:
    gaps = [f"- {markup.inline(text)}" for text in state.unfinished]
    if lost := state.overflow.findings:
        gaps.append(
            f"- At least {wording.count(lost, 'serious finding')} had no room in this note, or a comment that "
            "continued it is gone. There is no approval until someone asks for a `full review`."
        )
    gaps += _by_reason(state.unread, state.unlisted - state.unlisted_waived, markup)
    waived = wording.count(len(state.waived) + state.unlisted_waived, "file")
    return sections(
        _section("Not reviewed", gaps),
        _next_step(state, markup),
        wording.digests(state, markdown.code),
        folded(f"{waived} waived", "\n".join(_by_reason(state.waived, state.unlisted_waived, markup))),
    )


def _next_step(state: ReviewState, markup: Markup) -> str:
    if state.break_glass or not state.needs_person:
        return wording.clearance(state, markdown.code)
    return sections(
        f"An approval of the latest commit by a {markup.terms.writer} or above, other than the author, "
        f"covers {wording.unread_files(state)}.",
        wording.waiver_advice(state, markdown.code),
    )


def _by_reason(skipped: Sequence[Skipped], unlisted: int, markup: Markup) -> list[str]:
    lines = []
    for reason, group in groupby(sorted(skipped, key=lambda item: item.reason), lambda item: item.reason):
        names = [markdown.code(item.path) for item in group]
        shown = _PATHS_SHOWN if len(skipped) > SKIPPED_IN_MARKER else len(names)
        more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
        lines.append(f"- {markup.inline(reason[:1].upper() + reason[1:])}: {', '.join(names[:shown])}{more}")
    return lines + ([f"- and {wording.count(unlisted, 'other file')}"] if unlisted else [])


def _receipt(state: ReviewState, markup: Markup) -> str:
    receipt = state.receipt
    if state.version is None:
        return ""
    reviewers = wording.count(len(set(receipt.reviewers) - set(NOT_REVIEWERS)), "reviewer")
    depth = " · thorough" if receipt.depth == "thorough" else ""
    tier = f"{receipt.tier.capitalize()} tier{depth}"
    line = f"{tier} · {reviewers} · {wording.duration(receipt.seconds)} · {wording.cost(receipt)}"
    job = f"Job {receipt.job}"
    if receipt.page:
        job = f"[{job}]({quote(receipt.page, safe=':/[]')})"
    details = [f"{job} reviewed {markdown.code(state.version.head[:8])}."]
    if state.reviews > 1:
        total = wording.dollars(state.earlier_cost_usd + receipt.cost_usd)
        details.append(f"Reviews of this {markup.terms.change} have cost {total} so far.")
    return folded(
        line, " ".join(details + [markup.inline(text) for text in wording.receipt_details(receipt)])
    )
