"""Lays a state out in the summary and, where one note is too small, in comments that continue it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import TypeVar

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes import summary_size, wording
from reviewbot.core.notes.finding_size import carried, ever_shorter
from reviewbot.core.notes.markdown import Markup
from reviewbot.core.notes.markers import (
    Continuation,
    Expected,
    SplitState,
    marked,
    marked_within,
    marker_digest,
)
from reviewbot.core.notes.places import FileLinks
from reviewbot.core.notes.rendering import findings_text, summary_text
from reviewbot.core.quoting import sections
from reviewbot.core.review_state import OutstandingFiles, ReviewState, Version

T = TypeVar("T")

SPARE = marked("The review's summary keeps this comment for its next update.", Continuation())
_FINDINGS = "**The review's summary, continued**"
_PATHS = "This comment holds a list of files for the next review. Without it, the whole change is read again."
_HIDDEN = "This comment lists files that no model may see. Without it, no changed file can be reviewed."
# Of the first note: for each list of paths that stays there, and for the names of continuations and links to them.
_PATHS_SHARE = 0.1
_CONTINUATIONS_SHARE = 0.1


@dataclass(frozen=True)
class Layout:
    # The summary itself, from the note id of each continuation, by its marker's digest.
    first: Callable[[Mapping[str, int]], str]
    continuations: Sequence[str] = ()


def lay_out(
    state: ReviewState, links: Mapping[str, int], markup: Markup, files: FileLinks | None = None
) -> Layout:
    """`links` gives the note that opens each finding's thread."""
    note_bytes = min(limits.NOTE_CHARS, markup.note_bytes)
    notes = min(limits.NOTE_CHARS // note_bytes, limits.SUMMARY_NOTES)
    forms = summary_size.ever_smaller(state, notes * note_bytes, links)
    # The links to the code go before any of the state does.
    for smaller, linked in chain([(state, files)] if files else [], ((form, None) for form in forms)):
        data = summary_size.carried_state(smaller)
        # Rendering takes far longer than packing, so a note that cannot fit is not rendered.
        if marked_within("", data, note_bytes) and (
            note := marked_within(summary_text(smaller, links, markup, files=linked), data, note_bytes)
        ):
            return _alone(note)
        if notes > 1 and (layout := _Splitter(smaller, links, markup, linked).split(notes - 1)):
            return layout
    return _alone(marked(summary_text(smaller, links, markup), data))


def _alone(note: str) -> Layout:
    return Layout(lambda _: note)


class _Splitter:
    def __init__(
        self, state: ReviewState, links: Mapping[str, int], markup: Markup, files: FileLinks | None
    ) -> None:
        self._files = files
        self._links = links
        self._markup = markup
        self._bytes = markup.note_bytes
        self._keeps_outstanding = summary_size.takes_at_most(state.outstanding, self._bytes, _PATHS_SHARE)
        self._keeps_hidden = summary_size.takes_at_most(state.hidden, self._bytes, _PATHS_SHARE)
        # The heading and the counts are those of the whole state, in whichever note its findings are.
        self._state = state
        for entries, chars in ((10, 500), (3, 200), (1, 100)):
            if self._first_note([], self._bytes // 2):
                break
            self._state = summary_size.with_short_lists(state, entries, chars)

    def split(self, most: int) -> Layout | None:
        """None if that takes more than `most` continuations."""
        state = self._state
        # A quick estimate from below, since packing note by note is slow.
        shown = "".join(
            each.explanation for each in state.open if each.waiting or each.key not in self._links
        )
        if not marked_within(shown, summary_size.carried_state(state), (most + 1) * self._bytes):
            return None
        findings = [self._shortened(finding) for finding in summary_size.open_first(state.findings)]
        room = int(self._bytes * (1 - _CONTINUATIONS_SHARE))
        own = findings[
            : _most_that_fit(len(findings), lambda count: self._first_note(findings[:count], room))
        ]
        outstanding = [(group.since, path) for group in state.outstanding for path in group.paths]
        packed = chain(
            self._pack(findings[len(own) :], self._with_findings),
            self._pack([] if self._keeps_outstanding else outstanding, _with_outstanding),
            self._pack([] if self._keeps_hidden else state.hidden, _with_hidden),
        )
        notes = list(islice(packed, most + 1))
        if (
            len(notes) > most
            or not self._first_note(own, room)
            or any(self._too_long(note) for note, _ in notes)
        ):
            return None
        expected = [
            Expected(
                digest=marker_digest(note),
                serious=summary_size.count_serious(data.findings),
                hidden=bool(data.hidden),
            )
            for note, data in notes
        ]
        listing = [marker_digest(note) for note, data in notes if data.findings]

        def first(ids: Mapping[str, int]) -> str:
            pages = ", ".join(
                f"[{page}]({self._markup.note_link(ids[digest])})" for page, digest in enumerate(listing, 2)
            )
            more = wording.count(len(findings) - len(own), "more finding")
            text = self._first_text(
                own, f"**{more}**, on the summary's other pages: {pages}." if pages else ""
            )
            return marked(text, self._first_data(own, expected))

        return Layout(first, [note for note, _ in notes])

    def _too_long(self, note: str) -> bool:
        return len(note.encode()) > self._bytes

    def _shortened(self, finding: Finding) -> Finding:
        for shorter in ever_shorter(finding):
            if marked_within(*self._with_findings([shorter]), self._bytes):
                break
        return shorter

    def _first_note(self, findings: Sequence[Finding], most_bytes: int) -> str | None:
        return marked_within(self._first_text(findings, ""), self._first_data(findings, []), most_bytes)

    def _first_text(self, findings: Sequence[Finding], more: str) -> str:
        listing = sections(findings_text(findings, self._state, self._links, self._markup, self._files), more)
        return summary_text(self._state, self._links, self._markup, listing)

    def _first_data(self, findings: Sequence[Finding], expected: list[Expected]) -> SplitState:
        state = self._state
        own = {
            "findings": findings,
            "outstanding": state.outstanding if self._keeps_outstanding else [],
            "hidden": state.hidden if self._keeps_hidden else [],
            # It is worked out from the outstanding files, which may be lost.
            "overflow": state.overflow.model_copy(update={"review_skipped": state.review_skipped}),
        }
        data = summary_size.carried_state(state.model_copy(update=own))
        return SplitState(**dict(data), continuations=expected)

    def _with_findings(self, findings: Sequence[Finding]) -> tuple[str, Continuation]:
        text = sections(
            _FINDINGS, findings_text(findings, self._state, self._links, self._markup, self._files)
        )
        return text, Continuation(findings=[carried(finding) for finding in findings])

    def _pack(
        self, items: Sequence[T], content: Callable[[Sequence[T]], tuple[str, Continuation]]
    ) -> Iterator[tuple[str, Continuation]]:
        def fits(count: int) -> str | None:
            return marked_within(*content(items[:count]), self._bytes)

        while items:
            count = _most_that_fit(len(items), fits) or 1
            text, data = content(items[:count])
            yield marked(text, data), data
            items = items[count:]


def _with_outstanding(files: Sequence[tuple[Version | None, str]]) -> tuple[str, Continuation]:
    groups = [
        OutstandingFiles(since=since, paths=[path for _, path in group])
        for since, group in groupby(files, lambda file: file[0])
    ]
    return _PATHS, Continuation(outstanding=groups)


def _with_hidden(paths: Sequence[str]) -> tuple[str, Continuation]:
    return _HIDDEN, Continuation(hidden=list(paths))


def _most_that_fit(total: int, fits: Callable[[int], object]) -> int:
    """Doubles first, so that it never tries much more than fits."""
    low = 0
    high = 1
    while high <= total and fits(high):
        low = high
        high *= 2
    return low + bisect_left(range(low + 1, min(high, total + 1)), True, key=lambda count: not fits(count))
