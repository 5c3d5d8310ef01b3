"""Makes a state small enough for one note. What it leaves out can only make a later review stricter."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from pydantic_core import to_json

from reviewbot.core import limits
from reviewbot.core.findings.ranking import in_order
from reviewbot.core.review_state import Backlog, ReviewState

# Of a note. Together they leave room for findings, even in a text that does not compress.
_OWED_SHARE = 0.1
_HIDDEN_SHARE = 0.25
_ENTRIES = 10
_ENTRY_CHARS = 500
_CODE_CHARS = 200


def ever_smaller(state: ReviewState, note_bytes: int, threaded: Collection[str]) -> Iterator[ReviewState]:
    """The state itself, and then forms of it that each give up more. The last has a fixed size."""
    yield state
    state = _with_short_lists(state, note_bytes)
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
    kept = len(state.findings)
    while kept:
        kept = kept * 3 // 4
        yield _with_findings(state, kept)


def with_skipped(state: ReviewState, most: int) -> ReviewState:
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


def _with_short_lists(state: ReviewState, note_bytes: int) -> ReviewState:
    state = with_skipped(state, _ENTRIES)
    state.overflow = state.overflow.model_copy()
    state.security = Backlog()
    if len(to_json(state.outstanding)) > note_bytes * _OWED_SHARE:
        state.overflow.review_skipped = state.review_skipped
        state.outstanding = []
        state.overflow.outstanding = True
    if len(to_json(state.hidden)) > note_bytes * _HIDDEN_SHARE:
        state.hidden = []
        state.overflow.hidden = True
    state.not_reviewed = [
        item.model_copy(
            update={
                "path": _clipped(item.path),
                "reason": _clipped(item.reason),
                # Part of a pattern would waive something else.
                "waiver": item.waiver if len(item.waiver) <= _ENTRY_CHARS else "",
            }
        )
        for item in state.not_reviewed
    ]
    state.digested = {_clipped(path): kind for path, kind in state.digested.items()}
    state.notices = _first_lines(state.notices)
    state.unfinished = _first_lines(state.unfinished)
    if state.missing_review:
        state.missing_review = state.missing_review.model_copy(
            update={"reason": _clipped(state.missing_review.reason)}
        )
    return state


def _with_texts(state: ReviewState, keys: Collection[str]) -> ReviewState:
    """Only these findings keep their explanation and fix."""
    cut = (finding.changed(code=finding.code[:_CODE_CHARS]) for finding in state.findings)
    findings = [each if each.key in keys else each.changed(explanation="", suggestion="") for each in cut]
    return state.model_copy(update={"findings": findings})


def _with_findings(state: ReviewState, most: int) -> ReviewState:
    ordered = sorted(in_order(state.findings), key=lambda finding: finding.status != "open")
    lost = sum(
        finding.status == "open" and (finding.serious or finding.breaks_must) for finding in ordered[most:]
    )
    # Not a sum: those that have a thread come back from it, and would be counted again.
    overflow = state.overflow.model_copy(update={"findings": max(lost, state.overflow.findings)})
    return state.model_copy(update={"findings": ordered[:most], "overflow": overflow})


def _first_lines(lines: list[str]) -> list[str]:
    more = [f"{len(lines) - _ENTRIES:,} more lines have no room here."] if len(lines) > _ENTRIES else []
    return [*map(_clipped, lines[:_ENTRIES]), *more]


def _clipped(text: str) -> str:
    return limits.clip(text, _ENTRY_CHARS)
