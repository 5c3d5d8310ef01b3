"""Phrases that the terminal and the notes share."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from reviewbot.core.change.waivers import patterns_for
from reviewbot.core.review_state import OUTSIDE_PATHS, Receipt, ReviewState
from reviewbot.core.reviewers import label
from reviewbot.core.verdict.outcome import earns_approval, verdict_of
from reviewbot.core.verdict.verdicts import APPROVING_VERDICTS, Verdict

# Sets a name apart from the sentence around it.
Quote = Callable[[str], str]
_NAMES_SHOWN = 3
_PATTERNS_SHOWN = 5

# What was found. Whether an approval followed is another matter.
VERDICTS: dict[Verdict, str] = {
    Verdict.APPROVED: "No open problems",
    Verdict.APPROVED_WITH_COMMENTS: "Comments only",
    Verdict.MINOR_ISSUES: "Minor issues",
    Verdict.SIGNIFICANT_CONCERNS: "Significant concerns",
    Verdict.NO_VERDICT: "No verdict",
}


def only_needs_person(state: ReviewState) -> bool:
    """Nothing was found that holds the change back, but not all of it was read."""
    clear = verdict_of(state) in APPROVING_VERDICTS
    return clear and state.needs_person and not state.break_glass


def headline(state: ReviewState, *, approval_cast: bool) -> str:
    verdict = verdict_of(state)
    if state.break_glass:
        return f"{'Approved' if approval_cast else 'Overridden'} by break glass"
    if approval_cast and earns_approval(state):
        return "Approved" if verdict == Verdict.APPROVED else "Approved with comments"
    if only_needs_person(state):
        return "Needs a person's review"
    if verdict in APPROVING_VERDICTS and not state.open:
        if any(item.reason == OUTSIDE_PATHS for item in state.left_out):
            return "No findings in the chosen paths"
        return VERDICTS[Verdict.APPROVED] if state.reviewable_files or state.unread else "Nothing to review"
    return VERDICTS[verdict]


def unread_files(state: ReviewState) -> str:
    number = len(state.unread) + state.unlisted - state.unlisted_waived
    return "the file that was not read" if number == 1 else f"the {number:,} files that were not read"


def clearance(state: ReviewState, quote: Quote) -> str:
    if not (state.cleared_by and state.version):
        return ""
    return f"{quote(state.cleared_by)} approved {quote(state.version.head[:8])}, which covers {unread_files(state)}."


def waiver_advice(state: ReviewState, quote: Quote) -> str:
    patterns = patterns_for(state.unread) if state.needs_person else []
    if not patterns:
        return ""
    # A JSON string is also a TOML string.
    shown = ", ".join(json.dumps(pattern, ensure_ascii=False) for pattern in patterns[:_PATTERNS_SHOWN])
    more = " and the like" if len(patterns) > _PATTERNS_SHOWN else ""
    return (
        f"To waive from now on, add {quote(shown)}{more} to {quote('exclude')} "
        f"in the target branch's {quote('.reviewbot.toml')}."
    )


def digests(state: ReviewState, quote: Quote) -> str:
    return f"Read as a digest: {by_label(state.digested, quote)}." if state.digested else ""


def by_label(labels: Mapping[str, str], quote: Quote) -> str:
    """The first few paths that have each label."""
    groups = defaultdict(list)
    for path, text in labels.items():
        groups[text].append(path)
    return "; ".join(
        f"{', '.join(map(quote, names[:_NAMES_SHOWN]))}{' and others' if names[_NAMES_SHOWN:] else ''} ({text})"
        for text, names in groups.items()
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def run_label(reviewer: str, part: int, parts: Iterable[int]) -> str:
    """`parts` are those of all the job's runs. The coordinator belongs to none."""
    split = part >= 0 and any(other > 0 for other in parts)
    return label(reviewer) + (f", part {part + 1}" if split else "")


def dollars(amount: float) -> str:
    if amount < 0:
        return f"-{dollars(-amount)}"
    return f"${amount:,.2f}" if amount >= 1 or amount == 0 else f"${amount:.3f}"


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    if seconds >= 3599.5:
        return "{} h {:02} min".format(*divmod(round(seconds / 60), 60))
    return "{} min {:02} s".format(*divmod(round(seconds), 60))


def cost(receipt: Receipt) -> str:
    known = ("about " if receipt.estimated else "") + dollars(receipt.cost_usd)
    if not receipt.unpriced:
        return known
    return f"{known} plus unpriced calls" if receipt.cost_usd else "unpriced"


def receipt_details(receipt: Receipt) -> list[str]:
    if not receipt.reviewers:
        return ["No model was called."]
    lines = [
        f"Reviewers: {', '.join(map(label, receipt.reviewers))}.",
        f"{receipt.cache_share:.0%} of the input was read from cache.",
    ]
    if receipt.cache_misses:
        lines.append(f"{count(receipt.cache_misses, 'first call')} missed the cache, which cost more.")
    if receipt.unpriced:
        lines.append(
            f"No price is set for {', '.join(receipt.unpriced)}. Budgets count the dearest known one."
        )
    return lines
