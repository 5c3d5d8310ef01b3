"""What had become of a change's serious findings when it was merged."""

from sqlalchemy import select

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.job_kinds import REVIEWS
from reviewbot.store.database import Database
from reviewbot.store.schema import FindingRow, Job


def record_merge(db: Database, ref: ChangeRef) -> None:
    """Each posted finding counts once, in its newest row. A later event changes nothing."""
    serious = (
        select(FindingRow, Job.request)
        .join(Job)
        .where(Job.is_for(ref), Job.kind.in_(REVIEWS))
        .where(FindingRow.status != "dropped", FindingRow.severity != "suggestion")
        .order_by(FindingRow.id)
    )
    with db.write() as session:
        rows = [row for row, request in session.execute(serious) if request["post"]]
        if all(row.fixed_at_merge is None for row in rows):
            for row in {row.key: row for row in rows}.values():
                row.fixed_at_merge = row.status == "fixed"
