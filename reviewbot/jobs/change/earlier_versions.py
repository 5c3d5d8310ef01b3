"""Compares a change with the versions of it that earlier jobs reviewed."""

from collections.abc import Callable, Mapping, Sequence

from reviewbot.core.change.increments import Delta
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.findings import tracking
from reviewbot.core.findings.finding import Finding, Observed
from reviewbot.core.quoting import file_lines
from reviewbot.core.review_state import ReviewState, Version
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.reopening import reopened


def versions_in(state: ReviewState) -> list[Version]:
    named = (state.version, *(group.since for group in state.outstanding))
    return list(dict.fromkeys(version for version in named if version))


def commits_of(versions: list[Version]) -> set[str]:
    return {commit for version in versions for commit in (version.base, version.head)}


def delta(repository: Repository, earlier: Version, current: Version) -> Delta | None:
    """None if the earlier commits are gone."""
    if earlier == current:
        return Delta(current.head, [], frozenset())
    if not (repository.has(earlier.base) and repository.has(earlier.head)):
        return None
    replayed = repository.replay(earlier.base, earlier.head, current.base)
    files = repository.diff(replayed.tree, current.head)
    not_in_diff = replayed.conflicts - {name for file in files for name in (file.old_path, file.path)}
    restored = [
        file
        for file in repository.diff(earlier.head, current.head, paths=not_in_diff)
        if file.status == "added"
    ]
    return Delta(replayed.tree, files, replayed.conflicts, restored)


def names_between(repository: Repository, old: str, new: str) -> list[FilePatch]:
    """The changed files, without their lines."""
    return repository.diff(old, new, skip=lambda *_: True)


def outstanding_since(
    repository: Repository, earlier: ReviewState, reviewed: Version, deltas: Mapping[Version, Delta]
) -> dict[str, Version | None]:
    """Where each outstanding file starts from, under every name that it has had. None is the base."""
    outstanding: dict[str, Version | None] = {}
    pushed = deltas[reviewed]
    upstream = names_between(repository, reviewed.head, pushed.tree) if earlier.outstanding else []
    for group in earlier.outstanding:
        since = group.since if group.since in deltas else None
        start = repository.replay(since.base, since.head, reviewed.base).tree if since else reviewed.base
        paths = set(group.paths)
        paths |= {f.old_path for f in names_between(repository, start, reviewed.head) if f.path in paths}
        for step in (upstream, pushed.files):
            paths |= {file.path for file in step if file.old_path in paths}
        outstanding |= dict.fromkeys(paths, since)
    return outstanding


def unpaired(
    repository: Repository, old: str, new: str, files: Sequence[FilePatch], split: Callable[[FilePatch], bool]
) -> list[FilePatch]:
    """Turns the chosen renames into a deletion and an addition."""
    pairs = [file for file in files if file.status == "renamed" and split(file)]
    new_names = {file.path for file in pairs}
    names = new_names | {file.old_path for file in pairs}
    halves = [file for file in repository.diff(old, new, paths=names, renames=False) if file.path in names]
    return [*(file for file in files if file.path not in new_names), *halves]


def follow_findings(
    repository: Repository, earlier: ReviewState, current: Version, since: Delta | None
) -> tuple[list[Finding], list[Observed]]:
    findings = [finding.changed(event=None) for finding in earlier.findings]
    tracked = [finding for finding in findings if since and not finding.from_thread_only]
    lost = [
        finding.changed(from_thread_only=False)
        for finding in findings
        if not since or finding.from_thread_only
    ]
    observed: list[Observed] = []
    if tracked and since and earlier.version and earlier.version != current:
        wanted = {finding.path for finding in tracked}
        upstream = []
        if since.tree != earlier.version.head:
            upstream = repository.diff(
                earlier.version.head, since.tree, skip=lambda old, _: old not in wanted
            )
        tracked, observed = tracking.follow(tracked, upstream, since.files)
    if lost:
        paths = sorted({finding.path for finding in lost})
        contents = repository.read([f"{current.head}:{path}" for path in paths])
        lost = tracking.search(
            lost, {path: file_lines(text or b"") for path, text in zip(paths, contents, strict=True)}
        )
    followed = reopened(repository, current.head, [*tracked, *lost])
    return _with_positions(repository, current, followed), observed


def _with_positions(repository: Repository, current: Version, findings: list[Finding]) -> list[Finding]:
    """A warning that waits for a thread, or that a remark saved one, may get it from this job."""
    wanted = {finding.path for finding in findings if finding.waiting or finding.said}
    if not wanted:
        return findings
    changed = repository.diff(current.base, current.head, skip=lambda _, new: new not in wanted)
    patches = {file.path: file for file in changed}
    return [
        tracking.positioned(each, patches.get(each.path)) if each.waiting or each.said else each
        for each in findings
    ]
