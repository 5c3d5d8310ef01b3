"""Answers a query for a name's definitions or uses. git finds the files, and only those are parsed."""

import re
import time
from collections.abc import Iterator
from itertools import groupby, islice

from reviewbot.core import limits
from reviewbot.core.masking.secrets import MASK
from reviewbot.core.quoting import sections
from reviewbot.jobs.change.file_lines import File, head_files
from reviewbot.jobs.change.name_parser import Place, find_name, language_of
from reviewbot.jobs.change.shown_lines import ShownLines, heading_of
from reviewbot.jobs.change.text_search import LINES_AROUND, STOPPED, Searched, rows_around
from reviewbot.llm.tools import Query

# In `Store.save()`, the name is `save`.
_NAME = re.compile(r"(?:[\w$]++(?:\.|::|->))*+(#?[\w$]++[?!]?)(?:\(\))?")
_CANDIDATE_FILES = 400
_FILES_AT_ONCE = 32
_PARSED_CHARS = 1_000_000
_WHOLE_DEFINITIONS = 4
_DEFINITION_LINES = 150
_PLACES = 30
# Beside what syntax found, words in other files are mostly documentation.
_WORDS_BESIDE_PLACES = 10
_OWNER_CHARS = 80


def search_name(searched: Searched, query: Query, shown: ShownLines) -> str:
    if not (named := _NAME.fullmatch(query.pattern.strip())):
        raise ValueError("With `find`, the pattern is one bare name.")
    name = named[1]
    definitions = query.find == "definition"
    matches = searched.files_with_word(name, _CANDIDATE_FILES)
    paths = sorted({hit.path for hit in matches.hits}, key=lambda path: (not language_of(path), path))
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    deadline = time.monotonic() + limits.SEARCH_SECONDS
    places: list[tuple[File, Place]] = []
    words: list[tuple[File, int]] = []
    problem = matches.problem
    for file, found in _parsed(searched, paths, name, deadline, definitions=definitions):
        if found is not None:
            places += [(file, place) for place in found]
        elif len(words) <= limits.SEARCH_HITS:
            lines = enumerate(file.lines, 1)
            words += [(file, number) for number, line in lines if word.search(line.replace(MASK, " "))]
        if len(places) > _PLACES:
            break
    if time.monotonic() > deadline:
        problem = STOPPED
    room = _WORDS_BESIDE_PLACES if places else limits.SEARCH_HITS
    is_cut = len(places) > _PLACES or len(paths) >= _CANDIDATE_FILES
    whole = places[:_WHOLE_DEFINITIONS] if definitions else []
    if not (places or words or is_cut or problem):
        searched.require_files(query.path)
        return f"No {query.find} of `{name}` found by syntax. A search without `find` also sees strings."
    answer = sections(
        *(_definition(file, place, shown) for file, place in whole),
        _places(places[len(whole) : _PLACES], 0 if definitions else LINES_AROUND),
        "This is cut: there may be more. Narrow the path." if is_cut else "",
        _words(words, room),
        problem,
    )
    # A range of lines always follows an empty row, which is how it is known in a stored result.
    return f"\n{answer}" if whole else answer


def _parsed(
    searched: Searched, paths: list[str], name: str, deadline: float, *, definitions: bool
) -> Iterator[tuple[File, list[Place] | None]]:
    """The masked text is parsed, so that a masked value is never a name."""
    files = head_files(searched.repository, searched.source, paths)
    while time.monotonic() <= deadline and (batch := list(islice(files, _FILES_AT_ONCE))):
        texts = ((file.path, "\n".join([*file.lines, ""])) for file in batch if language_of(file.path))
        sources = {path: text for path, text in texts if len(text) <= _PARSED_CHARS}
        answers = find_name(name, list(sources.items()), deadline - time.monotonic(), definitions=definitions)
        found = dict(zip(sources, answers, strict=True))
        yield from ((file, found.get(file.path)) for file in batch)


def _definition(file: File, place: Place, shown: ShownLines) -> str:
    end = min(place.last, len(file.lines))
    last = min(end, place.first + _DEFINITION_LINES - 1)
    notes = [f"In {limits.clip(place.owner, _OWNER_CHARS)}."] if place.owner else []
    if last < end:
        notes.append(f"This is cut: the definition ends at line {end}.")
    return sections(shown.excerpt(file, place.first, last), " ".join(notes))


def _places(places: list[tuple[File, Place]], reach: int) -> str:
    rows = []
    for file, in_file in groupby(places, lambda each: each[0]):
        rows.append(heading_of(file.path))
        for owner, group in groupby((place for _, place in in_file), lambda place: place.owner):
            rows.append(f"in {limits.clip(owner, _OWNER_CHARS)}:" if owner else "outside functions:")
            rows += rows_around(file.lines, [place.line for place in group], reach)
    return "\n".join(["More definitions, one line of each:", *rows] if rows and not reach else rows)


def _words(words: list[tuple[File, int]], room: int) -> str:
    if not words:
        return ""
    rows = ["A plain word search, in files that have no grammar or did not parse:"]
    for file, group in groupby(words[:room], lambda each: each[0]):
        rows += [heading_of(file.path), *rows_around(file.lines, [number for _, number in group], 0)]
    if len(words) > room:
        rows.append("This is cut: there are more such words. Narrow the path.")
    return "\n".join(rows)
