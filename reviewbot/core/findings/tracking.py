"""Follows earlier findings to the new head. Nothing here closes a serious finding."""

from collections.abc import Mapping, Sequence

from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings.anchor import locate, nearest
from reviewbot.core.findings.finding import Finding, Observed, Position

_CONTROL_LINES = (30, 40)


def follow(
    findings: Sequence[Finding], upstream: Sequence[FilePatch], pushed: Sequence[FilePatch]
) -> tuple[list[Finding], list[Observed]]:
    """`upstream` is what a new base did to the old head, and `pushed` what the author did after that."""
    by_target = {file.old_path: file for file in upstream}
    by_author = {file.old_path: file for file in pushed}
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
            moved = (_among_added(moved, pushed) if touched else moved).changed(needs_check=True)
        followed.append(moved)
    return followed, observed


def search(findings: Sequence[Finding], head: Mapping[str, Sequence[str]]) -> list[Finding]:
    """For findings whose commit is gone: look for their code in the head."""
    found = []
    for finding in findings:
        if finding.side == "head" and (spans := locate(finding.code, head.get(finding.path, ()))):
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
        removed = [line for hunk in patch.hunks for line in hunk.lines if line.kind == "-"]
        if spans := locate(finding.code, [line.text for line in removed]):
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


def _among_added(finding: Finding, pushed: Sequence[FilePatch]) -> Finding:
    """Code that was moved shows up among the added lines, perhaps of another file."""
    for file in sorted(pushed, key=lambda file: file.path != finding.path) if finding.side == "head" else ():
        added = [line for hunk in file.hunks for line in hunk.lines if line.kind == "+"]
        if spans := locate(finding.code, [line.text for line in added]):
            lines = [(added[first - 1].new, added[last - 1].new) for first, last in spans]
            return _at(finding, file.path, *nearest(lines, finding.first))
    return finding


def _control_changed(finding: Finding, patch: FilePatch | None) -> bool:
    near, far = _CONTROL_LINES
    spans = ((max(finding.first - far, 1), finding.first - near), (finding.last + near, finding.last + far))
    return patch is not None and any(patch.touches(first, last) for first, last in spans if first <= last)
