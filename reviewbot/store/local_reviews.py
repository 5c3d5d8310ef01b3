"""Finds the earlier reviews of work in a checkout, and dismisses their findings."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, and_, select, update

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.findings.finding import Finding
from reviewbot.core.job_states import JobState
from reviewbot.core.line_of_work import LineOfWork
from reviewbot.core.review_state import ReviewState
from reviewbot.store import documents
from reviewbot.store.database import Database
from reviewbot.store.schema import FindingRow, Job


def latest(db: Database, ref: ChangeRef, line: LineOfWork) -> tuple[int, LineOfWork] | None:
    """The newest finished job that `line` continues, and what it reviewed."""
    query = select(Job.id, Job.request).where(_reviewed(ref, line))
    with db.read() as session:
        rows = session.execute(query.order_by(Job.id.desc())).all()
    lines = ((job_id, LineOfWork.model_validate(request["line"])) for job_id, request in rows)
    return next((found for found in lines if line.continues(found[1])), None)


def dismiss(db: Database, job: Job, keys: Collection[str], by: str) -> list[Finding]:
    """In the job's outcome, which the next review of that work starts from."""
    if job.number is not None:
        raise SetupError(f"Job {job.id} is not a local review. Dismiss its findings in their threads.")
    state = documents.find(db, job.id, documents.OUTCOME, ReviewState)
    if not (state and job.state == JobState.DONE and job.request.get("line")):
        raise SetupError(f"No review can build on job {job.id}. Run `reviewbot review` again.")
    line = LineOfWork.model_validate(job.request["line"])
    if (newest := latest(db, job.ref, line)) and newest[0] != job.id:
        raise SetupError(f"Job {newest[0]} has reviewed this work since. Give that number.")
    chosen = [finding for finding in state.findings if finding.standing and finding.key in keys]
    if unknown := sorted({*keys} - {finding.key for finding in chosen}):
        known = ", ".join(finding.key for finding in state.open) or "none"
        raise SetupError(f"Job {job.id} has no open finding {unknown[0]}. Its open ones: {known}.")
    dismissed = {"status": "dismissed", "dismissed_by": by}
    state.findings = [each.changed(**dismissed) if each in chosen else each for each in state.findings]
    rows = update(FindingRow).where(
        FindingRow.job_id.in_(select(Job.id).where(_reviewed(job.ref, line))),
        FindingRow.key.in_(keys),
        FindingRow.status == "open",
    )
    with db.write() as session:
        documents.put(db, session, job.id, documents.OUTCOME, state)
        session.execute(rows.values(**dismissed))
    return chosen


def _reviewed(ref: ChangeRef, line: LineOfWork) -> ColumnElement[bool]:
    return and_(
        Job.project == ref.project,
        Job.number.is_(None),
        Job.state == JobState.DONE,
        Job.request[("line", "key")].as_string() == line.key,
    )
