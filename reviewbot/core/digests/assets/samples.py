"""A marked sample of a file's changed lines, which starts with the unusual ones."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from reviewbot.core import limits
from reviewbot.core.digests.digester import FileVersions
from reviewbot.core.files import paths
from reviewbot.core.files.diff import FilePatch, Kind, Line
from reviewbot.core.masking.secrets import mask

_LINE_CHARS = 240
_MOST_LINES = 40
_PLAIN_MODES = ("", "000000", "100644")
_WORD = re.compile(r"\w+")


def is_named(file: FilePatch, *endings: str) -> bool:
    """Whether it is, and was, a plain file of this kind that the change leaves in place."""
    return (
        file.status != "deleted"
        and file.new_mode in _PLAIN_MODES
        and all(
            path.lower().endswith(endings) and not paths.is_tooling(path) and not paths.is_review_rule(path)
            for path in (file.path, file.old_path)
        )
    )


def fitting(entries: Sequence[str], room: int) -> list[str]:
    """The first entries, each shortened. Half of a credential cannot be recognised, so masking comes first."""
    taken = []
    for entry in entries[:_MOST_LINES]:
        short = limits.clip(mask(entry), _LINE_CHARS)
        room -= len(short.encode()) + 1
        if room < 0:
            break
        taken.append(short)
    return taken


def sample(change: FileVersions, room: int, must_show: Callable[[str], bool] = lambda _: False) -> str:
    """Added lines that `must_show` picks come whole, and take none of the room."""
    lines = _changed_lines(change)
    required = dict.fromkeys(line for line in lines if line.kind == "+" and must_show(line.text))
    chosen = _unusual_first([line for line in lines if line not in required])[:_MOST_LINES]
    texts = fitting([_numbered(line) for line in chosen], room)
    in_order = sorted(zip(chosen, texts, strict=False), key=lambda pair: (pair[0].new, pair[0].kind == "+"))
    added = sum(line.kind == "+" for line in lines)
    heading = (
        f"A sample: {len(required) + len(texts):,} of {added:,} added and {len(lines) - added:,} removed lines, "
        "chosen to differ in form. The rest is left out"
        + (", as are lines that only moved." if change.file.too_large else ".")
    )
    return "\n".join((heading, *map(_numbered, required), *(text for _, text in in_order)))


def _numbered(line: Line) -> str:
    return f"{line.old if line.kind == '-' else line.new}{line.kind}{line.text}"


def _changed_lines(change: FileVersions) -> list[Line]:
    if change.file.hunks:
        return [line for hunk in change.file.hunks for line in hunk.lines if line.kind != " "]
    return _only_in(change.old, change.new, "-") + _only_in(change.new, change.old, "+")


def _only_in(text: str, other: str, kind: Kind) -> list[Line]:
    unmatched = Counter(other.split("\n"))
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        unmatched[line] -= 1
        if line and unmatched[line] < 0:
            lines.append(Line(kind, number, number, line))
    return lines


def _unusual_first(lines: Sequence[Line]) -> list[Line]:
    """One line for each pattern of punctuation, then one for each wording apart from numbers."""
    by_punctuation = _one_of_each(lines, lambda text: _WORD.sub("a", text))
    by_wording = _one_of_each(
        lines, lambda text: _WORD.sub(lambda word: word[0] if word[0].isalpha() else "0", text)
    )
    return list(dict.fromkeys([*by_punctuation[: _MOST_LINES // 2], *by_wording]))


def _one_of_each(lines: Sequence[Line], form: Callable[[str], str]) -> list[Line]:
    groups: dict[tuple[Kind, str], list[Line]] = {}
    for line in lines:
        groups.setdefault((line.kind, form(line.text)), []).append(line)
    return [group[0] for group in sorted(groups.values(), key=lambda group: (len(group), group[0].new))]
