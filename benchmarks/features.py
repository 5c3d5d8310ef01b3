"""Times each feature at a usual size and at ten times it, with an instant model.

    python -m benchmarks.features [gitlab] [github] [local]

A forge's features go through the webhook of a running service, and the local ones through the command line.
Everything runs in this process, so the times leave out the imports and include the stand-ins.
"""

import argparse
import io
import json
import os
import random
from base64 import b64encode
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest import MonkeyPatch

from benchmarks.big_repository import source
from benchmarks.replay import git
from benchmarks.speed import ratio, stopwatch
from reviewbot.cli.daemon import listen
from reviewbot.cli.main import run
from reviewbot.jobs.services import Services
from reviewbot.sandbox.forges import FORGE_STAND_INS
from reviewbot.sandbox.gitlab import DEVELOPER
from reviewbot.sandbox.messages import MessagesServer, Reply
from reviewbot.settings import load_settings
from reviewbot.web.web_app import build_web_app
from reviewbot.web.web_server import serving
from reviewbot.worker.process import running_service
from tests.support.ci_jobs import finish_jobs
from tests.support.gates import gate, with_pipeline
from tests.support.isolation import isolate
from tests.support.service import Running
from tests.support.talk import Talk
from tests.support.web import SECRET, Web
from tests.support.world import Script, World, finding, submit

# The usual sizes. Every finding is in app.py.
FILES, APP_LINES, FINDINGS = 10, 300, 10
ISSUES, THREADS, LOG_LINES = 3, 5, 5_000
LINT_RESULTS, PACKAGES, CELLS, FOLDERS = 200, 900, 30, 10


def expect(condition, what):
    if not condition:
        raise RuntimeError(f"Expected {what}.")


def app_line(number, divisor="people"):
    return f"share_{number} = cost_{number} / {divisor}"


def change(size, divisor="people", functions=13):
    app = "".join(app_line(number, divisor) + "\n" for number in range(1, APP_LINES * size + 1))
    return {"app.py": app} | {f"part_{n}/module.py": source(n, functions) for n in range(FILES * size)}


