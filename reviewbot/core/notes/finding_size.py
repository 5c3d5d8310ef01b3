"""Makes one finding small enough for a note."""

from collections.abc import Iterator

from reviewbot.core import limits
from reviewbot.core.findings.finding import Finding

_TEXT_CHARS = (2_000, 1_000, 500, 200)
_PATH_CHARS = 500


def carried(finding: Finding) -> Finding:
    """What later jobs need of a finding."""
    finding = finding.changed(position=None, exact_fix=False, one_click=False)
    if finding.standing:
        return finding
    # A revert can open a serious one again.
    return finding.changed(explanation=finding.explanation if finding.serious else "", suggestion="")


def ever_shorter(finding: Finding) -> Iterator[Finding]:
    """The finding itself, and then forms of it with less text. All weigh the same in the verdict."""
    yield finding
    # Part of a fix would be a wrong one.
    finding = finding.changed(suggestion="", one_click=False)
    yield finding
    for most in _TEXT_CHARS:
        texts = ("explanation", "reason", "dismissal_reason")
        finding = finding.changed(
            code=finding.code[:most], **{name: limits.clip(getattr(finding, name), most) for name in texts}
        )
        if standard := finding.standard:
            url = standard.url if len(standard.url) <= most else ""
            update = {"text": limits.clip(standard.text, most), "url": url}
            finding = finding.changed(standard=standard.model_copy(update=update))
        yield finding
    yield finding.changed(path=limits.clip(finding.path, _PATH_CHARS), said=None)
