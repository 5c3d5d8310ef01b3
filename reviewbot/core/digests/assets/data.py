"""A large, new file of records: a marked sample. Configuration is never sampled."""

import csv
import io
import re
from collections import Counter

from reviewbot.core import limits
from reviewbot.core.digests.assets import json_strings
from reviewbot.core.digests.assets.markup import has_script
from reviewbot.core.digests.assets.rows import if_shorter, is_larger
from reviewbot.core.digests.assets.samples import is_named, sample
from reviewbot.core.digests.digester import Digester, FileVersions
from reviewbot.core.files import paths
from reviewbot.core.files.diff import Digest, FilePatch

_TABLES = (".csv", ".tsv")
_JSON_LINES = (".jsonl", ".ndjson")
_LEAST_RECORDS = 50
_MOST_ODD_ROWS = 5
_WORD_LIST = re.compile(r"(?:[\w'-]*+\r?\n)*+[\w'-]*+")
_FIXTURE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:fixtures?|test[-_]?data|datasets?)_*/")
_CONFIGURATION_NAME = re.compile(
    r"(?i)polic(?:y|ies)|config|settings|manifest|requirements|constraints|permission|(?:allow|deny|block|white|black)[-_]?list"
    r"|(?<![a-z])(?:acls?|iam|rbac|roles|rules|routes|redirects|flags|schema|lock)(?![a-z])"
)
# Fields by which a record says what to run, to install or to allow.
_INSTRUCTING_FIELD = re.compile(
    r"(?i)(?:scripts?|commands?|cmd|exec|run|entrypoint|hooks|\w*dependencies|resolved|integrity|checksum|sha256"
    r"|tarball|registry|effect|principal|permissions?|apiVersion|\$schema|openapi|swagger)"
)
_KEY = re.compile(r'"([\w$]{1,30})"\s*+:')
_ESCAPED_ASCII = re.compile(r"\\u00([2-7][0-9a-fA-F])")
_FORMULA = re.compile(r"""(?:^|[,;\t])[" ]{0,9}(?:=|[-+@][^,;\t(|]{0,40}+[(|])""")
_DOWNLOAD = re.compile(r"(?i)://[^\s\"',]{1,300}\.(?:m?js|sh|ps1|exe|whl|jar|zip|tgz|gz|git)\b")


def _applies(file: FilePatch) -> bool:
    return (
        (
            is_named(file, *_TABLES, *_JSON_LINES, ".json", ".geojson")
            or (is_named(file, ".txt") and bool(_FIXTURE_FOLDER.search(file.path)))
        )
        and is_larger(file, limits.GUESSED_FILE_BYTES)
        and not any(
            _CONFIGURATION_NAME.search(path) or _is_sensitive(path) or paths.is_lock_file(path)
            for path in (file.path, file.old_path)
        )
    )


def _is_sensitive(path: str) -> bool:
    """A word such as `auth` in a fixture's path says only what is tested."""
    if paths.is_test_data(path):
        return paths.is_ci(path) or paths.is_secret_file(path)
    return paths.is_sensitive(path)


def _write(change: FileVersions, room: int) -> Digest | None:
    path = change.file.path.lower()
    try:
        fields = [_fields(path, text.removeprefix("\ufeff")) for text in (change.old, change.new) if text]
    except (ValueError, csv.Error):
        return None
    if any(_INSTRUCTING_FIELD.fullmatch(field.strip()) for side in fields for field in side):
        return None
    if change.old:
        # Programs already act on these records, and one changed value looks like all the others.
        return Digest("data", "", faithful=False)
    is_table = path.endswith(_TABLES)
    note = sample(change, room, lambda line: _may_run(line) or (is_table and bool(_FORMULA.search(line))))
    if is_table and change.new:
        _, odd = _table(change.new.removeprefix("\ufeff"))
        if odd:
            note = "\n".join((note, "All rows that do not fit the columns:", *odd))
    if is_table and fields:
        note = f"Columns: {', '.join(fields[-1])}\n{note}"
    return if_shorter(change.file, Digest("data", note))


def _may_run(line: str) -> bool:
    line = _unescaped(line)
    return has_script(line) or bool(_DOWNLOAD.search(line))


def _unescaped(text: str) -> str:
    return _ESCAPED_ASCII.sub(lambda found: chr(int(found[1], 16)), text).replace("\\/", "/")


def _fields(path: str, text: str) -> list[str]:
    """Raises ValueError unless the text is what its name says."""
    if path.endswith(_TABLES):
        return _table(text)[0]
    if path.endswith(".txt"):
        if not _WORD_LIST.fullmatch(text):
            raise ValueError("This is not a list of words.")
        return []
    if path.endswith(_JSON_LINES):
        for line in filter(str.strip, text.split("\n")):
            json_strings.load(line)
    else:
        document = json_strings.load(text)
        parts = list(document.values()) if isinstance(document, dict) else [document]
        is_records = bool(parts) and all(map(_is_records, parts))
        if not (is_records or path.endswith(".geojson") or _FIXTURE_FOLDER.search(path)):
            raise ValueError("This JSON may be configuration.")
    return list(set(_KEY.findall(_unescaped(text))))


def _is_records(value: object) -> bool:
    return isinstance(value, list) and sum(isinstance(x, dict) for x in value) >= _LEAST_RECORDS


def _table(text: str) -> tuple[list[str], list[str]]:
    """The columns, and the few rows of another width."""
    first = next((line for line in text.split("\n") if not line.startswith("#")), "")
    delimiter = max(",\t;", key=first.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    rows = {reader.line_num: row for row in reader if row}  # noqa: B035 (it advances with each row)
    widths = Counter(map(len, rows.values()))
    width = max(widths, key=widths.__getitem__, default=1)
    odd = [f"{number} {delimiter.join(row)}" for number, row in rows.items() if len(row) != width]
    if width == 1 or len(odd) > min(_MOST_ODD_ROWS, len(rows) // _LEAST_RECORDS) or text.startswith("#!"):
        raise ValueError("This is not a table.")
    return next(row for row in rows.values() if len(row) == width), odd


DATA = Digester(_applies, _write)
