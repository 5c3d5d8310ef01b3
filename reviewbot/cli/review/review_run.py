"""`reviewbot review`: one job, from the request to the exit status."""

import sys
import threading
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewbot.cli.exits import Exit
from reviewbot.cli.interruptions import interruptions
from reviewbot.cli.review import review_output
from reviewbot.cli.review.ci_events import follow_event
from reviewbot.cli.review.confirmation import post_if_wanted
from reviewbot.cli.review.fixing import offer_fixes, require_fixable
from reviewbot.cli.review.gating import gate_following, turned_away
from reviewbot.cli.review.lint_files import read_lint_files
from reviewbot.cli.review.progress import Progress
from reviewbot.cli.review.review_options import Options
from reviewbot.cli.review.target import Target, find_target
from reviewbot.cli.terminal import console, plain
from reviewbot.core.errors import SetupError
from reviewbot.core.job_states import JobState, Origin
from reviewbot.core.review_state import ReviewState
from reviewbot.git.snapshots import Snapshots
from reviewbot.jobs.cancellation import watching
from reviewbot.jobs.review.prepare import plan_request
from reviewbot.jobs.runner.receipt import receipt_of
from reviewbot.jobs.services import Services
from reviewbot.settings import Settings
from reviewbot.store import documents, jobs, setting_changes
from reviewbot.store.schema import Job


def review_change(settings: Settings, options: Options) -> Exit:
    with TemporaryDirectory(prefix="reviewbot-") as scratch:
        found = find_target(settings, options, Path(scratch))
        if options.fix:
            require_fixable(options, local=found.ref.number is None)
        settings = settings.in_clone_of(found.remote)
        services = Services(settings)
        if not (target := follow_event(services, found, dry_run=options.dry_run)):
            return Exit.OK
        target.request.lints = read_lint_files(options.lint)
        if options.dry_run:
            request = target.request.model_copy(update={"post": False})
            review_output.print_plan(plan_request(services, target.ref, request), settings, options.format)
            return Exit.OK
        if turned_away(services, target):
            return Exit.NO_VERDICT
        if target.ref.number is None:
            routing = services.routing(target.ref)
            model = routing.main_model(setting_changes.overrides(services.db))
            if not routing.refusal(model):
                settings.require_key(model)
        ask = (
            target.request.post
            and not options.yes
            and target.origin == Origin.CLI
            and sys.stdin.isatty()
            and sys.stderr.isatty()
        )
        if ask:
            target = replace(target, request=target.request.model_copy(update={"post": False}))
        job = run_target(services, target)
        if job.state == JobState.DONE and (line := target.request.line) and (local := target.request.local):
            Snapshots(settings.cache_dir, Path(local.git_dir)).keep(line, local.version.base)
    if job.misconfigured:
        raise SetupError(job.detail)
    state = documents.find(services.db, job.id, documents.OUTCOME, ReviewState) or ReviewState(
        receipt=receipt_of(services.db, job)
    )
    review_output.print_review(job, state, options.format)
    if options.fix:
        offer_fixes(state, options)
    if job.state == JobState.DONE and (target.request.post or (ask and post_if_wanted(services, job, state))):
        console(stderr=True).print(
            plain(f"Posted to {services.forge(job.forge).web_url(job.ref)}"),
            soft_wrap=True,
        )
    return Exit.of(job.verdict)


def run_target(services: Services, target: Target) -> Job:
    from reviewbot.llm.model_client import import_sdk
    from reviewbot.worker.celery.embedded import embedded_worker, run_job

    db = services.db
    lease = services.settings.lease_seconds
    with interruptions() as interrupted, embedded_worker(services) as worker, Progress(db) as progress:
        if target.ref.number is not None:  # The model's SDK loads while we wait for the forge and the fetch.
            threading.Thread(target=import_sdk, args=[services.settings], daemon=True).start()
        job = jobs.start(db, target.ref, target.origin, target.request, lease)
        with gate_following(services, job), watching(services, job):
            return run_job(worker.canvas, job, interrupted, progress.update)
