"""Chooses and writes what people and linters have already said, for the reviewers."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence

from reviewbot.core import limits
from reviewbot.core.background import Background
from reviewbot.core.masking.secrets import mask
from reviewbot.core.plan import Source
from reviewbot.core.quoting import shown
from reviewbot.core.remarks import LintResult, OpenThread, Said
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.scope import Scope
from reviewbot.resources import prompt

_THREADS_SHOWN = 15
_LINTS_SHOWN = 30
_LINTS_KEPT = 500
_NAME_CHARS = 80
_PATH_CHARS = 1_000
_MESSAGE_CHARS = 240
_LEVELS = ("error", "warning", "note")


def with_remarks(repository: Repository, source: Source, scope: Scope) -> tuple[Source, dict[str, Said]]:
    """The source with the remarks as background, and those that can save a thread, by id.

    Only remarks on files that are sent are shown, so none on a withheld one.
    """
    sent = {file.path for file in scope.files}
    lints = _on_changed_lines(repository, source, scope)
    threads = [thread for thread in source.threads if thread.path is None or thread.path in sent]
    # The author's own come last, so that they cannot crowd out the others.
    threads.sort(key=lambda thread: (thread.comments[0].by_change_author, thread.path is None))
    results = [result for result in lints if result.path in sent]

    by_id = {}
    lines: list[str] = []
    for number, thread in enumerate(threads[:_THREADS_SHOWN], 1):
        first = thread.comments[0]
        lines += _thread_lines(f"T{number}", thread)
        # The author may not choose which findings go without a thread.
        if thread.path and not first.by_change_author:
            by_id[f"T{number}"] = Said(by=first.by, path=thread.path, note=thread.note)
    for number, result in enumerate(results[:_LINTS_SHOWN], 1):
        by_id[f"L{number}"] = Said.by_linter(result)
        what = f"{result.tool} {result.rule}".strip()
        lines.append(f"L{number} {shown(result.path)}:{result.line} {result.level}, {what}: {result.message}")
    if more := len(threads[_THREADS_SHOWN:]) + len(results[_LINTS_SHOWN:]):
        lines.append(f"and {more} more")

    background = list(source.background)
    if lines:
        note = prompt("addenda/remarks") + (f" {prompt('addenda/remark_ids')}" if by_id else "")
        heading = "What people and linters have said"
        background.append(Background(heading=heading, text="\n".join(lines), note=note))
    return source.model_copy(update={"background": background, "lints": lints, "threads": []}), by_id


def _thread_lines(name: str, thread: OpenThread) -> Iterator[str]:
    """One line a comment, so that none can pass for another remark."""
    place = (
        shown(thread.path) + (f":{thread.line}" if thread.line else "") if thread.path else "the whole change"
    )
    for label, comment in zip((f"{name} {place}", f"{name} latest reply"), thread.comments, strict=False):
        who = _one_line(comment.by, _NAME_CHARS) + (" (the author)" if comment.by_change_author else "")
        yield f"{label}, {who}: {_one_line(comment.text, limits.FINDING_CHARS)}"


def _one_line(text: str, most: int) -> str:
    return limits.clip(" ".join(mask(text).split()), most)


def _on_changed_lines(repository: Repository, source: Source, scope: Scope) -> list[LintResult]:
    """The most severe first."""
    if not source.lints:
        return []
    added = {
        file.path: [line.new for hunk in file.hunks for line in hunk.lines if line.kind == "+"]
        for file in scope.whole
    }
    named = {result.path for result in source.lints}
    paths = {path: _changed_file(repository, source.version.head, path, added, scope) for path in named}
    found = [
        result
        for result in dict.fromkeys(source.lints)
        if _covers_any(result, added.get(paths[result.path], ()))
    ]
    found.sort(key=lambda result: _LEVELS.index(result.level))
    return [
        result.model_copy(
            update={
                "path": paths[result.path],
                "tool": _one_line(result.tool, _NAME_CHARS),
                "rule": _one_line(result.rule, _NAME_CHARS),
                "message": _one_line(result.message, _MESSAGE_CHARS),
            }
        )
        for result in found[:_LINTS_KEPT]
    ]


def _covers_any(result: LintResult, lines: Sequence[int]) -> bool:
    index = bisect_left(lines, result.line)
    return index < len(lines) and lines[index] <= max(result.line, result.last_line or 0)


def _changed_file(repository: Repository, head: str, path: str, changed: Container[str], scope: Scope) -> str:
    """An absolute path from another machine means the longest of its endings that the head has."""
    if not path.startswith("/"):
        return path
    if not path.isprintable() or len(path) > _PATH_CHARS:
        return ""
    parts = path.split("/")
    endings = ["/".join(parts[start:]) for start in range(1, len(parts))]
    if not any(ending in changed for ending in endings) or any(map(scope.private, endings)):
        return ""
    contents = repository.read([f"{head}:{ending}" for ending in endings], limit=1)
    return next((ending for ending, text in zip(endings, contents, strict=True) if text is not None), "")
