"""The tables. Times are seconds since 1970, by the database's clock."""

from reviewbot.store.schema.base import Base, same_change
from reviewbot.store.schema.ledger import Call, FindingRow, Observation, Spend
from reviewbot.store.schema.service import Breaker, Chore, Connection, Event, Pause, Worker
from reviewbot.store.schema.settings import Enrolment, Experiment, SettingChange
from reviewbot.store.schema.work import Document, Job, Run

__all__ = [
    "Base",
    "Breaker",
    "Call",
    "Chore",
    "Connection",
    "Document",
    "Enrolment",
    "Event",
    "Experiment",
    "FindingRow",
    "Job",
    "Observation",
    "Pause",
    "Run",
    "SettingChange",
    "Spend",
    "Worker",
    "same_change",
]
