"""Copies an installation from SQLite to PostgreSQL, and checks the copy before it is committed."""

import hashlib
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, func, inspect, literal, select, table, text
from sqlalchemy.exc import DBAPIError

from reviewbot.core.errors import SetupError, TransientError
from reviewbot.store.database import Database, database_url
from reviewbot.store.schema import Base

_BATCH = 500
# PostgreSQL refuses these in text, and cannot search JSON that holds one.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Row = dict[str, Any]


@dataclass(frozen=True)
class Copied:
    table: str
    rows: int
    # The rows in which U+FFFD replaced a character that PostgreSQL cannot store.
    changed: int


@dataclass
class _Tally:
    """A sum of hashes, since the two databases sort text differently."""

    rows: int = 0
    digest: int = 0

    def add(self, batch: list[Row]) -> None:
        self.rows += len(batch)
        self.digest += sum(int.from_bytes(hashlib.sha256(ascii(row).encode()).digest()) for row in batch)


def copy_database(source_url: str, target_url: str, progress: Callable[[Copied], None]) -> None:
    target = _target(target_url)
    source = _source(source_url)
    try:
        with _naming_the_target():
            with target.read() as session:
                _require_empty(session.connection())
            target.ready(upgrade=True)
        source.ready()
        # The source's write lock keeps it as it is until the target has committed.
        with source.write() as reading, _naming_the_target(), target.write() as writing:
            _copy_tables(reading.connection(), writing.connection(), progress)
    finally:
        source.engine.dispose()
        target.engine.dispose()


def _source(url: str) -> Database:
    source = Database(url)
    if not source.sqlite:
        raise SetupError("The source must be SQLite. Unset REVIEWBOT_DATABASE_URL, or point it at the file.")
    path = Path(database_url(url).database or "")
    if not path.is_file():
        raise SetupError(
            f"There is no database at {path}. Check REVIEWBOT_DATA_DIR and REVIEWBOT_DATABASE_URL."
        )
    _require_stopped(path)
    return source


def _target(url: str) -> Database:
    advice = "The target must look like postgresql://user:password@host/name, with %40 for an @ in the login."
    try:
        target = Database(url)
    except SetupError:
        raise SetupError(advice) from None
    # After a second @, a part of the password would be taken for the host, which errors name.
    if target.sqlite or url.count("@") > 1:
        raise SetupError(advice)
    return target


@contextmanager
def _naming_the_target() -> Iterator[None]:
    try:
        yield
    except (SetupError, TransientError) as error:
        raise type(error)(str(error).replace("REVIEWBOT_DATABASE_URL", "the target's URL")) from None
    except DBAPIError as error:
        raise SetupError(f"The target refused: {_cause(error)}. Nothing was copied.") from None


def _require_stopped(path: Path) -> None:
    """With a write-ahead log, SQLite gives this lock only if no other connection is open, even an idle one."""
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
            connection.execute("SELECT version_num FROM alembic_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise SetupError(
                f"The service or another program is still running with {path} open. Stop it first."
            ) from None
        raise SetupError(f"{path} cannot be used as reviewbot's database: {error}.") from None


def _require_empty(target: Connection) -> None:
    """Tables without rows are fine: `db upgrade` makes them, and so does a copy that failed."""
    for name in sorted(set(inspect(target).get_table_names()) - {"alembic_version"}):
        if target.scalar(select(literal(1)).select_from(table(name)).limit(1)):
            raise SetupError(f"The target is not empty: its table {name} has rows. Give a new database.")


def _copy_tables(source: Connection, target: Connection, progress: Callable[[Copied], None]) -> None:
    tables = Base.metadata.sorted_tables
    target.execute(text(f"LOCK TABLE {', '.join(each.name for each in tables)} IN EXCLUSIVE MODE"))
    _require_empty(target)
    for each in tables:
        progress(_copy_table(each, source, target))


def _copy_table(rows: Table, source: Connection, target: Connection) -> Copied:
    sent, arrived = _Tally(), _Tally()
    changed = 0
    try:
        for batch in _batches(source, rows):
            storable = [_storable(row) for row in batch]
            changed += sum(new != old for new, old in zip(storable, batch, strict=True))
            target.execute(rows.insert(), storable)
            sent.add(storable)
    except (DBAPIError, ValueError) as error:
        raise SetupError(
            f"Table {rows.name} cannot be copied: {_cause(error)}. Nothing was copied."
        ) from None
    for batch in _batches(target, rows):
        arrived.add(batch)
    if arrived != sent or arrived.rows != source.scalar(select(func.count()).select_from(rows)):
        raise SetupError(f"Table {rows.name} differs in the target from the source. Nothing was copied.")
    if (key := rows.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(rows.name, key.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
    # Without statistics, the first queries would be planned for empty tables.
    target.execute(text(f"ANALYZE {rows.name}"))
    return Copied(rows.name, arrived.rows, changed)


def _batches(connection: Connection, rows: Table) -> Iterator[list[Row]]:
    """By key, so that a job comes before its shadow."""
    query = select(rows).order_by(*rows.primary_key).execution_options(yield_per=_BATCH)
    with connection.execute(query) as result:
        for batch in result.mappings().partitions(_BATCH):
            yield [dict(row) for row in batch]


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable(name): _storable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    if isinstance(value, str) and _UNSTORABLE.search(value):
        return _UNSTORABLE.sub("\ufffd", value)
    return value


def _cause(error: Exception) -> str:
    """The later lines can quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]
