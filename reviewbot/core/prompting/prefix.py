"""Writes a change as the text that models read.

In a prefix, every line of untrusted text starts with a number or a quote mark of ours, so none can pass for a heading.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from reviewbot.core import limits
from reviewbot.core.files.diff import FilePatch, Line
from reviewbot.core.files.text import UTF_8
from reviewbot.core.files.visible import NO_NEWLINE, encoding_note, mark, number_masked_values
from reviewbot.core.findings.finding import Finding
from reviewbot.core.masking.secrets import mask
from reviewbot.core.plan import Source
from reviewbot.core.prompting import window
from reviewbot.core.quoting import quoted, safe_lines, sections, shown
from reviewbot.core.review_state import Skipped

_LINES_PER_NUMBER = 10
_STATUS_NOTES = {
    "dismissed": "; dismissed by a person",
    "fixed": "; fixed",
    "withdrawn": "; withdrawn as wrong",
}
_CUT_HEADING_BYTES = 77  # git cuts a hunk's heading at 80 bytes, or at the character before.


def numbered(lines: Sequence[str], first: int) -> str:
    return "\n".join(f"{number} {text}" for number, text in enumerate(lines, first))


def sparsely_numbered(lines: Sequence[str], first: int) -> str:
    """A number on every line would be a tenth of what reading costs, and findings are placed by their quotes."""
    starts = [
        first,
        *range(first - first % _LINES_PER_NUMBER + _LINES_PER_NUMBER, first + len(lines), _LINES_PER_NUMBER),
    ]
    blocks = (lines[start - first : end - first] for start, end in pairwise([*starts, first + len(lines)]))
    return "\n".join(f"@{start}\n" + "\n".join(block) for start, block in zip(starts, blocks, strict=True))


def patch_lines(lines: Sequence[Line]) -> str:
    return _rows(_as_shown(lines))


def _all_crlf(lines: Sequence[Line]) -> bool:
    endings = {line.text.endswith("\r") for line in lines if NO_NEWLINE not in line.marks}
    return endings == {True}


def _as_shown(lines: Sequence[Line]) -> list[Line]:
    """Carriage returns are marked only where they tell lines apart."""
    uniform = _all_crlf(lines)
    marked = [
        line._replace(marks=mark("CR") + line.marks)
        if line.text.endswith("\r") and (not uniform or NO_NEWLINE in line.marks)
        else line
        for line in lines
    ]
    return number_masked_values(marked, safe_lines(line.text for line in lines)) if lines else []


def _rows(lines: Sequence[Line]) -> str:
    return "\n".join(
        f"{line.old if line.kind == '-' else line.new}{line.kind}{line.text}{line.marks}" for line in lines
    )


def _text_notes(file: FilePatch, lines: Sequence[Line]) -> list[str]:
    old, new = file.encodings
    notes = [
        f"the encoding changed from {old} to {new}" if old != new else "",
        encoding_note(new, safe_lines(line.text for line in lines)) if new not in UTF_8 else "",
        "these lines end in CRLF" if _all_crlf(lines) else "",
    ]
    return [mark(note) for note in notes if note]


def _heading(text: str) -> str:
    """Half of a credential cannot be recognised, so a word that git may have cut is left out."""
    whole = text if len(text.encode()) < _CUT_HEADING_BYTES else text.rpartition(" ")[0]
    return safe_lines([whole])[0]


def patch(file: FilePatch) -> str:
    lines = [line for hunk in file.hunks for line in hunk.lines]
    hunks = (
        f"@@ {_heading(hunk.heading)}".rstrip() + f"\n{_rows(hunk.lines)}"
        for hunk in file.with_lines(_as_shown(lines)).hunks
    )
    note = [quoted(file.digest.note)] if file.digest else []
    return "\n".join((f"### {describe(file)}", *_text_notes(file, lines), *note, *hunks))


def describe(file: FilePatch) -> str:
    status = f"renamed from {shown(file.old_path)}" if file.status == "renamed" else file.status
    if file.old_blob and file.new_blob and file.old_mode != file.new_mode:
        status += f", mode {file.old_mode} to {file.new_mode}"
    elif file.new_mode in ("120000", "160000"):
        status += ", symbolic link" if file.new_mode == "120000" else ", submodule"
    size = f"digest: {file.digest.kind}" if file.digest else f"+{file.added} -{file.removed}"
    return f"{shown(file.path)} ({status}, {size})"


def listing(heading: str, entries: Sequence[str], room: int | None = None) -> str:
    lines = list(entries[: limits.LISTED_FILES])
    if room is not None:
        lines = window.those_that_fit(lines, room, "- {}".format)
    if more := len(entries) - len(lines):
        lines.append(f"and {more} more")
    return "\n".join((f"## {heading}", *(f"- {line}" for line in lines))) if lines else ""


def author_text(source: Source) -> str:
    description = limits.clip(mask(source.description), limits.DESCRIPTION_CHARS)
    return f"## The author's title and description\n{quoted(sections(source.title, description))}"


def description_notices(source: Source) -> list[str]:
    if len(mask(source.description)) <= limits.DESCRIPTION_CHARS:
        return []
    return [f"Only the first {limits.DESCRIPTION_CHARS:,} characters of the description were read."]


def guidance_block(documents: Mapping[str, str]) -> str:
    texts = [f"## {shown(name)}\n{mask(text).strip()}" for name, text in documents.items() if text.strip()]
    return sections("# The project's guidance", *texts) if texts else ""


def citation(finding: Finding) -> str:
    if not (statement := finding.standard):
        return ""
    return f"Code has checked that it cites the standard {statement.id} ({statement.weight}):\n{quoted(statement.text)}"


def open_finding(finding: Finding) -> str:
    state = "; its code has changed since, so check it" if finding.needs_check else ""
    state += _STATUS_NOTES.get(finding.status, "")
    text = sections(finding.title, limits.clip(finding.explanation, 600) if finding.serious else "")
    heading = f"### {finding.key}: {finding.severity} at {shown(finding.place)}{state}"
    return sections(f"{heading}\n{quoted(text)}", citation(finding))


def change_block(
    source: Source,
    files: Sequence[FilePatch],
    others: Sequence[FilePatch],
    skipped: Sequence[Skipped],
    earlier: Sequence[Finding],
    listing_room: int | None = None,
) -> str:
    here = {file.path for file in files}
    elsewhere = [
        f"the rest of {describe(file)}" if file.path in here else describe(file)
        for file in sorted(others, key=lambda file: file.path not in here)
        if not file.grouped
    ]
    standing = [finding for finding in earlier if finding.standing]
    fixed = [finding for finding in earlier if finding.status == "fixed"]
    return sections(
        "# The change",
        author_text(source),
        listing("Also changed, and reviewed separately", elsewhere, listing_room),
        listing(
            "Also changed, but not shown",
            [f"{shown(item.path)} ({item.reason})" for item in skipped],
            listing_room,
        ),
        "## Patches",
        *(patch(file) for file in files if not file.grouped),
        "## Open findings" if standing else "",
        *map(open_finding, standing),
        "## Fixed earlier; report one again if these patches bring it back" if fixed else "",
        *map(open_finding, fixed),
    )
