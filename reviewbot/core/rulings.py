"""From what reviewers reported to what gets posted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from reviewbot.core import limits
from reviewbot.core.config import ReviewConfig
from reviewbot.core.findings import BY_CODE, RANK, Finding, key_for, squeeze
from reviewbot.core.submissions import Ruling

# How alike two pieces of code must be for one to count as an edit of the other.
_ALIKE = 0.6


@dataclass
class Docket:
    """A job's findings, sorted by what must still happen to them."""

    earlier: dict[str, Finding]
    serious: list[Finding] = field(default_factory=list)
    suggestions: list[Finding] = field(default_factory=list)
    dropped: list[Finding] = field(default_factory=list)
    # Earlier findings that only the coordinator may close.
    rechecks: list[Finding] = field(default_factory=list)

    @property
    def cases(self) -> list[Finding]:
        """What the coordinator rules on, numbered from 1."""
        return [*self.serious, *self.rechecks]


def sort_out(reported: Sequence[Finding], earlier: Sequence[Finding], fixed: Collection[str]) -> Docket:
    """Applies the rules that need no model."""
    docket = Docket({finding.key: finding for finding in earlier})
    repeated = set()
    for finding in sorted(reported, key=lambda finding: RANK[finding.severity]):
        known = _known_as(finding, earlier, fixed)
        same = [
            other for other in docket.serious if _same_lines(finding, other) and finding.title == other.title
        ]
        if not finding.serious and finding.side == "none":
            docket.dropped.append(finding.dropped("its quote is not in the code"))
        elif known and known.status != "fixed" and not _worse(finding, known):
            repeated.add(known.key)
            docket.earlier[known.key] = docket.earlier[known.key].absorbing(finding)
            docket.dropped.append(finding.dropped(f"raised before, as {known.key}"))
        elif same:
            docket.serious[docket.serious.index(same[0])] = same[0].absorbing(finding)
            docket.dropped.append(finding.dropped("another reviewer reported the same"))
        else:
            (docket.serious if finding.serious else docket.suggestions).append(finding)
    for finding in list(docket.earlier.values()):
        if not finding.standing or finding.reviewer == BY_CODE:
            continue
        claimed = finding.key in fixed and finding.key not in repeated
        if claimed and not finding.binding:
            docket.earlier[finding.key] = finding.changed(status="fixed", event="fixed")
        elif claimed or (finding.unruled and finding.status == "open"):
            docket.rechecks.append(finding.changed(event="fixed" if claimed else None))
    return docket


def _worse(finding: Finding, known: Finding) -> bool:
    return RANK[finding.severity] < RANK[known.severity] or _would_be_lost(finding, known)


def _would_be_lost(finding: Finding, known: Finding) -> bool:
    """A broken MUST cannot hide behind an earlier finding that is closed, or that its author may clear."""
    return finding.breaks_must and not (known.breaks_must or (known.standing and known.binding))


def _same_lines(finding: Finding, other: Finding) -> bool:
    # All the lines of a removed block share one place in the head.
    apart = finding.side == "base" and finding.key != other.key and finding.line != other.line
    return finding.same_place(other) and not apart


def _known_as(finding: Finding, earlier: Sequence[Finding], fixed: Collection[str] = ()) -> Finding | None:
    matches = (other for other in earlier if _repeats(finding, other, other.key in fixed))
    return min(matches, key=lambda other: (not finding.same_place(other), not other.standing), default=None)


def _repeats(finding: Finding, other: Finding, claimed: bool) -> bool:
    if finding.path != other.path:
        return False
    if finding.side == "none":
        # Its key holds the quote, which may be of code that has left every version at hand.
        quoted = finding.key in (other.key, key_for(other.path, other.code, finding.line))
        return other.standing and (quoted or finding.same_place(other))
    code, old = squeeze(finding.code), squeeze(other.code)
    if other.needs_check:
        # Its lines have changed, so their place alone says nothing.
        still_there = other.standing and not claimed and finding.same_place(other)
        return code == old or (still_there and SequenceMatcher(None, code, old).ratio() >= _ALIKE)
    if other.status == "fixed":
        return code == old and finding.same_place(other)
    return finding.same_place(other) and (finding.side != "base" or code == old or finding.line == other.line)


def apply_rulings(
    docket: Docket, rulings: Sequence[Ruling] | None, config: ReviewConfig
) -> tuple[list[Finding], list[Finding]]:
    """The change's findings, old and new, and those that were dropped. None: the coordinator failed."""
    # Of two rulings on one finding, the one that keeps it counts.
    by_number = {
        ruling.finding: ruling for ruling in sorted(rulings or (), key=lambda each: each.ruling == "keep")
    }
    earlier, dropped = dict(docket.earlier), list(docket.dropped)
    for number, finding in enumerate(docket.rechecks, len(docket.serious) + 1):
        earlier[finding.key] = _rechecked(finding, by_number.get(number)).changed(unruled=rulings is None)
    kept: dict[str, Finding] = {}
    merged: list[tuple[str, Finding]] = []
    titles = {str(number): case.title for number, case in enumerate(docket.cases, 1)}
    titles |= {key: finding.title for key, finding in earlier.items()}
    for number, finding in enumerate(docket.serious, 1):
        ruling = by_number.get(number)
        if ruling and ruling.ruling == "drop":
            dropped.append(finding.dropped(f"the coordinator refuted it: {ruling.explanation}"))
        elif ruling and (survivor := _survivor(ruling, by_number, docket, earlier)):
            merged.append((survivor, finding))
            dropped.append(
                finding.dropped(
                    f"the coordinator merged it into: {titles.get(ruling.duplicate_of, 'another')}"
                )
            )
        else:
            kept[str(number)] = (
                _ruled(finding, ruling) if ruling else finding.changed(unruled=rulings is None)
            )
    for survivor, finding in merged:
        home = kept if survivor in kept else earlier
        joined = home[survivor].absorbing(finding)
        # An earlier finding's thread must say that its author can no longer clear it.
        worse = home is earlier and joined.binding and not home[survivor].binding
        home[survivor] = joined.changed(event="worse") if worse else joined
    fresh = _worth_posting([*kept.values(), *docket.suggestions], config, dropped)
    return _joined(earlier, fresh, dropped), dropped


