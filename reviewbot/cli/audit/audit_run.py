"""`reviewbot audit`: shows the sample and its cost, asks, and prints the result."""

import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from rich.prompt import Confirm

from reviewbot.cli.audit.audit_output import print_report, say_sample
from reviewbot.cli.exits import Exit
from reviewbot.cli.interruptions import interruptions
from reviewbot.cli.shared_options import Listing
from reviewbot.cli.terminal import console, print_json, say
from reviewbot.core.change_ref import ChangeRef, local_project
from reviewbot.core.config.routing import default_judge
from reviewbot.core.errors import SetupError, Stopped
from reviewbot.core.notes.wording import count, dollars
from reviewbot.forge.forges import naming
from reviewbot.insights.audit.audit_folder import AuditOptions
from reviewbot.insights.audit.auditor import Auditor
from reviewbot.jobs.services import Services
from reviewbot.settings import load_settings
from reviewbot.store import setting_changes

_JUDGE_OPTIONS = "--first-judge, --second-judge and --third-judge"


def choose_judges(
    given: Sequence[str | None], preferred: Sequence[str], projects: Collection[ChangeRef]
) -> list[str]:
    """A judge that is not named stays with the provider that reviews the projects."""
    services = Services(load_settings())
    routings = [services.routing(project) for project in projects or [local_project("")]]
    overrides = setting_changes.overrides(services.db)
    return [
        judge or default_judge(default, routings, overrides, _JUDGE_OPTIONS)
        for judge, default in zip(given, preferred, strict=True)
    ]


def run_audit(
    options: AuditOptions,
    judges_for: Callable[[Collection[ChangeRef]], list[str]],
    out: Path,
    parallel: int,
    format: Listing,
    *,
    yes: bool,
    dry_run: bool,
) -> Exit:
    settings = load_settings()
    auditor = Auditor(options, out, settings, judges_for)
    say_sample(auditor.sample)
    left = auditor.unsettled()
    if left or dry_run:
        low, high = auditor.estimate()
        for judge in auditor.judges:
            note = "" if settings.catalogue[judge.model].price else " (no price, so estimated at the dearest)"
            say(f"Judge: {judge.model} at {judge.place}{note}")
        say(f"{count(len(left), 'finding')} to judge. Estimated cost: {dollars(low)} to {dollars(high)}.")
        if dry_run:
            if format == Listing.JSON:
                sides = [side.model_dump() | {"reviews": len(side.reviews)} for side in auditor.sample.sides]
                print_json(
                    {"sides": sides, "findings": len(left), "estimate_usd": {"low": low, "high": high}}
                )
            return Exit.OK
        services = Services(settings)
        for judge in auditor.judges:
            setting_changes.overrides(services.db).require_judge(judge.model, _JUDGE_OPTIONS)
        auditor.connect(services.routing)
        if not yes:
            _confirm()
        with interruptions() as stop:
            auditor.judge(parallel, stop, say)
    print_report(auditor.report(), auditor.options.judges, format, naming(settings).change)
    return Exit.OK


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise SetupError("Nothing was spent. Add --yes to go ahead without being asked.")
    if not Confirm.ask("Go ahead?", default=False, console=console(stderr=True)):
        raise Stopped("Nothing was spent.")
