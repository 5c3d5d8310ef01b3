"""`reviewbot rereview`, `cancel` and `dismiss`. Each acts through the database."""

from collections.abc import Sequence

from rich.prompt import Confirm

from reviewbot.cli.jobs.jobs_output import job_number, numbered_job
from reviewbot.cli.operator import operator_name
from reviewbot.cli.terminal import console, plain, printable
from reviewbot.core import limits
from reviewbot.core.change_request import Snapshot
from reviewbot.core.config.asked_depth import depth_refusal
from reviewbot.core.errors import SetupError
from reviewbot.core.job_kinds import Kind
from reviewbot.core.job_states import JobState
from reviewbot.core.notes import wording
from reviewbot.core.review_state import Depth
from reviewbot.intake.requeue import likely_cost, look_up, requeue, select_open
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import job_search, jobs, local_reviews, setting_changes
from reviewbot.store.scheduling import workers


def queue_again(
    urls: Sequence[str], wanted: job_search.JobFilter, depth: Depth | None, *, dry_run: bool, yes: bool
) -> None:
    services = Services(load_settings())
    naming = services.naming
    bulk = wanted != job_search.JobFilter()
    if bulk == bool(urls):
        raise SetupError(
            f"Give either {naming.change}s' addresses, or one or more of --project, --since and --failed."
        )
    candidates = _chosen(services, wanted) if bulk else _named(services, urls)
    if not candidates:
        print(f"No open {naming.change} has a latest job that matches. `reviewbot jobs` lists the jobs.")
        return
    overrides = setting_changes.overrides(services.db)
    for project in dict.fromkeys(candidate.ref._replace(number=None) for candidate in candidates):
        if refusal := depth_refusal(depth, services.policy(project).defaults, overrides):
            print(printable(f"{project}: {refusal}"))
    if bulk or dry_run:
        _preview(services, candidates, depth)
    if dry_run or (bulk and not yes and not _agreed()):
        print("Nothing was queued.")
        return
    for candidate in candidates:
        job, new = requeue(services, candidate, depth)
        print(f"{naming.label(candidate.ref)}: {'queued as' if new else 'already waiting as'} job {job.id}.")
    if not any(worker.threads for worker in workers.alive(services.db)):
        print(
            "No worker is alive. Jobs wait until `reviewbot serve` or `reviewbot worker` runs on this database."
        )


def _named(services: Services, urls: Sequence[str]) -> list[Snapshot]:
    found = [look_up(services, ref) for ref in dict.fromkeys(services.parse_url(url) for url in urls)]
    for candidate in found:
        if candidate.state == "closed":
            raise SetupError(
                f"{services.naming.label(candidate.ref)} is closed. Reopen it, or use `reviewbot review`."
            )
    return found


def _chosen(services: Services, wanted: job_search.JobFilter) -> list[Snapshot]:
    candidates, left_out = select_open(services, wanted)
    for line in left_out:
        print(printable(line))
    return candidates


def _preview(services: Services, candidates: Sequence[Snapshot], depth: Depth | None) -> None:
    for candidate in candidates:
        print(
            printable(f"{services.naming.label(candidate.ref)} {limits.clip(candidate.title, 80)}"),
            flush=True,
        )
    usd, plans = likely_cost(services, candidates, depth)
    cost = (
        f"Estimated cost: about {wording.dollars(usd)}, from the plans of {plans}."
        if plans
        else "There is no estimate; `reviewbot review --dry-run` on one of them says why."
    )
    print(f"{wording.count(len(candidates), services.naming.change)}. {cost}", flush=True)


def _agreed() -> bool:
    try:
        return Confirm.ask(plain("Review them again?"), console=console(stderr=True), default=False)
    except EOFError:
        raise SetupError("There was no answer, so nothing was queued. Add --yes.") from None


def dismiss_findings(job_id: int, keys: Sequence[str]) -> None:
    db = Services(load_settings()).db
    for finding in local_reviews.dismiss(db, numbered_job(db, job_id), keys, operator_name()):
        print(printable(f"Dismissed: {finding.title} ({finding.place})"))


def cancel_jobs(target: str) -> None:
    services = Services(load_settings())
    if (number := job_number(services, target)) is not None:
        found = [numbered_job(services.db, number)]
    else:
        ref = services.parse_url(target)
        if not (found := list(job_search.unfinished(services.db, ref))):
            print(f"That {services.terms(ref).change} has no unfinished job.")
    # The newest goes first, or it would start in the place of the one that runs.
    for job in reversed(found):
        ended = jobs.end(
            services.db, job.id, JobState.CANCELLED, "an operator stopped it", by=operator_name()
        )
        what = ", a reply" if job.kind == Kind.REPLY else ""
        print(f"Cancelled job {job.id}{what}." if ended else f"Job {job.id} had ended already.")