def _ruled(finding: Finding, ruling: Ruling) -> Finding:
    finding = finding.rated(ruling.severity or finding.severity).changed(reason=ruling.explanation)
    return finding.changed(suggestion="", one_click=False) if ruling.bad_fix else finding


def _rechecked(finding: Finding, ruling: Ruling | None) -> Finding:
    if ruling is None:
        return finding.changed(event=None)
    finding = finding.changed(reason=ruling.explanation)
    if ruling.ruling == "fixed" or (ruling.ruling == "drop" and finding.event == "fixed"):
        return finding.changed(status="fixed", event="fixed")
    if ruling.ruling == "drop":
        return finding.changed(status="withdrawn", event="withdrawn")
    worse = ruling.severity == "critical" != finding.severity
    return finding.changed(severity="critical", event="worse") if worse else finding.changed(event=None)


def _survivor(
    ruling: Ruling, by_number: Mapping[int, Ruling], docket: Docket, earlier: Mapping[str, Finding]
) -> str | None:
    """The number or key of what a duplicate goes into. That must stay, and not be rated lower."""
    if ruling.ruling != "duplicate":
        return None
    finding = docket.serious[ruling.finding - 1]
    severity = ruling.severity or finding.severity
    duplicates = {str(number): each for number, each in by_number.items() if each.ruling == "duplicate"}
    target = ruling.duplicate_of
    while target in duplicates:
        target = duplicates.pop(target).duplicate_of
    twin, rated = earlier.get(target), False
    for number, case in enumerate(docket.cases, 1):
        other = by_number.get(number)
        if str(number) == target and (other is None or other.ruling == "keep"):
            twin, rated = case, bool(other and other.severity)
            target = target if number <= len(docket.serious) else case.key
            break
    if twin is None or (twin.status == "dismissed" and _would_be_lost(finding, twin)):
        return None
    return target if rated or (twin.standing and RANK[twin.severity] <= RANK[severity]) else None


def _worth_posting(findings: list[Finding], config: ReviewConfig, dropped: list[Finding]) -> list[Finding]:
    """Only suggestions are capped."""
    posted: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: RANK[finding.severity]):
        twin = next((other for other in posted if _shares_thread(finding, other)), None)
        if RANK[finding.severity] > RANK[config.min_severity] and not finding.breaks_must:
            dropped.append(finding.dropped("below the least severity to post"))
        elif not finding.serious and finding.side == "none":
            dropped.append(finding.dropped("its quote is not in the code"))
        elif twin:
            dropped.append(finding.dropped(f"merged into {twin.key}, on the same lines"))
            survivor = twin.absorbing(finding)
            if finding.serious and finding.explanation not in twin.explanation:
                both = f"{twin.explanation}\n\nAlso: {finding.title.rstrip('.')}. {finding.explanation}"
                survivor = survivor.changed(explanation=limits.clip(both, 3 * limits.FINDING_CHARS))
            posted[posted.index(twin)] = survivor
        elif not finding.serious and sum(not other.serious for other in posted) >= config.max_suggestions:
            dropped.append(finding.dropped("over the cap on suggestions"))
        else:
            posted.append(finding)
    return posted


def _shares_thread(finding: Finding, other: Finding) -> bool:
    """Two reviewers at one place most often saw one bug. One reviewer who reports two saw two."""
    return _same_lines(finding, other) and not (finding.serious and finding.reviewer == other.reviewer)


def with_raised(findings: Sequence[Finding], raised: Sequence[Finding]) -> list[Finding]:
    """Code raises these warnings, so code alone says when they are fixed."""
    known, current = {finding.key: finding for finding in findings}, {finding.key for finding in raised}
    for key, finding in known.items():
        if finding.reviewer == BY_CODE and finding.standing and key not in current:
            known[key] = finding.changed(status="fixed", event="fixed")
    for finding in raised:
        if finding.key not in known or not known[finding.key].standing:
            known[finding.key] = finding.changed(event="back" if finding.key in known else "new")
    return list(known.values())


def _joined(earlier: dict[str, Finding], fresh: Sequence[Finding], dropped: list[Finding]) -> list[Finding]:
    """A finding that is back or worse keeps its key, and so its thread."""
    before = list(earlier.values())
    findings = dict(earlier)
    for finding in fresh:
        known = _known_as(finding, before)
        if known and findings[known.key] is not known:
            known = None  # Another finding has just taken its thread.
        if known is None:
            key = finding.key
            while key in findings:
                key = key_for(finding.path, key)
            findings[key] = finding.changed(key=key, event="new")
        elif known.status == "fixed":
            findings[known.key] = finding.changed(key=known.key, event="back")
        elif _worse(finding, known):
            worse = finding.absorbing(known) if known.standing else finding
            findings[known.key] = worse.changed(key=known.key, event="worse")
        else:
            if finding.breaks_must:
                findings[known.key] = known.absorbing(finding)
            dropped.append(finding.dropped(f"raised before, as {known.key}"))
    return list(findings.values())
