"""Searches the head for text. Masked values match nothing, or a model could spell one out by asking.

Nor may a right guess show as an error, a timeout or a limit that is met. So only hits that are shown are counted.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from textwrap import dedent

from reviewbot.core import limits
from reviewbot.core.change.selection import Privacy
from reviewbot.core.files.text import BYTE_ORDER_MARKS, decode, decode_losslessly
from reviewbot.core.masking.secrets import MASK
from reviewbot.core.plan import Source
from reviewbot.core.quoting import safe_lines, shown
from reviewbot.git.repository import Repository
from reviewbot.git.search import HIT_BYTES, Matches, refusal
from reviewbot.git.subprocesses import GitTimeout
from reviewbot.jobs.change.file_lines import File, file_of
from reviewbot.jobs.change.line_matcher import LineMatcher
from reviewbot.jobs.change.shown_lines import heading_of
from reviewbot.llm.tools import Query

LINES_AROUND = 2
MORE = "There are more matches. Narrow the pattern or the path."
STOPPED = f"The search was stopped after {limits.SEARCH_SECONDS:g} seconds. Narrow it."
_FEW_HITS = 8
_HIT_CHARS = 200
_HITS_IN_A_FILE = 12
_SNIFF_BYTES = 8_000
_REGEX_SIGNS = frozenset("|\\*+?^$[")
_CLASS_OR_ESCAPE = re.compile(r"\[(?:\\.|[^\]\\])*+\]?|\\.")


@dataclass(frozen=True)
class Searched:
    """The files that one query covers."""

    repository: Repository
    source: Source
    private: Privacy
    globs: list[str]

    def files_with_word(self, word: str, limit: int) -> Matches:
        head = self.source.version.head
        found = self.repository.search(
            head, [word], word=True, globs=self.globs, limit=limit, per_file=1, hidden=self.private
        )
        if found.problem and not found.hits:
            raise ValueError(found.problem)
        return found

    def require_files(self, path: str) -> None:
        """A model takes "No match" for proof, so a search that could not have matched raises."""
        if not self.globs:
            return
        files = self.repository.files_named(self.source.version.head, self.globs)
        if not files:
            raise ValueError(
                f"The path `{shown(path)}` names no file, so nothing was searched. Give one folder, "
                "file or glob from the root, or no path. A glob may use *, **, ?, [abc] and {a,b}."
            )
        if all(map(self.private, files)):
            raise ValueError("The files at this path are withheld from reviews, so nothing was searched.")


def search_text(searched: Searched, query: Query) -> str:
    if problem := refusal([query.pattern], searched.globs):
        raise ValueError(problem)
    matcher = LineMatcher(query.pattern, regex=query.regex, deadline=time.monotonic() + limits.SEARCH_SECONDS)
    more, room = False, limits.SEARCH_HITS
    brief: list[str] = []
    full: list[str] = []
    try:
        for path, content, text in _texts(searched, query):
            if len(content) == limits.SEARCH_FILE_BYTES:
                problem = f"Only the first {limits.SEARCH_FILE_BYTES:,} bytes of {shown(path)} were searched."
            lines = matcher.lines(text)
            if not (first := next(lines, None)):
                continue
            started = time.monotonic()
            file = file_of(searched.repository, searched.source, path, content[: limits.FILE_BYTES])
            # A right guess at a masked value must not bring the deadline nearer.
            matcher.deadline += time.monotonic() - started
            most = room if searched.globs else min(room, _HITS_IN_A_FILE)
            hits = dict(islice(_shown(chain([first], lines), file, matcher), most + 1))
            kept = list(hits)[:most]
            more |= len(hits) > most
            room -= len(kept)
            if kept:
                brief += [heading_of(path), *(_row(number, hits[number].strip()) for number in kept)]
                full += [heading_of(path), *rows_around(file.lines, kept, LINES_AROUND)]
                full += [_row(number, hits[number].strip()) for number in kept if number > len(file.lines)]
            if more and not room:
                break
    except (TimeoutError, GitTimeout):
        problem = STOPPED
    rows = full if limits.SEARCH_HITS - room <= _FEW_HITS else brief
    return "\n".join(filter(None, [*rows, MORE if more else "", problem])) or _no_match(searched, query)


def rows_around(lines: Sequence[str], numbers: Sequence[int], reach: int) -> list[str]:
    """Each line with its number, once, without blank lines or the margin that all share."""
    near = {each for number in numbers for each in range(number - reach, number + reach + 1)}
    wanted = {each for each in near if 1 <= each <= len(lines) and lines[each - 1].strip()}
    chosen = sorted(wanted.union(number for number in numbers if number <= len(lines)))
    texts = dedent("\n".join(lines[number - 1] for number in chosen)).split("\n")
    return [_row(number, text) for number, text in zip(chosen, texts, strict=False)]


def _row(number: int, text: str) -> str:
    return f"{number} {limits.clip(text.rstrip(), _HIT_CHARS)}"


def _texts(searched: Searched, query: Query) -> Iterator[tuple[str, bytes, bytes]]:
    """The path, the content and the searchable text of each file that has any."""
    named = searched.repository.files_named(searched.source.version.head, searched.globs)
    files = {path: blob for path, blob in named.items() if not searched.private(path)}
    with closing(searched.repository.each_blob(list(files.values()), limits.SEARCH_FILE_BYTES)) as contents:
        for path, content in zip(files, contents, strict=True):
            if content and (text := _searchable(content, query)):
                yield path, content, text


def _searchable(content: bytes, query: Query) -> bytes:
    """As UTF-8. Empty if it is binary."""
    is_wide = content[:2] in BYTE_ORDER_MARKS
    if b"\0" in content[:_SNIFF_BYTES] and not is_wide:
        return b""
    if content.isascii():
        return content
    # Guessing an encoding is slow, and an ASCII pattern needs no guess.
    if query.pattern.isascii() and not is_wide:
        return decode_losslessly(content).removeprefix("\ufeff").encode()
    return decode(content).text.encode()


def _shown(lines: Iterator[tuple[int, bytes]], file: File, matcher: LineMatcher) -> Iterator[tuple[int, str]]:
    """Those that match outside their masks, as the model sees them."""
    for number, raw in lines:
        # A very large file is searched past the end of what is read of it.
        in_reach = number <= len(file.lines)
        line = file.lines[number - 1] if in_reach else safe_lines([decode_losslessly(raw[:HIT_BYTES])])[0]
        if MASK not in line or matcher.matches_outside_masks(raw, line):
            yield number, line


def _no_match(searched: Searched, query: Query) -> str:
    searched.require_files(query.path)
    if query.regex and r"\n" in _CLASS_OR_ESCAPE.findall(query.pattern):
        raise ValueError(r"A search sees one line at a time, so \n never matches. Search for one line.")
    if not query.regex and _REGEX_SIGNS.intersection(query.pattern):
        return "No match for this literal text. For a regular expression, set `regex`."
    return "No match."
