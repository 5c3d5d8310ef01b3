"""Tells models which jobs of the head have failed."""

from collections.abc import Sequence

from reviewbot.core import limits
from reviewbot.core.background import Background
from reviewbot.core.ci import FailedJob
from reviewbot.core.plan import Source
from reviewbot.core.quoting import safe_lines

_HEADING = "CI jobs that failed on this head"
_NOTE = "`read_ci_log` gives the end of a job's log. A failure need not come from this change."


def with_failed_jobs(source: Source, failed: Sequence[FailedJob]) -> Source:
    """Each job is kept under the name that models see, which is the one that they ask by."""
    named = {_one_line(job.name): job for job in failed}
    jobs = [job.model_copy(update={"name": name}) for name, job in named.items()][: limits.FAILED_JOBS]
    if not jobs:
        return source
    more = f" {len(named) - len(jobs)} more failed." if len(named) > len(jobs) else ""
    listed = Background(heading=_HEADING, text="\n".join(job.name for job in jobs), note=_NOTE + more)
    return source.model_copy(update={"failed_jobs": jobs, "background": [listed, *source.background]})


def _one_line(name: str) -> str:
    return limits.clip(safe_lines([" ".join(name.split())])[0], limits.JOB_NAME_CHARS).strip()
