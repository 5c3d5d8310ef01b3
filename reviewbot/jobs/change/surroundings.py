"""Fetches the context that saves reviewers a call: the uses of changed names."""

from collections.abc import Sequence
from posixpath import splitext

from reviewbot.core.files import paths
from reviewbot.core.files.diff import FilePatch
from reviewbot.core.prompting import context
from reviewbot.git.repository import Repository
from reviewbot.jobs.change.scope import Scope

_HITS = 400


def uses(repository: Repository, head: str, scope: Scope, part: Sequence[FilePatch]) -> str:
    names = context.changed_names(part)
    if not names:
        return ""
    kinds = sorted(
        {f"*{suffix}" for file in part if paths.is_code(file.path) and (suffix := splitext(file.path)[1])}
    )

    def ignored(path: str) -> bool:
        return scope.private(path) or paths.is_vendored(path) or paths.is_test(path)

    found = repository.search(head, names, word=True, globs=kinds, limit=_HITS, hidden=ignored)
    # A list that was cut off would mislead.
    return "" if found.more or found.problem else context.uses_block(names, found.hits, part)
