"""`reviewbot jobs`, `show`, `dismiss`, `rereview` and `cancel`: their options."""

from typing import Annotated

from typer import Argument, Option

from reviewbot.cli.shared_options import AskedDepth, Listing, Project, Since
from reviewbot.core.job_states import JobState
from reviewbot.core.verdict.verdicts import Verdict


def jobs(
    url: Annotated[str | None, Argument(metavar="[URL]", help="Only the jobs of this change.")] = None,
    project: Project = None,
    state: Annotated[JobState | None, Option(help="Only jobs in this state.")] = None,
    verdict: Annotated[Verdict | None, Option(help="Only jobs with this verdict.")] = None,
    since: Since = None,
    limit: Annotated[int, Option(min=1, max=1_000_000, help="How many jobs to list.")] = 20,
    format: Listing = Listing.TEXT,
) -> None:
    """List the latest jobs, with their verdicts and cost."""
    from reviewbot.cli.jobs.jobs_output import print_jobs
    from reviewbot.store.job_search import JobFilter

    print_jobs(JobFilter(project, since, state, verdict), url, limit, format)


def show(
    job: Annotated[
        str, Argument(metavar="JOB_OR_URL", help="A job's number, or an address for its latest job.")
    ],
    format: Listing = Listing.TEXT,
) -> None:
    """Show a job's runs, calls and findings, the dropped ones too."""
    from reviewbot.cli.jobs.jobs_output import print_job

    print_job(job, format)


def dismiss(
    job: Annotated[int, Argument(metavar="JOB", min=1, help="The latest local review of the work.")],
    keys: Annotated[list[str], Argument(metavar="KEY...", help="As printed beside each finding's place.")],
) -> None:
    """Set a local review's wrong findings aside. They then stop no commit or push."""
    from reviewbot.cli.jobs.job_control import dismiss_findings

    dismiss_findings(job, keys)


def rereview(
    urls: Annotated[list[str] | None, Argument(metavar="[URL]...", show_default=False)] = None,
    project: Project = None,
    since: Since = None,
    failed: Annotated[bool, Option("--failed", help="Only where the latest job gave no verdict.")] = False,
    depth: AskedDepth = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List them, with an estimate; queue nothing.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Queue in bulk without asking.")] = False,
) -> None:
    """Queue full reviews of merge requests. Name them, or choose them from the ledger."""
    from reviewbot.cli.jobs.job_control import queue_again
    from reviewbot.store.job_search import JobFilter

    queue_again(urls or [], JobFilter(project, since, failed=failed), depth, dry_run=dry_run, yes=yes)


def cancel(target: Annotated[str, Argument(metavar="JOB_OR_URL")]) -> None:
    """Cancel a job, or every unfinished job of a merge request."""
    from reviewbot.cli.jobs.job_control import cancel_jobs

    cancel_jobs(target)
