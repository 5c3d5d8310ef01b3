"""Enters the calls of `eval`, `audit` and `backtest` in the service's ledger, if there is one."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reviewbot.core.errors import TransientError
from reviewbot.core.job_kinds import Kind
from reviewbot.core.models.catalogue import Usage
from reviewbot.llm.reply import Reply
from reviewbot.settings import Settings
from reviewbot.store.database import Database, open_database
from reviewbot.store.ledger import call_rows, measuring
from reviewbot.store.schema import Job


def existing_database(settings: Settings) -> Database | None:
    """Creates no SQLite file."""
    if not settings.database_url and not settings.default_database_file.exists():
        return None
    return open_database(settings.database)


class ServiceLedger:
    """Work is entered by the process that paid for it, so a resumed run enters nothing twice."""

    def __init__(self, kind: Kind, operator: Settings, *, relayed: bool = False) -> None:
        self._kind = kind
        self._catalogue = operator.catalogue
        self._db = None if relayed else existing_database(operator)
        self._lock = threading.Lock()
        self._judging: int | None = None

    def add_review(self, own: Database, job: Job, case: str) -> None:
        """`own` is the database in the run's folder."""
        if self._db and (exchanges := measuring.exchanges_of(own, job.id)):
            with self._entering():
                measuring.record(self._db, self._kind, job.project, f"Case {case}", exchanges)

    def add_judgement(self, model: str, reply: Reply, usage: Usage, seconds: float) -> None:
        """One job holds all that this process's judges were asked. It may span projects, so it names none."""
        if not self._db:
            return
        price = self._catalogue.budget_price(model)
        call = {
            "provider": self._catalogue[model].provider,
            "model": model,
            "prefix_hash": "",
            "outcome": reply.outcome,
            "ceiling_usd": price.cost(usage),
            "estimated": reply.estimated or reply.usage is None,
            "started_at": time.time() - seconds,
            "seconds": seconds,
            **call_rows.amounts_of(usage, price, self._catalogue[model].price is not None),
        }
        with self._entering():
            self._judging = measuring.record(
                self._db, self._kind, self._kind.value, "Judging", [("judge", [call])], self._judging
            )

    @contextmanager
    def _entering(self) -> Iterator[None]:
        """An outage of the service's database must not cost the run an answer that is paid for."""
        try:
            with self._lock:
                yield
        except TransientError as error:
            print(f"Some calls are missing from the service's ledger. {error}", file=sys.stderr)
