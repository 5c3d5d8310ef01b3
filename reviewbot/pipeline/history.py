"""Compares a change with the versions of it that earlier jobs reviewed."""

from reviewbot.core import tracking
from reviewbot.core.findings import Finding, Observed
from reviewbot.core.novelty import Delta
from reviewbot.core.prefix import file_lines
from reviewbot.core.state import State, Version
from reviewbot.git.repository import Repository


def versions_in(state: State) -> list[Version]:
    named = (state.version, state.security.since, *(debt.since for debt in state.owed))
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
    return Delta(replayed.tree, repository.diff(replayed.tree, current.head), replayed.conflicts)


def follow_findings(
    repository: Repository, earlier: State, current: Version, since: Delta | None
) -> tuple[list[Finding], list[Observed]]:
    findings = [finding.changed(event=None) for finding in earlier.findings]
    tracked = [finding for finding in findings if since and not finding.stray]
    lost = [finding.changed(stray=False) for finding in findings if not since or finding.stray]
    observed: list[Observed] = []
    if tracked and since and earlier.version and earlier.version != current:
        wanted, upstream = {finding.path for finding in tracked}, []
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
    return [*tracked, *lost], observed
