"""Rebuilds a Markdown table around cells that are made inert one by one."""

import re
from collections.abc import Callable, Sequence

_MOST_COLUMNS = 20
_DELIMITER = re.compile(r"(:?)-++(:?)")
# People and models leave the bars in a code span unescaped.
_CELL = re.compile(r"((?:\\\||`[^`]*+`|[^|])*+)\|")


def starts_table(header: str, delimiters: str) -> bool:
    if "|" not in header or "|" not in delimiters:
        return False
    cells = _cells(delimiters)
    return 0 < len(cells) == len(_cells(header)) <= _MOST_COLUMNS and all(map(_DELIMITER.fullmatch, cells))


def table(lines: Sequence[str], inert: Callable[[str], str]) -> str:
    header, delimiters, *body = map(_cells, lines)
    last = len(header) - 1

    def row(cells: list[str]) -> list[str]:
        # A renderer would drop the cells past the last column.
        return [_cell(text, inert) for text in (*cells[:last], " | ".join(cells[last:]))]

    rows = [row(header), [_DELIMITER.sub(r"\1---\2", cell) for cell in delimiters], *map(row, body)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in _CELL.findall(line.strip().removeprefix("|") + " |")]
    return cells if cells[-1] else cells[:-1]


def _cell(text: str, inert: Callable[[str], str]) -> str:
    """A bare bar ends a cell even in a code span, and parsers differ over one after two backslashes."""
    text = text.replace("\\|", "|").replace("\\|", "\\\u200b|")
    return re.sub(r"(?<!\\)\|", r"\\|", inert(text))
