"""`reviewbot review`: its options."""

from typing import Annotated

import typer
from typer import Argument, Option

from reviewbot.cli.review.review_options import Format, Options
from reviewbot.cli.shared_options import AskedDepth


def review(
    url: Annotated[
        str | None, Argument(metavar="URL", help="A merge or pull request's address. Default: the work here.")
    ] = None,
    base: Annotated[
        str | None, Option(metavar="REF", help="Review the work since this branch or commit.")
    ] = None,
    head: Annotated[
        str | None, Option(metavar="REF", help="Review this commit, not the working tree.")
    ] = None,
    untracked: Annotated[
        bool, Option("--untracked", help="Also send files that git neither tracks nor ignores.")
    ] = False,
    try_rules: Annotated[
        bool, Option("--try-rules", help="Use this work's own settings and guidance, committed or not.")
    ] = False,
    full: Annotated[bool, Option("--full", help="Review the whole change.")] = False,
    depth: AskedDepth = None,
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

    options = Options(
        url, base, head, full, not no_post, dry_run, yes, format, untracked, try_rules, depth, fix=fix
    )
    raise typer.Exit(review_change(load_settings(), options))
