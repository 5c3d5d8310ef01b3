"""Works out which change `reviewbot review` was asked about."""

import hashlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import typer

from reviewbot.cli.exits import Exit
from reviewbot.cli.review.chosen_paths import chosen_patterns
from reviewbot.cli.review.local_notices import local_notices
from reviewbot.cli.review.review_options import Options
from reviewbot.core.change_ref import LOCAL, ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.core.job_states import Origin
from reviewbot.core.line_of_work import LineOfWork
from reviewbot.core.masking.secrets import mask
from reviewbot.core.plan import Source
from reviewbot.core.review_state import Version
from reviewbot.forge.base import CiRun, NoOpenChange
from reviewbot.forge.forges import build_forge, ci_forges, config_at
from reviewbot.git.local import LocalChange, snapshot
from reviewbot.git.repository import Repository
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
    named = {"The commit or address": options.revision, "--base": options.base, "--head": options.head}
    for name, value in named.items():
        if value == "":  # As from a script's unset variable.
            raise SetupError(f"{name} is empty. Give it a value, or leave it out.")
    if options.url:
        if options.names_local_work:
            raise SetupError(
                "--base, --head, --staged, --path, --try-rules and --untracked are for local changes. "
                "Leave them out with an address."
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
    _require_one_change(options)
    local = snapshot(
        Path.cwd(),
        scratch,
        options.base,
        options.head,
        untracked=options.untracked,
        own_rules=options.try_rules,
        revision=options.revision,
        staged=options.staged,
    )
    source = Source(
        version=Version(base=local.base, head=local.head),
        target_branch=options.base or "",
        trusted=local.own_rules or local.target,
        title=mask(local.title),
        description=mask(local.description),
        branch=local.on_branch,
        git_dir=str(local.git_dir),
        untracked=local.untracked,
        paths=chosen_patterns(options.paths, local, Path.cwd()),
        notices=local_notices(local, options.revision),
    )
    return Target(
        ChangeRef(LOCAL, local.name, None),
        ReviewRequest(
            post=False,
            local=source,
            line=_line_of(local, source, options),
            full=options.full,
            depth=options.depth,
        ),
        remote=local.origin,
    )


def _line_of(local: LocalChange, source: Source, options: Options) -> LineOfWork:
    # Without a branch, only the commit tells one line of work from another.
    branch = local.on_branch or local.commit
    key = json.dumps([str(local.clone), local.origin, branch, local.base, source.paths])
    return LineOfWork(
        key=hashlib.sha256(key.encode()).hexdigest()[:32],
        taken="index" if options.staged else "working tree" if local.root else "commits",
        tree=Repository(local.git_dir).tree_id(local.head),
    )


def _require_one_change(options: Options) -> None:
    named = {"a commit": options.revision, "--staged": options.staged, "--head": options.head}
    given = [name for name, value in named.items() if value]
    if given and options.untracked:
        raise SetupError(f"--untracked is for the working tree. Leave it out with {given[0]}.")
    if options.base and (options.revision or options.staged):
        given.append("--base")
    if len(given) > 1:
        raise SetupError(f"Give {given[0]} or {given[1]}, not both: each says what to compare.")


def _ci_run(settings: Settings) -> CiRun | None:
    try:
        return next(
            filter(None, (forge.from_ci(os.environ) for forge in ci_forges(settings, os.environ))), None
        )
    except NoOpenChange as reason:
        print(reason, file=sys.stderr)
        raise typer.Exit(Exit.OK) from None
