"""`reviewbot demo`: the real pipeline on a sample merge request, with recorded model answers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from reviewbot.cli.exits import Exit
from reviewbot.cli.review import Options

_USERS_OWN = ("ANTHROPIC_", "GITLAB_", "REVIEWBOT_", "CI_")


def demo() -> None:
    """Review a sample merge request. Needs no key and no network."""
    from reviewbot.cli import tour
    from reviewbot.cli.session import run_target
    from reviewbot.cli.target import find_target
    from reviewbot.pipeline.receipt import receipt_of
    from reviewbot.pipeline.services import Services
    from reviewbot.sandbox.demo.replay import Replay
    from reviewbot.sandbox.demo.sample import open_sample
    from reviewbot.sandbox.gitlab import GitLabServer
    from reviewbot.sandbox.messages import MessagesServer
    from reviewbot.settings import load_settings
    from reviewbot.store import jobs

    with (
        TemporaryDirectory(prefix="reviewbot-demo-") as folder,
        MessagesServer(Replay()) as api,
        GitLabServer(Path(folder, "gitlab")) as gitlab,
        _environment(
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY=api.key,
            GITLAB_URL=gitlab.url,
            GITLAB_TOKEN=gitlab.token,
            REVIEWBOT_DATA_DIR=f"{folder}/data",
            REVIEWBOT_CACHE_DIR=f"{folder}/cache",
        ),
    ):
        request = open_sample(gitlab)
        tour.print_opening(f"{request.project.path}!{request.iid}: {request.title}")
        services = Services(load_settings())
        job = run_target(services, find_target(services.settings, Options(request.url), Path(folder)))
        if job.state != "done" or job.verdict == "no_verdict":
            typer.echo(f"The demo did not finish: {job.detail or 'a run failed'}", err=True)
            raise typer.Exit(Exit.NO_VERDICT)
        for note in sorted(request.bot_notes, key=lambda note: bool(note.position)):
            tour.print_note(note.body, note.position)
        tour.print_closing(jobs.findings_of(services.db, job.id), receipt_of(services.db, job))


@contextmanager
def _environment(**ours: str) -> Iterator[None]:
    """The SDKs and git read the environment themselves, so the user's settings must leave it."""
    before = dict(os.environ)
    for name in before:
        if name.upper().startswith(_USERS_OWN) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    # With no proxy variable at all, Python on macOS would use the system's proxy.
    os.environ.update(ours, no_proxy="*")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
