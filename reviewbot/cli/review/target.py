"""Works out which change `reviewbot review` was asked about."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import typer

from reviewbot.cli.exits import Exit
from reviewbot.cli.review.local_notices import local_notices
from reviewbot.cli.review.review_options import Options
from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import Origin
from reviewbot.core.masking.secrets import mask
from reviewbot.core.plan import Source
from reviewbot.core.review_state import Version
from reviewbot.forge.base import CiRun, NoOpenChange
from reviewbot.forge.forges import build_forge, ci_forges, config_at, naming
from reviewbot.git.local import snapshot
from reviewbot.settings import Settings


@dataclass(frozen=True)
class Target:
    ref: ChangeRef
    request: ReviewRequest
    origin: Origin = Origin.CLI
    # In CI, as `CiRun.asker`.
    asker: int | None = None
    # The remote that local work was cloned from.
    remote: str = ""
    ci_run: CiRun | None = None


def find_target(settings: Settings, options: Options, scratch: Path) -> Target:
    if options.url:
        if options.names_local_work:
            raise SetupError(
                "--base, --head, --try-rules and --untracked are for local changes. "
                f"Leave them out with a {naming(settings).change}."
            )
        if "://" not in options.url:
            raise SetupError(
                f"Give a {naming(settings).change}'s whole address, or name a local branch with --head."
            )
        forge = build_forge(config_at(options.url, settings).name, settings)
        origin = Origin.CI if forge.in_own_ci(os.environ) else Origin.CLI
        return Target(
            forge.parse_url(options.url),
            ReviewRequest(post=options.post, full=options.full, depth=options.depth),
            origin,
            forge.ci_starter(os.environ) if origin == Origin.CI else None,
        )
    if not options.names_local_work and (run := _ci_run(settings)):
        return Target(
            run.ref,
            ReviewRequest(post=options.post, full=options.full, depth=options.depth, head=run.head),
            Origin.CI,
            run.asker,
            ci_run=run,
        )
    if options.head and options.untracked:
        raise SetupError("--untracked is for the working tree. Leave it out with --head.")
    local = snapshot(
        Path.cwd(),
        scratch,
        options.base,
        options.head,
        untracked=options.untracked,
        own_rules=options.try_rules,
    )
    source = Source(
        version=Version(base=local.base, head=local.head),
        target_branch=options.base or "",
        trusted=local.own_rules or local.target,
        title=mask(local.title),
        description=mask(local.description),
        git_dir=str(local.git_dir),
        untracked=local.untracked,
        notices=local_notices(local),
    )
    return Target(
        ChangeRef(LOCAL, local.name, None),
        ReviewRequest(post=False, local=source, depth=options.depth),
        remote=local.origin,
    )


def _ci_run(settings: Settings) -> CiRun | None:
    try:
        return next(
            filter(None, (forge.from_ci(os.environ) for forge in ci_forges(settings, os.environ))), None
        )
    except NoOpenChange as reason:
        print(reason, file=sys.stderr)
        raise typer.Exit(Exit.OK) from None
