"""git grep, bounded in output, memory and time."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewbot.core.files.text import BYTE_ORDER_MARKS, LEGACY, decode_losslessly
from reviewbot.core.limits import SEARCH_CHARS, SEARCH_GLOBS, SEARCH_SECONDS
from reviewbot.git.pathspecs import decode_path, spellings
from reviewbot.git.subprocesses import Git, GitError, GitTimeout, Output

HIT_BYTES = 2000
_LARGEST_ALLOCATION = "256m"  # git grep holds a whole file in memory.
_FOREIGN_LETTERS = re.compile(r"[^\x00-\x7f]")
_ERE_SIGN = re.compile(rb"[\\\[^{|]")
_ALTERNATIVES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")


class Hit(NamedTuple):
    path: str
    line: int
    text: str


class Matches(NamedTuple):
    hits: list[Hit]
    more: bool = False
    problem: str = ""


def grep(
    git: Git,
    rev: str,
    patterns: Sequence[str],
    *,
    flags: Sequence[str],
    globs: Sequence[str],
    limit: int,
    per_file: int | None,
    hidden: Callable[[str], bool],
) -> Matches:
    if problem := refusal(patterns, globs):
        return Matches([], problem=problem)
    args: list[str | bytes] = ["grep", "-z", "-n", "-I", "--threads=2", *flags]
    if per_file is not None:
        args.append(f"--max-count={per_file + 1}")  # One more shows that there are more.
    args += [b"-e" + pattern.encode(errors="replace") for pattern in patterns]
    args += [rev, "--", *(spec for glob in globs for spec in _pathspecs(glob))]
    hits: list[Hit] = []
    seen: Counter[str] = Counter()
    more = False
    try:
        with _bounded(git).stream(*args, ok=(0, 1)) as output:
            for hit in _read_hits(output, rev):
                if hidden(hit.path):
                    continue
                if len(hits) >= limit:
                    return Matches(hits, more=True)
                seen[hit.path] += 1
                if per_file is not None and seen[hit.path] > per_file:
                    more = True
                else:
                    hits.append(hit)
    except GitTimeout:
        problem = f"The search was stopped after {SEARCH_SECONDS:g} seconds. Narrow it."
    except GitError as error:
        problem = error.detail.removeprefix("fatal: ")
    return Matches(hits, more, problem)


def files_in_other_encodings(git: Git, rev: str, patterns: Sequence[str], globs: Sequence[str]) -> list[str]:
    """Those in which git may miss a pattern: UTF-16, and any that hold a letter of it in an older encoding."""
    letters = {found[0] for pattern in patterns if (found := _FOREIGN_LETTERS.search(pattern))}
    spelled = {letter.encode(encoding, "ignore") for letter in letters for encoding in LEGACY} - {b""}
    wanted = [b"^" + mark for mark in BYTE_ORDER_MARKS] + [_ERE_SIGN.sub(rb"\\\g<0>", raw) for raw in spelled]
    specs = [spec for glob in globs for spec in _pathspecs(glob)]
    command = ("grep", "-z", "-l", "--text", "--threads=2", "--extended-regexp")
    expressions = [b"-e" + raw for raw in wanted]
    names = _bounded(git).run(*command, *expressions, rev, "--", *specs, ok=(0, 1)).split(b"\0")[:-1]
    return [decode_path(name).removeprefix(f"{rev}:") for name in names]


def _bounded(git: Git) -> Git:
    return replace(git, timeout=SEARCH_SECONDS, env={**git.env, "GIT_ALLOC_LIMIT": _LARGEST_ALLOCATION})


def expand_braces(glob: str) -> list[str]:
    """git has no `{a,b}`. The glob itself comes first, since a file's name may hold braces."""
    pending = [glob]
    expanded = [glob]
    while pending and len(pending) + len(expanded) <= SEARCH_GLOBS:
        current = pending.pop()
        if found := _ALTERNATIVES.search(current):
            choices = found[1].split(",")[:SEARCH_GLOBS]
            pending += [current[: found.start()] + each.strip() + current[found.end() :] for each in choices]
        else:
            expanded.append(current)
    if pending:
        raise ValueError("The path has too many alternatives. Use `*`, or several queries.")
    return list(dict.fromkeys(expanded))


def files_named(git: Git, rev: str, globs: Sequence[str]) -> dict[str, str]:
    """The blobs that a search in these globs covers, by path. Like git grep, it leaves out links and submodules."""
    empty = git.text("hash-object", "-t", "tree", "--stdin")
    specs = [spec for glob in globs for spec in _pathspecs(glob)]
    # ls-tree takes no globs.
    records = git.run("diff-tree", "-r", "-z", "--raw", empty, rev, "--", *specs).split(b"\0")
    entries = zip((record.split() for record in records[::2]), records[1::2], strict=False)
    return {decode_path(path): raw[3].decode() for raw, path in entries if raw[1].startswith(b"100")}


def refusal(patterns: Sequence[str], globs: Sequence[str]) -> str:
    if not patterns or any(not pattern or "\n" in pattern or "\0" in pattern for pattern in patterns):
        return "Each pattern must be one line of text, and not empty."
    if sum(map(len, [*patterns, *globs])) > SEARCH_CHARS:
        return f"The patterns and globs are longer than {SEARCH_CHARS:,} characters."
    if not all(map(_pathspecs, globs)):
        return "Each glob must be a path inside the repository."
    if any("**" in part and part != "**" for glob in globs if "/" in glob for part in glob.split("/")):
        return "`**` must stand alone between slashes, as in `src/**/*.py`."
    return ""


def _pathspecs(glob: str) -> list[bytes]:
    anywhere = b"" if "/" in glob.rstrip("/") else b"**/"
    path = glob.removeprefix("./").strip("/")
    if path in ("", "."):
        path = "*"
    return [b":(glob)" + anywhere + raw + under for raw in spellings(path) for under in (b"", b"/**")]


def _read_hits(output: Output, rev: str) -> Iterator[Hit]:
    while output.more():
        name = output.until(b"\0")
        number = output.until(b"\0")
        text = output.until(b"\n", HIT_BYTES)
        if not output.ended:  # Otherwise git was stopped in the middle of this hit.
            yield Hit(decode_path(name).removeprefix(f"{rev}:"), int(number), decode_losslessly(text))
