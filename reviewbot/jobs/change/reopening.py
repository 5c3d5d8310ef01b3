"""Opens a closed finding again when a push returns its code to a state in which the finding stood.

A finding has three fingerprints at each head: the whole tree, its file, and how often the file holds its quote.
"""

from collections.abc import Sequence

from reviewbot.core.findings.anchor import Locator
from reviewbot.core.findings.finding import Finding, key_for
from reviewbot.core.quoting import file_lines
from reviewbot.core.roles import BY_CODE
from reviewbot.git.repository import Repository

_FINGERPRINTS_KEPT = 60


def with_fingerprints(repository: Repository, head: str, findings: Sequence[Finding]) -> list[Finding]:
    """Records the head that was just reviewed."""
    followed = [finding for finding in findings if finding.serious and finding.reviewer != BY_CODE]
    fingerprints = _fingerprints(repository, head, followed)
    return [_recorded(finding, fingerprints.get(finding.key, [])) for finding in findings]


def tree_fingerprint(repository: Repository, head: str) -> str:
    return key_for("tree", repository.tree_id(head))


def _recorded(finding: Finding, now: list[str]) -> Finding:
    if finding.standing:
        open_fingerprints = list(dict.fromkeys([*now, *finding.open_fingerprints]))[:_FINGERPRINTS_KEPT]
        if now and finding.event and not finding.raised_in:
            finding = finding.changed(raised_in=now[0])
    else:
        # What a reply withdrew was wrong at the head of that reply, too.
        harmless = [*now, *finding.fingerprints] if finding.status == "withdrawn" else now
        open_fingerprints = [
            fingerprint for fingerprint in finding.open_fingerprints if fingerprint not in harmless
        ]
    return finding.changed(fingerprints=now, open_fingerprints=open_fingerprints)


def reopened(repository: Repository, head: str, findings: Sequence[Finding]) -> list[Finding]:
    """Reviewers are asked to check what this opens, and can close it again."""
    closed = [finding for finding in findings if not finding.standing and finding.fingerprints]
    fingerprints = _fingerprints(repository, head, closed)

    def is_back(finding: Finding) -> bool:
        # A fingerprint that the fix did not change says nothing.
        return any(
            fingerprint in finding.open_fingerprints and fingerprint not in finding.fingerprints
            for fingerprint in fingerprints.get(finding.key, ())
        )

    def at_head(finding: Finding) -> Finding:
        if is_back(finding):
            return finding.changed(status="open", event="back", needs_check=True, reason="", dismissed_by="")
        # What made it wrong may be gone, and from any file.
        if finding.status == "withdrawn" and fingerprints.get(finding.key, []) != finding.fingerprints:
            return finding.changed(needs_check=True)
        return finding

    return [at_head(finding) for finding in findings]


def _fingerprints(repository: Repository, head: str, findings: Sequence[Finding]) -> dict[str, list[str]]:
    if not findings:
        return {}
    paths = sorted({finding.path for finding in findings})
    tree = tree_fingerprint(repository, head)
    contents = repository.read([f"{head}:{path}" for path in paths])
    files = {path: file_lines(content or b"") for path, content in zip(paths, contents, strict=True)}
    keys = {path: key_for("file", repr(lines)) for path, lines in files.items()}
    locators = {path: Locator(lines) for path, lines in files.items()}
    return {
        finding.key: [
            tree,
            keys[finding.path],
            key_for("quote", finding.code, len(locators[finding.path].locate(finding.code))),
        ]
        for finding in findings
    }
