"""Context beyond the patch: where changed names are used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from reviewbot.core.files.definitions import defined_name
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.files.paths import is_product_code
from reviewbot.core.prompting.prefix import listing
from reviewbot.core.quoting import shown

_MOST_NAMES = 10
_MOST_PLACES = 10


def changed_names(files: Sequence[FilePatch]) -> list[str]:
    """The definitions that a change rewrites or removes, and those that it edits inside."""
    names: dict[str, None] = {}
    for file in files:
        if file.digest and not file.new_blob:
            continue  # Its digest lists the uses.
        for hunk in file.hunks if file.old_blob and is_product_code(file.path) else ():
            enclosing = defined_name(hunk.heading)
            for line in hunk.lines:
                enclosing = (line.kind != "+" and defined_name(line.text)) or enclosing
                if line.kind == "+" and defined_name(line.text):
                    enclosing = None
                elif line.kind != " " and enclosing:
                    names[enclosing] = None
    return list(names)[:_MOST_NAMES]


def uses_block(names: Sequence[str], hits: Iterable[tuple[str, int, str]], files: Sequence[FilePatch]) -> str:
    """A name with many uses is left out, since a few of them would pass for all."""
    seen = {
        (file.path, line.new)
        for file in files
        for hunk in file.hunks
        for line in hunk.lines
        if line.kind != "-"
    }
    changed = {file.path for file in files}
    places: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in names}
    for path, line, text in hits:
        if (path, line) not in seen:
            own_definition = defined_name(text) if path in changed else None
            for name in places.keys() & set(re.findall(r"\w+", text)) - {own_definition}:
                places[name][path].append(line)
    entries = [
        f"`{name}`: "
        + "; ".join(f"{shown(path)}:{','.join(map(str, lines))}" for path, lines in found.items())
        for name, found in places.items()
        if 0 < sum(map(len, found.values())) <= _MOST_PLACES
    ]
    return listing("Where changed names also appear, outside tests", entries)
