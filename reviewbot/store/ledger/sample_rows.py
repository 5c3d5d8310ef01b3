"""Loads made-up rows in bulk, into a database that has none."""

from collections import defaultdict
from typing import Any

from sqlalchemy import func, insert, select

from reviewbot.core.errors import SetupError
from reviewbot.core.models.catalogue import Price, Usage
from reviewbot.store import spend
from reviewbot.store.database import Database
from reviewbot.store.ledger.call_rows import amounts_of
from reviewbot.store.schema import Base, Call, Experiment, Job, SettingChange

Row = dict[str, Any]


class Batch:
    """Rows get their ids at once, so that others can refer to them. They may be changed until loaded."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)

    def add(self, table: type[Base], **row: Any) -> Row:
        rows = self._rows[table.__tablename__]
        if "id" in table.__table__.columns:
            row["id"] = len(rows) + 1
        rows.append(row)
        return row

    def add_call(self, job: Row, usage: Usage, price: Price, **row: Any) -> None:
        amounts = amounts_of(usage, price, priced=True)
        cost = amounts["cost_usd"]
        self.add(Call, job_id=job["id"], ceiling_usd=cost, estimated=False, **amounts, **row)
        job["cost_usd"] = job.get("cost_usd", 0) + cost
        job["charged_usd"] = job["cost_usd"]

    def load(self, db: Database) -> None:
        with db.write(exclusive="sample") as session:
            if any(session.scalar(select(table.id).limit(1)) for table in (Job, Experiment, SettingChange)):
                raise SetupError("Sample data goes only into an empty database, and this one is in use.")
            for table in Base.metadata.sorted_tables:
                if not (rows := self._rows[table.name]):
                    continue
                # One statement takes all the rows only if they name the same columns.
                named = (table.columns[name] for name in set().union(*rows))
                blank = {column.name: getattr(column.default, "arg", None) for column in named}
                session.execute(insert(table), [blank | row for row in rows])
                if "id" in table.columns and not db.sqlite:
                    sequence = func.pg_get_serial_sequence(table.name, "id")
                    session.execute(select(func.setval(sequence, len(rows))))
            spend.sum_up_ended(session)
