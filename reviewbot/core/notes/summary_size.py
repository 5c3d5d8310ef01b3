"""Makes a state small enough for the summary. What it leaves out can only make a later review stricter."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from pydantic_core import to_json

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.notes.finding_size import carried
from reviewbot.core.notes.markers import UNPACKED_BYTES, packed
from reviewbot.core.review_state import Backlog, ReviewState

SKIPPED_IN_MARKER = 200
# Of the summary. A list that takes more is given up before the findings lose any text.
_OUTSTANDING_SHARE = 0.75
_HIDDEN_SHARE = 0.25
_ENTRIES = 10
_ENTRY_CHARS = 500
_CODE_CHARS = 200


def ever_smaller(state: ReviewState, most_bytes: int, threaded: Collection[str]) -> Iterator[ReviewState]:
    """The state itself, and then forms of it that each give up more. The last has a fixed size."""
    yield state
    state = with_short_lists(state)
    if not takes_at_most(state.outstanding, most_bytes, _OUTSTANDING_SHARE):
        state = _without_outstanding(state)
    if not takes_at_most(state.hidden, most_bytes, _HIDDEN_SHARE):
        overflow = state.overflow.model_copy(update={"hidden": True})
        state = state.model_copy(update={"hidden": [], "overflow": overflow})
    yield state
    # The summary is the only place that explains these, so their text goes last, from the end of the list.
    whole = [
        finding.key
        for finding in in_order(state.open)
        if finding.explanation and (finding.waiting or finding.key not in threaded)
    ]
    while whole:
        yield _with_texts(state, set(whole))
        whole = whole[: len(whole) // 2]
    state = _with_texts(state, ())
    yield state
    if state.outstanding:
        state = _without_outstanding(state)
        yield state
    kept = len(state.findings)
    while kept:
        kept = kept * 3 // 4
        yield _with_findings(state, kept)


def carried_state(state: ReviewState) -> ReviewState:
    """What later jobs need of a state."""
    findings = [carried(finding) for finding in state.findings]
    return _with_skipped(state, SKIPPED_IN_MARKER).model_copy(update={"findings": findings})


def takes_at_most(value: object, most_bytes: int, share: float) -> bool:
    data = to_json(value)
    return len(data) <= UNPACKED_BYTES * share and len(packed(data)) <= most_bytes * share


def open_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(in_order(findings), key=lambda finding: finding.status != "open")


def count_serious(findings: Iterable[Finding]) -> int:
    """Those that bear on the verdict."""
    return sum(finding.status == "open" and (finding.serious or finding.breaks_must) for finding in findings)


def _with_skipped(state: ReviewState, most: int) -> ReviewState:
    """At most that many unreviewed files of each kind, since each kind bears on the verdict."""
    seen: Counter[tuple[str, bool]] = Counter()
    kept = []
    for item in state.not_reviewed:
        seen[item.kind, item.waived] += 1
        if seen[item.kind, item.waived] <= most:
            kept.append(item)
    unlisted = state.unlisted + len(state.not_reviewed) - len(kept)
    unlisted_waived = state.unlisted_waived + len(state.waived) - sum(item.waived for item in kept)
    return state.model_copy(
        update={
            "not_reviewed": kept,
            "unlisted": unlisted,
            "unlisted_waived": unlisted_waived,
            "digested": dict(islice(state.digested.items(), most)),
        }
    )


def with_short_lists(state: ReviewState, entries: int = _ENTRIES, chars: int = _ENTRY_CHARS) -> ReviewState:
    """Cuts the lists that are only shown."""

    def clipped(text: str) -> str:
        return limits.clip(text, chars)

    def first_lines(lines: list[str]) -> list[str]:
        more = [f"{len(lines) - entries:,} more lines have no room here."] if len(lines) > entries else []
        return [*map(clipped, lines[:entries]), *more]

    state = _with_skipped(state, entries)
    state.security = Backlog()
    state.unmet = state.unmet[:entries]
    state.overview = limits.clip(state.overview, entries * chars)
    if state.break_glass:
        state.break_glass = state.break_glass.model_copy(update={"reason": clipped(state.break_glass.reason)})
    state.not_reviewed = [
        item.model_copy(
            update={
                "path": clipped(item.path),
                "reason": clipped(item.reason),
                # Part of a pattern would waive something else.
                "waiver": item.waiver if len(item.waiver) <= chars else "",
            }
        )
        for item in state.not_reviewed
    ]
    state.digested = {clipped(path): kind for path, kind in state.digested.items()}
    state.notices = first_lines(state.notices)
    state.unfinished = first_lines(state.unfinished)
    if state.missing_review:
        state.missing_review = state.missing_review.model_copy(
            update={"reason": clipped(state.missing_review.reason)}
        )
    return state


def _without_outstanding(state: ReviewState) -> ReviewState:
    overflow = state.overflow.model_copy(update={"outstanding": True, "review_skipped": state.review_skipped})
    return state.model_copy(update={"outstanding": [], "overflow": overflow})


def _with_texts(state: ReviewState, keys: Collection[str]) -> ReviewState:
    """Only these findings keep their explanation and fix."""
    cut = (finding.changed(code=finding.code[:_CODE_CHARS]) for finding in state.findings)
    findings = [each if each.key in keys else each.changed(explanation="", suggestion="") for each in cut]
    return state.model_copy(update={"findings": findings})


def _with_findings(state: ReviewState, most: int) -> ReviewState:
    ordered = open_first(state.findings)
    lost = count_serious(ordered[most:])
    # Not a sum: those that have a thread come back from it, and would be counted again.
    overflow = state.overflow.model_copy(update={"findings": max(lost, state.overflow.findings)})
    return state.model_copy(update={"findings": ordered[:most], "overflow": overflow})
