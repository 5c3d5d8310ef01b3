"""`reviewbot review`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.review.review_options import Format, Options
from reviewbot.cli.shared_options import AskedDepth


def review(
    change: Annotated[
        str | None,
        Argument(
            metavar="[COMMIT | URL]",
            help="A commit, a range A..B, or a merge or pull request's address. Default: the work here.",
        ),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="REF", help="Review the work since this branch or commit.")
    ] = None,
    head: Annotated[
        str | None, Option(metavar="REF", help="Review this commit, not the working tree.")
    ] = None,
    staged: Annotated[bool, Option("--staged", help="Review what is staged, against HEAD.")] = False,
    path: Annotated[
        list[str] | None,
        Option("--path", metavar="PATH", help="Review only this file, folder or glob. Repeatable."),
    ] = None,
    untracked: Annotated[
        bool, Option("--untracked", help="Also send files that git neither tracks nor ignores.")
    ] = False,
    try_rules: Annotated[
        bool, Option("--try-rules", help="Use this work's own settings and guidance, committed or not.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="Review the whole change, even what was reviewed before.")
    ] = False,
    depth: AskedDepth = None,
    lint: Annotated[
        list[Path] | None,
        Option("--lint", metavar="FILE", help="A linter's SARIF or Code Quality report. Repeatable."),
    ] = None,
    no_post: Annotated[bool, Option("--no-post", help="Write nothing to the forge.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the plan and its likely cost. Needs no key.")
    ] = False,
    fix: Annotated[bool, Option("--fix", help="Show each fix, and apply the ones you choose.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Post, or apply every fix, without asking.")] = False,
    format: Annotated[
        Format, Option("--format", metavar="FORMAT", help="text, json, codequality or sarif.")
    ] = Format.TEXT,
) -> None:
    """Review a merge request, or the work in this repository.

    Exit status: 0 nothing blocks, 1 significant concerns, 2 bad usage or configuration, 3 no verdict.
    """
    from reviewbot.cli.review.review_run import review_change
    from reviewbot.settings import load_settings

    url = change if change and "://" in change else None
    options = Options(
        url=url,
        revision=None if url else change,
        base=base,
        head=head,
        staged=staged,
        paths=tuple(path or ()),
        full=full,
        post=not no_post,
        dry_run=dry_run,
        yes=yes,
        format=format,
        untracked=untracked,
        try_rules=try_rules,
        depth=depth,
        fix=fix,
        lint=tuple(lint or ()),
    )
    raise typer.Exit(review_change(load_settings(), options))
