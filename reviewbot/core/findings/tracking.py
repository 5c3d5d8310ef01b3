"""Follows earlier findings to the new head. Nothing here closes a serious finding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from reviewbot.core.files.diff import FilePatch, Kind, Line
from reviewbot.core.findings.anchor import Locator, nearest
from reviewbot.core.findings.finding import Finding, Observed, Position

_CONTROL_LINES = (30, 40)


def follow(
    findings: Sequence[Finding], upstream: Sequence[FilePatch], pushed: Sequence[FilePatch]
) -> tuple[list[Finding], list[Observed]]:
    """`upstream` is what a new base did to the old head, and `pushed` what the author did after that."""
    by_target = {file.old_path: file for file in upstream}
    by_author = {file.old_path: file for file in pushed}
    by_path = {file.path: file for file in pushed}
    added = cache(lambda path: _changed_lines(by_path[path], "+"))
    followed = []
    observed = []
    for finding in findings:
        finding, lost = _through(finding, by_target.get(finding.path))
        patch = by_author.get(finding.path)
        moved, touched = _through(finding, patch)
        if finding.serious and finding.standing:
            facts = finding.model_dump(include={"key", "reviewer", "severity"})
            observed.append(
                Observed(**facts, lines_changed=touched, control_changed=_control_changed(finding, patch))
            )
        if finding.standing and (touched or lost):
            moved = (_among_added(moved, by_path, added) if touched else moved).changed(needs_check=True)
        followed.append(moved)
    return followed, observed


def search(findings: Sequence[Finding], head: Mapping[str, Sequence[str]]) -> list[Finding]:
    """For findings whose commit is gone: look for their code in the head."""
    locator = cache(lambda path: Locator(head.get(path, ())))
    found = []
    for finding in findings:
        if finding.side == "head" and (spans := locator(finding.path).locate(finding.code)):
            first, last = nearest(spans, finding.first)
            # `locate` ignores white space, and a fix is for the very lines that were reviewed.
            exact = finding.exact_fix and "\n".join(head[finding.path][first - 1 : last]) == finding.code
            found.append(_at(finding, finding.path, first, last).changed(needs_check=False, exact_fix=exact))
        else:
            found.append(finding.changed(needs_check=finding.standing))
    return found


def positioned(finding: Finding, patch: FilePatch | None) -> Finding:
    """With a place for a thread in `patch`, which is the whole change to its file."""
    position = Position.at(patch, "head", finding.first if finding.side == "base" else finding.line)
    if patch and finding.side == "base":
        # Its line is one of an earlier base.
        removed, locator = _changed_lines(patch, "-")
        if spans := locator.locate(finding.code):
            lines = [(removed[first - 1].old, removed[last - 1].old) for first, last in spans]
            position = Position.at(patch, "base", nearest(lines, finding.line)[0])
    return finding.changed(position=position)


def _through(finding: Finding, patch: FilePatch | None) -> tuple[Finding, bool]:
    if patch is None:
        return finding, False
    first = patch.follow(finding.first)
    last = patch.follow(finding.last)
    return _at(finding, patch.path, first, last), patch.touches(finding.first, finding.last)


def _at(finding: Finding, path: str, first: int, last: int) -> Finding:
    line = finding.line if finding.side == "base" else min(first + max(finding.line - finding.first, 0), last)
    return finding.changed(path=path, first=first, last=last, line=line)


def _changed_lines(patch: FilePatch, kind: Kind) -> tuple[list[Line], Locator]:
    lines = [line for hunk in patch.hunks for line in hunk.lines if line.kind == kind]
    return lines, Locator([line.text for line in lines])


def _among_added(
    finding: Finding, paths: Iterable[str], added_to: Callable[[str], tuple[list[Line], Locator]]
) -> Finding:
    """Code that was moved shows up among the added lines, perhaps of another file."""
    for path in sorted(paths, key=lambda path: path != finding.path) if finding.side == "head" else ():
        added, locator = added_to(path)
        if spans := locator.locate(finding.code):
            lines = [(added[first - 1].new, added[last - 1].new) for first, last in spans]
            return _at(finding, path, *nearest(lines, finding.first))
    return finding


def _control_changed(finding: Finding, patch: FilePatch | None) -> bool:
    near, far = _CONTROL_LINES
    spans = ((max(finding.first - far, 1), finding.first - near), (finding.last + near, finding.last + far))
    return patch is not None and any(patch.touches(first, last) for first, last in spans if first <= last)
