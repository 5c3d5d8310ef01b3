"""A file's lines as every reading tool shows them: decoded, and masked as a whole before any is cut out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from reviewbot.core.digests.assets.notebooks import without_pictures
from reviewbot.core.files.paths import is_notebook
from reviewbot.core.files.text import UTF_8, decode, decode_versions
from reviewbot.core.plan import Source
from reviewbot.core.quoting import text_lines
from reviewbot.git.repository import Repository

# A job's reviewers read the same few files, and each read masks the whole file.
_remembered_lines = lru_cache(maxsize=64)(text_lines)
_REMEMBERED_BYTES = 200_000
_FILES_IN_MEMORY = 16


class File(NamedTuple):
    path: str
    lines: list[str]
    encoding: str


def file_of(repository: Repository, source: Source, path: str, content: bytes, *, base: bool = False) -> File:
    text, encoding = decode(content)
    if encoding not in UTF_8:
        # A guess rests on both versions, as it does in the file's patch.
        both = repository.read([f"{source.version.base}:{path}", f"{source.version.head}:{path}"])
        text, encoding = decode_versions([each or b"" for each in both])[0 if base else 1]
    lines = _remembered_lines(text) if len(text) <= _REMEMBERED_BYTES else text_lines(text)
    return File(path, [without_pictures(line) for line in lines] if is_notebook(path) else lines, encoding)


def head_files(repository: Repository, source: Source, paths: Sequence[str]) -> Iterator[File]:
    for start in range(0, len(paths), _FILES_IN_MEMORY):
        batch = paths[start : start + _FILES_IN_MEMORY]
        contents = repository.read([f"{source.version.head}:{path}" for path in batch])
        for path, content in zip(batch, contents, strict=True):
            yield file_of(repository, source, path, content or b"")
