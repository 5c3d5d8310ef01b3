"""What a backtest keeps in its folder, beside the files of an evaluation."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from reviewbot.core.errors import SetupError
from reviewbot.insights.backtest.candidates import History
from reviewbot.insights.records import find_record

SEARCH = "search.json"
CASES = "cases.json"
CHARGES = "charges.jsonl"
_IGNORE = ".gitignore"
_IGNORE_ALL = "# The folder of a reviewbot backtest.\n*\n"


class Period(BaseModel):
    """The options that choose the history, as they were typed."""

    since: str | None
    until: str | None
    branch: str | None


class Search(BaseModel):
    """It is kept, so that a run resumes on the same changes though the clone and the date have moved on."""

    project: str
    period: Period
    tip: str
    since: datetime
    until: datetime | None
    history: History


def kept_search(out: Path, project: str) -> Search | None:
    search = find_record(out / SEARCH, Search)
    if search and search.project != project:
        raise SetupError(f"{out} holds a backtest of {search.project}. Give this one another --out.")
    return search


def make_folder(out: Path) -> None:
    """git ignores all of it, should it be inside a checkout."""
    ignore = out / _IGNORE
    try:
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(out.iterdir()) and not (ignore.is_file() and ignore.read_bytes() == _IGNORE_ALL.encode()):
            raise SetupError(f"{out} holds other files than a backtest's. Give --out a new or empty folder.")
        ignore.write_bytes(_IGNORE_ALL.encode())
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be used: {error.strerror}.") from None


@contextmanager
def alone_in(out: Path) -> Iterator[None]:
    """Two runs in one folder would each spend the whole budget."""
    with (out / _IGNORE).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"Another backtest is running in {out}. Wait for it, or give another --out."
            ) from None
        yield


def keep_to_judge(out: Path, judge: str, relayed: bool) -> None:
    """A report names one judge, and says whether its costs were billed."""
    record = out / "judge.txt"
    described = f"{judge} through a relay" if relayed else judge
    if any(out.glob("*/*.json")) and record.exists() and (earlier := record.read_text("utf-8")) != described:
        raise SetupError(f"{out} was judged by {earlier}, and not {described}. Give this run another --out.")
    record.write_text(described, encoding="utf-8")
