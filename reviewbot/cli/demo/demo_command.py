"""`reviewbot demo`: the real pipeline on a sample change, with recorded model answers."""

import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from reviewbot.cli.exits import Exit
from reviewbot.cli.review.review_options import Options
from reviewbot.cli.shared_options import Port
from reviewbot.core.job_states import JobState
from reviewbot.core.verdict.verdicts import Verdict


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Show the dashboard instead, with sample data.")
    ] = False,
    port: Port = 8000,
    forge: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="Where the change lives: gitlab (the default) or github."),
    ] = None,
) -> None:
    """Review a sample change. Needs no key and no network."""
    if serve:
        with _environment(), suppress(KeyboardInterrupt):
            _show_dashboard(port)
    else:
        _review_sample(forge)


def _show_dashboard(port: int) -> None:
    from fastapi import FastAPI

    from reviewbot.cli.daemon import listen, stay_while
    from reviewbot.sandbox.demo.sample_history import fill_sample
    from reviewbot.store.database import open_database
    from reviewbot.web.dashboard.pages import add_dashboard
    from reviewbot.web.dashboard.view import ROOT
    from reviewbot.web.web_server import serving

    # So that SIGTERM removes the folder too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listen("127.0.0.1", port) as listener, TemporaryDirectory(prefix="reviewbot-demo-") as folder:
        db = open_database(f"sqlite:///{folder}/sample.db")
        fill_sample(db)
        app = FastAPI(openapi_url=None)
        password = secrets.token_hex(8)
        add_dashboard(app, db, f"demo:{password}", sample=True)
        with serving(app, listener) as alive:
            typer.echo(
                "The dashboard, with made-up sample data. Ctrl-C stops it.\n\n"
                f"  Address:  http://127.0.0.1:{listener.getsockname()[1]}{ROOT}/\n"
                f"  User:     demo\n  Password: {password}"
            )
            stay_while({"web server": alive})


def _review_sample(kind: str | None) -> None:
    from reviewbot.cli.demo import demo_output
    from reviewbot.cli.review.review_run import run_target
    from reviewbot.cli.review.target import find_target
    from reviewbot.core.notes.agent_prompt import without_agent_prompt
    from reviewbot.jobs.runner.receipt import receipt_of
    from reviewbot.jobs.services import Services
    from reviewbot.sandbox.demo.replay import Replay
    from reviewbot.sandbox.demo.sample import open_sample
    from reviewbot.sandbox.forges import FORGE_NAMES, stand_in_for
    from reviewbot.sandbox.messages import MessagesServer
    from reviewbot.settings import load_settings
    from reviewbot.store import jobs

    with (
        TemporaryDirectory(prefix="reviewbot-demo-") as folder,
        MessagesServer(Replay()) as api,
        stand_in_for(kind)(Path(folder, "forge")) as forge,
        _environment(
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY=api.key,
            **forge.environment,
            REVIEWBOT_DATA_DIR=f"{folder}/data",
            REVIEWBOT_CACHE_DIR=f"{folder}/cache",
        ),
    ):
        request = open_sample(forge)
        services = Services(load_settings())
        markup = services.forge(forge.kind).markup
        label = request.project.path + markup.change_label(request.iid)
        demo_output.print_opening(f"{label}: {request.title}", FORGE_NAMES[forge.kind])
        job = run_target(services, find_target(services.settings, Options(request.url), Path(folder)))
        if job.state != JobState.DONE or job.verdict == Verdict.NO_VERDICT:
            typer.echo(f"The demo did not finish: {job.detail or 'a run failed'}", err=True)
            raise typer.Exit(Exit.NO_VERDICT)
        notes = [(note.body, note.position) for note in request.bot_notes]
        for body, position in sorted(notes, key=lambda note: bool(note[1])):
            demo_output.print_note(without_agent_prompt(body), position)
        demo_output.print_closing(
            jobs.findings_of(services.db, job.id), receipt_of(services.db, job), markup.terms
        )


@contextmanager
def _environment(**ours: str) -> Iterator[None]:
    """The SDKs and git read the environment themselves, so the user's settings must leave it."""
    from reviewbot.sandbox.credentials import NO_CREDENTIAL_SEARCH, NO_REAL_GITHUB, USERS_OWN_PREFIXES

    before = dict(os.environ)
    for name in before:
        if name.upper().startswith(USERS_OWN_PREFIXES) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    # With no proxy variable at all, Python on macOS would use the system's proxy.
    os.environ.update(NO_CREDENTIAL_SEARCH | NO_REAL_GITHUB | ours, no_proxy="*")
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
