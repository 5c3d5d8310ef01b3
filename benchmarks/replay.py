"""Replays real pull requests, push by push, through `reviewbot review` and the stand-ins."""

import contextlib
import io
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewbot.cli.main import run
from reviewbot.sandbox.credentials import NO_CREDENTIAL_SEARCH, NO_REAL_GITHUB, USERS_OWN_PREFIXES
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import ScriptedModel
from reviewbot.sandbox.providers import STAND_INS

MINUTES_BETWEEN_PUSHES = 20
DECISIONS = Path(__file__).with_name("router_decisions.json")


@dataclass
class Measured:
    """One job."""

    repo: str
    head: str
    first: bool
    seconds: float
    calls: list
    scripted_findings: int
    result: dict
    # The stand-in's rates for a call.
    prices_of: Callable

    @property
    def cost(self):
        return sum(call.cost for call in self.calls)


def git(git_dir, *arguments):
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", "-C", str(git_dir), "-c", "core.quotePath=false", *identity, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def servable(git_dir, commits):
    """The commits; or, where a partial clone lacks some of their large files, copies without those."""
    listing = git(git_dir, "rev-list", "--objects", "--no-walk", "--missing=print", *commits)
    missing = set(re.findall(r"(?m)^\?(\w+)", listing))
    if not missing:
        return commits
    copies = []
    for commit in commits:
        entries = (entry.split("\t", 1) for entry in git(git_dir, "ls-tree", "-r", commit).splitlines())
        absent = [path for details, path in entries if details.split()[2] in missing]
        git(git_dir, "read-tree", commit)
        git(git_dir, "--work-tree=.", "update-index", "--force-remove", "--", *absent)
        parent = ["-p", copies[-1]] if copies else []
        copies.append(
            git(git_dir, "commit-tree", git(git_dir, "write-tree").strip(), *parent, "-m", commit).strip()
        )
    return copies


def added_lines(git_dir, old, new):
    """The (path, line, text) of each line that a push added, read without reviewbot's own parser."""
    added = []
    for section in re.split(r"(?m)^diff --git ", git(git_dir, "diff", "-U0", "-M30%", old, new)):
        header, *hunks = re.split(r"(?m)^@@ -\S+ \+(\d+)\S* @@.*\n", section)
        if path := re.search(r"(?m)^\+\+\+ b/([^\t\n]+)", header):
            for start, body in zip(hunks[::2], hunks[1::2], strict=True):
                texts = [line[1:] for line in body.split("\n") if line.startswith("+")]
                added += [(path[1], number, text) for number, text in enumerate(texts, int(start))]
    return added


def point_at(api, forge, folder):
    """The environment of a run that can reach only the stand-ins."""
    return {name: value for name, value in os.environ.items() if not name.startswith(USERS_OWN_PREFIXES)} | {
        **NO_CREDENTIAL_SEARCH,
        **NO_REAL_GITHUB,
        **api.environment,
        **forge.environment,
        "REVIEWBOT_DATA_DIR": str(folder / "data"),
        "REVIEWBOT_CACHE_DIR": str(folder / "cache"),
    }


def review_here(merge_request, environment):
    """`reviewbot review` in this process, so that imports are paid once."""
    os.environ.clear()
    os.environ.update(environment)
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = run(["review", merge_request.url, "--format", "json", "--yes"])
    if status == 2:
        raise RuntimeError(err.getvalue())
    return json.loads(out.getvalue())


def replay(pull, repositories, *, pace=0.0, review=review_here, dialect=None, provider=None, router=None):
    """Yields a job for each push. Each pull request starts with an empty cache and database.

    With a kind of `provider`, its stand-in's model is named. Without, every setting is the default.
    `router` answers a push's router, given its head and request. Without it, recorded decisions are replayed.
    """
    clone = Path(repositories) / pull["repo"]
    git_dir = git(clone, "rev-parse", "--absolute-git-dir").strip()
    model = ScriptedModel(dialect)
    decisions = json.loads(DECISIONS.read_text())

    def answer(request):
        return router(head, request) if router and "submit_risks" in request.tools else model(request)

    with (
        TemporaryDirectory() as folder,
        STAND_INS[provider or "anthropic"](answer, pace=pace) as api,
        GitLabServer(Path(folder) / "gitlab") as gitlab,
    ):
        project = gitlab.add_project(pull["repo"], borrow=Path(git_dir))
        base, *pushes = servable(project.git_dir, [pull["base"], *pull["pushes"]])
        project.set_branch("main", base)
        environment = point_at(api, gitlab, Path(folder))
        if provider:
            environment["REVIEWBOT_MODEL"] = api.model_name
        merge_request, previous = None, pull["base"]
        for head, served in zip(pull["pushes"], pushes, strict=True):
            project.set_branch("feature", served)
            title = git(git_dir, "log", "-1", "--format=%s", head).strip()
            merge_request = merge_request or project.open_merge_request("feature", title=title)
            script = model.begin(head, added_lines(git_dir, previous, head))
            script.risks = decisions.get(head)
            before, started = len(api.calls), time.monotonic()
            result = review(merge_request, environment)
            seconds = time.monotonic() - started
            first = previous == pull["base"]
            yield Measured(
                pull["repo"],
                head,
                first,
                seconds,
                api.calls[before:],
                len(script.findings),
                result,
                api.prices_of,
            )
            api.advance(MINUTES_BETWEEN_PUSHES * 60)
            previous = head
