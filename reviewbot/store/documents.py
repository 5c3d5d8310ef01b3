"""Stores and loads a job's bulky texts."""

from collections.abc import Collection
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from reviewbot.core.plan import prefix_key
from reviewbot.store.database import Database
from reviewbot.store.schema import Document

M = TypeVar("M", bound=BaseModel)

PLAN = "plan"
STARTING = "starting"
OUTCOME = "outcome"


def prefix_name(reviewer: str, part: int) -> str:
    return f"prefix:{prefix_key(reviewer, part)}"


def run_name(kind: str, run_id: int) -> str:
    return f"{kind}:{run_id}"


def put(db: Database, session: Session, job_id: int, name: str, value: BaseModel) -> None:
    insert = db.insert(Document)
    session.execute(
        insert.on_conflict_do_update(index_elements=["job_id", "name"], set_={"body": insert.excluded.body}),
        {"job_id": job_id, "name": name, "body": value.model_dump_json()},
    )


def find(db: Database, job_id: int, name: str, shape: type[M]) -> M | None:
    with db.read() as session:
        body = session.scalar(select(Document.body).where(Document.job_id == job_id, Document.name == name))
    return None if body is None else shape.model_validate_json(body)


def of_jobs(db: Database, job_ids: Collection[int], name: str, shape: type[M]) -> dict[int, M]:
    """By job, for those that have it."""
    found = select(Document.job_id, Document.body).where(Document.job_id.in_(job_ids), Document.name == name)
    with db.read() as session:
        return {job_id: shape.model_validate_json(body) for job_id, body in session.execute(found)}


def load(db: Database, job_id: int, name: str, shape: type[M]) -> M:
    found = find(db, job_id, name, shape)
    if found is None:
        raise LookupError(f"job {job_id} has no {name}")
    return found