def findings(size):
    """The first is critical, and each has a fix."""
    return [
        finding(
            "app.py",
            line,
            app_line(line),
            "warning" if line > 1 else "critical",
            f"Share {line} divides by zero",
            explanation=f"`people` is 0 for an empty group, so `share_{line}` raises an error. " * 4,
            suggestion=app_line(line, "max(people, 1)"),
        )
        for line in range(1, APP_LINES * size, APP_LINES // FINDINGS)
    ]


@contextmanager
def new_world(kind):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        monkeypatch = stack.enter_context(MonkeyPatch.context())
        isolate(monkeypatch, folder)
        script = Script()
        api = stack.enter_context(MessagesServer(script))
        forge = stack.enter_context(FORGE_STAND_INS[kind](folder / kind))
        yield World(api, forge, script, monkeypatch, None), folder


@contextmanager
def talking(world, mr):
    if world.forge.kind == "github":
        world.set(GITHUB_TOKEN=None, **world.forge.install_app())
    world.set(
        REVIEWBOT_APPROVE="true",
        REVIEWBOT_GATE="true",
        REVIEWBOT_WEBHOOK_SECRET=SECRET,
        REVIEWBOT_DRAIN_SECONDS=0,
    )
    services = Services(load_settings())
    with (
        running_service(services, works=True) as service,
        listen("127.0.0.1", 0) as listener,
        serving(build_web_app(services, service, services.webhook_readers()), listener),
    ):
        yield Talk(world, Running(services, service), Web(services, listener.getsockname()[1]), mr)


def busy_change(world, size):
    """With linked issues, people's threads, and a failed job whose log the lead reads."""
    mr = world.merge_request(change(size), change(size, functions=12) | {"app.py": ""})
    mr.project.add_member(world.forge.add_user("dev"), DEVELOPER)
    issues = [mr.project.add_issue(f"Share {n}", "Split the cost. " * 50) for n in range(ISSUES * size)]
    mr.description = "\n".join(f"Closes #{issue.iid}" for issue in issues)
    for number in range(1, THREADS * size + 1):
        mr.comment_on_line("dev", f"Is cost {number} in cents?", "app.py", number)
    log = "".join(f"test_share_{number} passed\n" for number in range(LOG_LINES * size))
    finish_jobs(world, mr, {"unit": "failed"}, log)

    def lead(request):
        reads_log = request.turn == 0 and "read_ci_log" in request.tools
        return Reply([("read_ci_log", {"job": "unit"})]) if reads_log else submit(*world.script.findings)

    world.script.answers |= {"generalist": lead, "code_quality": lead}
    world.script.findings = findings(size)
    return mr


def service(kind, size, timed):
    with new_world(kind) as (world, _), talking(world, mr := busy_change(world, size)) as talk:
        with timed("review"):
            talk.open()
        expect(gate(mr) == "fail", "the gate to fail")
        expect(any(call.request.tool_results for call in world.api.calls), "the log to be read")
        thread = next(each for each in mr.threads if "Share 1 divides" in each.body)

        world.script.findings = []
        pushed = change(size, functions=14)
        mr.push(pushed | {"app.py": "import math\n" + pushed["app.py"]})
        with_pipeline(mr)
        with timed("later push"):
            talk.post(mr.hook("update"))

        talk.responder_says("answer", "An empty group has no people.")
        with timed("reply"):
            expect(talk.say("dev", "@reviewbot why?", thread), "an answer")

        edits = [{"path": "app.py", "old": app_line(1), "new": app_line(1, "max(people, 1)")}]
        fix = {"outcome": "answer", "answer": "Guards zero.", "edits": edits}
        world.script.answers["other"] = Reply([("submit_reply", fix)])
        with timed("fix"):
            expect("max(people, 1)" in talk.say("dev", "@reviewbot fix", thread)[0], "a fix")

        files = [{"path": path, "change": "Adds two functions."} for path in pushed]
        description = {"summary": "Shares the costs.", "files": files}
        world.script.answers["other"] = Reply([("submit_description", description)])
        with timed("describe"):
            talk.say("dev", "@reviewbot describe")
        expect("Shares the costs." in mr.description, "a description")

        with timed("dismissal"):
            talk.say("dev", "@reviewbot dismiss No group is empty", thread)
        expect(any("No group is empty" in note.body for note in mr.bot_notes), "the reason in the summary")

        with timed("gate, after break glass"):
            talk.say("dev", "break glass: the site is down")
        expect(gate(mr) == "pass", "the gate to pass")
        expect(all(job.state == "done" for job in talk.service.jobs), "every job to be done")


def lock_file(size, version):
    packages = {
        f"node_modules/lib{n}": {"version": version, "resolved": f"https://example.com/lib{n}-{version}.tgz"}
        for n in range(PACKAGES * size)
    }
    return {"package-lock.json": json.dumps({"packages": packages}, indent=2)}


def notebook(size, seed):
    chance = random.Random(seed)
    cells = [
        {
            "cell_type": "code",
            "outputs": [
                {
                    "output_type": "display_data",
                    "data": {"image/png": b64encode(chance.randbytes(8_000)).decode()},
                }
            ],
            "source": source(number if number % 10 else number + seed, 1).splitlines(keepends=True),
        }
        for number in range(CELLS * size)
    ]
    return {"report.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)}


def lint_report(size):
    paths = list(change(size))
    return json.dumps(
        [
            {
                "description": f"Name {n} is not used",
                "check_name": "F841",
                "location": {"path": paths[n % len(paths)], "lines": {"begin": 90 + n % 20}},
            }
            for n in range(LINT_RESULTS * size)
        ]
    )


def stage(files):
    for path, text in files.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text)
    git(".", "add", "-A")


@contextmanager
def checkout(folder, before, after):
    """`before` is committed, and `after` is staged."""
    with TemporaryDirectory(dir=folder) as clone, chdir(clone):
        git(".", "init", "-q", "-b", "main")
        stage(before)
        git(".", "commit", "-qm", "Start")
        stage(after)
        yield


def local(size, timed):
    def review(name, *options, status):
        with timed(name), redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            ended = run(["review", *options])
        expect(ended == status, f"status {status} of {name}, not {ended}: {err.getvalue()}{out.getvalue()}")
        return out.getvalue()

    with new_world("gitlab") as (world, folder):
        world.script.findings = findings(size)
        (lint := folder / "lint.json").write_text(lint_report(size))
        with checkout(folder, change(size, "1", 12), change(size)):
            review("--staged", "--staged", status=1)
            review("--lint", "--staged", "--full", "--lint", str(lint), status=1)
            sarif = review("SARIF, of a stored review", "--staged", "--format", "sarif", status=1)
            expect(len(json.loads(sarif)["runs"][0]["results"]) == FINDINGS * size, "every finding")
            review("--fix", "--fix", "--yes", status=1)
            expect(Path("app.py").read_text().count("max(") == FINDINGS * size, "every fix")

        world.script.findings = []
        with checkout(folder, lock_file(size, "1.0.0"), lock_file(size, "1.0.1")):
            review("lock file", "--staged", status=0)
        with checkout(folder, notebook(size, 1), notebook(size, 2)):
            review("notebook", "--staged", status=0)
        settings = {
            f"part_{n}/.reviewbot.toml": f'exclude = ["gen_{n}/**"]\ninstructions = "Keep part {n} small."\n'
            for n in range(FOLDERS * size)
        }
        with checkout(folder, change(size, functions=12) | settings, change(size)):
            review("folder settings", "--staged", status=0)


def measure(section, size):
    section(size, partial(stopwatch, figures := {}))
    return figures


def main():
    sections = {kind: partial(service, kind) for kind in FORGE_STAND_INS} | {"local": local}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", default=sections)
    options = parser.parse_args()
    if not set(options.sections) <= set(sections):
        parser.error(f"Choose from {', '.join(sections)}.")
    import_module("anthropic")  # Or the first review would pay for it.
    print(f"{os.cpu_count()} cores. Seconds, and CPU seconds in brackets.")
    print(f"{'':34}{'usual':>16}{'ten times':>16}{'ratio':>16}")
    for name in options.sections:
        # The large size goes first, so that what is imported on first use cannot lower a ratio.
        large, usual = (measure(sections[name], size) for size in (10, 1))
        for feature in usual:
            row = (usual[feature], large[feature], ratio(large[feature], usual[feature]))
            cells = ("{seconds:.2f} ({cpu_seconds:.2f})".format(**each).rjust(16) for each in row)
            print(f"{name + ', ' + feature:34}", *cells, sep="", flush=True)


if __name__ == "__main__":
    main()
