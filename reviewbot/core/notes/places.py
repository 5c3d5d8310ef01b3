"""A finding's place in the summary, as a link to the code that was reviewed."""

from typing import NamedTuple
from urllib.parse import quote

from reviewbot.core.findings.finding import Finding
from reviewbot.core.notes import markdown
from reviewbot.core.review_state import Version


class FileLinks(NamedTuple):
    """How a forge addresses one project's code."""

    # A commit and a path follow it.
    url: str
    # What stands between the numbers of a range's first line and its last.
    range_mark: str


def place_text(finding: Finding, version: Version | None, files: FileLinks | None) -> str:
    if finding.side == "none":
        return markdown.code(finding.path)  # Nothing bears out the line number.
    name = markdown.code(finding.place)
    if version and files and (address := _address(finding, version, files)):
        name = f"[{name}]({address})"
    return name + (" (old version)" if finding.side == "base" else "")


def _address(finding: Finding, version: Version, files: FileLinks) -> str | None:
    commit, path, first, last = version.head, finding.path, finding.first, finding.last
    if finding.side == "base":
        commit, first, last = version.base, finding.line, finding.line
        if finding.position:
            path = finding.position.old_path
            first = last = finding.position.old_line or first
    # A browser would follow such a name out of the repository, however it was escaped.
    if {".", ".."} & set(path.split("/")):
        return None
    # Without `plain`, a file that the forge renders has no lines to point at.
    address = f"{files.url}/{commit}/{quote(path, errors='replace')}?plain=1"
    if finding.from_thread_only or first < 1:
        return address
    return f"{address}#L{first}" + (f"{files.range_mark}{last}" if last > first else "")
