"""Searches the head for text. Masked values match nothing, or a model could spell one out by asking."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import dedent

import re2

from reviewbot.core import limits
from reviewbot.core.change.selection import Privacy
from reviewbot.core.masking.secrets import MASK
from reviewbot.core.plan import Source
from reviewbot.core.quoting import safe_lines, shown
from reviewbot.git.repository import Repository
from reviewbot.git.search import Matches
from reviewbot.jobs.change.file_lines import head_files
from reviewbot.jobs.change.shown_lines import heading_of
from reviewbot.llm.tools import Query

LINES_AROUND = 2
MORE = "There are more matches. Narrow the pattern or the path."
STOPPED = f"The search was stopped after {limits.SEARCH_SECONDS:g} seconds. Narrow it."
_FEW_HITS = 8
_HIT_CHARS = 200
_HITS_IN_A_FILE = 12
# git is asked for this many times the hits that are shown, so that those in masked values move no limit.
_SPARE = 10
_REGEX_SIGNS = frozenset("|\\*+?^$[")
_CLASS_OR_ESCAPE = re.compile(r"\[(?:\\.|[^\]\\])*+\]?|\\.")


@dataclass(frozen=True)
class Searched:
    """The files that one query covers."""

    repository: Repository
    source: Source
    private: Privacy
    globs: list[str]

    def matches(self, pattern: str, *, regex: bool, word: bool, limit: int, per_file: int | None) -> Matches:
        found = self.repository.search(
            self.source.version.head,
            [pattern],
            regex=regex,
            word=word,
            globs=self.globs,
            limit=limit,
            per_file=per_file,
            hidden=self.private,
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
    per_file = None if searched.globs else _HITS_IN_A_FILE
    matches = searched.matches(
        query.pattern,
        regex=query.regex,
        word=False,
        limit=limits.SEARCH_HITS * _SPARE,
        per_file=per_file and per_file * _SPARE,
    )
    by_path: dict[str, dict[int, str]] = {}
    for hit in matches.hits:
        by_path.setdefault(hit.path, {})[hit.line] = hit.text
    outside_masks = _matcher(query)
    deadline = time.monotonic() + limits.SEARCH_SECONDS
    more, problem, room = matches.more, matches.problem, limits.SEARCH_HITS
    brief: list[str] = []
    full: list[str] = []
    for file in head_files(searched.repository, searched.source, list(by_path)):
        # git also searches past the end of what is read of a very large file.
        hits = {
            number: file.lines[number - 1] if number <= len(file.lines) else safe_lines([text])[0]
            for number, text in by_path[file.path].items()
        }
        numbers = [number for number, line in hits.items() if MASK not in line or outside_masks(line)]
        kept = numbers[:per_file][:room]
        more |= kept != numbers
        room -= len(kept)
        if kept:
            brief += [heading_of(file.path), *(_row(number, hits[number].strip()) for number in kept)]
            full += [heading_of(file.path), *rows_around(file.lines, kept, LINES_AROUND)]
            full += [_row(number, hits[number].strip()) for number in kept if number > len(file.lines)]
        if more and not room:
            break
        if time.monotonic() > deadline:
            problem = STOPPED
            break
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


def _matcher(query: Query) -> Callable[[str], bool]:
    """Whether the query matches a line without touching its masks. Lookarounds could, and RE2 refuses them."""
    options = re2.Options()
    options.literal = not query.regex
    options.never_nl = True
    options.log_errors = False
    try:
        pattern = re2.compile(query.pattern.encode(errors="replace"), options)
    except re2.error:
        return lambda _: False
    return lambda line: bool(pattern.search(line.replace(MASK, "\n").encode()))


def _no_match(searched: Searched, query: Query) -> str:
    searched.require_files(query.path)
    if query.regex and r"\n" in _CLASS_OR_ESCAPE.findall(query.pattern):
        raise ValueError(r"A search sees one line at a time, so \n never matches. Search for one line.")
    if not query.regex and _REGEX_SIGNS.intersection(query.pattern):
        return "No match for this literal text. For a regular expression, set `regex`."
    return "No match."
