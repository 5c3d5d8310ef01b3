"""Writes ranges of a file for a model, without the lines that its conversation already holds."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from reviewbot.core import limits
from reviewbot.core.files.visible import MARK_START, encoding_note, mark
from reviewbot.core.prompting.prefix import sparsely_numbered
from reviewbot.core.quoting import shown
from reviewbot.jobs.change.file_lines import File
from reviewbot.llm.turns import ToolResult, Turn

_LINE_CHARS = 2_000
# Fewer lines than this cost less than the words that would replace them.
_WORTH_OMITTING = 5
_RANGE = re.compile(rf"(### .+?), lines (\d{{1,9}})-(\d{{1,9}}) of \d+(?: {MARK_START}.*)?")


def heading_of(path: str, *, base: bool = False) -> str:
    return f"### {shown(path) or '/'}{' (base)' if base else ''}"


class ShownLines:
    """A line counts only if its stored text is what would be sent now, so one that was clipped does not."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._held = {line for text in _results(turns) for line in _lines_in(text)}

    def excerpt(self, file: File, first: int, last: int, *, base: bool = False) -> str:
        heading = heading_of(file.path, base=base)
        lines = {
            number: limits.clip(file.lines[number - 1], _LINE_CHARS) for number in range(first, last + 1)
        }
        omitted: set[int] = set()
        for held, group in groupby(lines, lambda number: (heading, number, lines[number]) in self._held):
            if held and len(run := list(group)) >= _WORTH_OMITTING:
                omitted.update(run)
        blocks = []
        for held, group in groupby(lines, omitted.__contains__):
            run = list(group)
            span = f"{run[0]}-{run[-1]} of {len(file.lines)}"
            if held:
                blocks.append(f"{heading}\nLines {span} were shown above.")
            else:
                window = [lines[number] for number in run]
                note = f" {mark(words)}" if (words := encoding_note(file.encoding, window)) else ""
                blocks.append(f"{heading}, lines {span}{note}\n{sparsely_numbered(window, run[0])}")
        return "\n\n".join(blocks)


def _results(turns: Sequence[Turn]) -> Iterator[str]:
    for asked, answered in pairwise(turns):
        reads = {call.id for call in asked.calls if call.name in ("read_files", "search_code")}
        for part in answered.parts:
            if isinstance(part, ToolResult) and part.call_id in reads and not part.failed:
                yield part.text


def _lines_in(result: str) -> Iterator[tuple[str, int, str]]:
    """A range's rows are passed by their count, so that no line of a file is taken for a heading."""
    rows = iter(result.split("\n"))
    before = ""
    for row in rows:
        if not before and (found := _RANGE.fullmatch(row)):
            first, last = int(found[2]), int(found[3])
            if not 0 <= last - first < limits.READ_LINES * limits.TOOL_BATCH:
                return
            number = first
            layout = sparsely_numbered([""] * (last - first + 1), first).split("\n")
            for marker, text in zip(layout, rows, strict=False):
                if not marker:
                    yield found[1], number, text
                    number += 1
                elif text != marker:
                    return
        before = row
