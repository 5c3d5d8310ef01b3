"""Times the commands, on small and large inputs, with an instant scripted model. Prints JSON.

python -m benchmarks.speed [cold] [commands] [pages] [reports] [growth] [repository]
"""

import compileall
import json
import os
import platform
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp
from typing import get_args
from unittest.mock import patch

import reviewbot
from benchmarks import big_ledger, big_repository, page_times
from benchmarks.big_repository import path_of, source
from benchmarks.replay import added_lines, git, point_at
from reviewbot.core.change.selection import Privacy
from reviewbot.core.change_ref import GITLAB, ChangeRef
from reviewbot.core.job_requests import ReviewRequest
from reviewbot.git.repository import Repository
from reviewbot.insights.reports.summary import Dimension
from reviewbot.jobs.change.text_search import Searched, search_text
from reviewbot.jobs.review.prepare import plan_request
from reviewbot.jobs.services import Services
from reviewbot.llm.tools import Query
from reviewbot.sandbox.github import GitHubServer
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import MessagesServer, ScriptedModel
from reviewbot.sandbox.openai.responses_server import ResponsesServer
from reviewbot.settings import load_settings
from tests.support.servers import Postgres

REVIEWBOT = Path(sys.executable).with_name("reviewbot")
ROUNDS = 3
CALLS = 1_000_000
FILES, COMMITS = 100_000, 2_000
STANDARDS = Path(reviewbot.__file__).parent.parent / "docs/standards"
# Linux counts a parent's memory into its child's peak, so a small process starts and measures each command.
_LAUNCHER = """
import os, sys, time
started = time.monotonic()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
    file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)]), 0)
print(time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(command, environment, cwd, ok=(0,)):
    with TemporaryFile() as said:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
        done = subprocess.run(
            launch, env=environment, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=said
        )
        if done.returncode not in ok:
            said.seek(0)
            raise RuntimeError(f"{command} ended with {done.returncode}: {said.read().decode()}")
    figures = (round(float(figure), 2) for figure in done.stdout.split())
    return dict(zip(("seconds", "cpu_seconds", "peak_mb"), figures, strict=True))


def middle(samples):
    return {name: median(sample[name] for sample in samples) for name in samples[0]}


def ratio(one, other):
    return {name: round(one[name] / other[name], 2) for name in one}


@dataclass
class Bench:
    folder: Path
    model: ScriptedModel
    api: MessagesServer
    forge: GitLabServer | GitHubServer
    model_name: str = ""

    def fresh(self):
        """An environment with no database and no cache."""
        model = {"REVIEWBOT_MODEL": self.model_name} if self.model_name else {}
        return point_at(self.api, self.forge, Path(mkdtemp(dir=self.folder))) | model

    def change(self, files):
        """A merge request in a new project, which adds two functions to each of its files."""
        project = self.forge.add_project(f"speed/{Path(mkdtemp(dir=self.folder)).name}x")
        base = project.commit("main", {path_of(number): source(number, 12) for number in range(files)})
        head = project.commit("feature", {path_of(number): source(number, 14) for number in range(files)})
        # The router finds no risk in these made-up functions.
        self.model.begin("speed", added_lines(project.git_dir, base, head)).risks = []
        return project.open_merge_request("feature")

    def checkout(self, merge_request):
        clone = mkdtemp(dir=self.folder)
        git(self.folder, "clone", "-q", "-b", "feature", merge_request.project.git_dir, clone)
        return clone

    def review(self, *arguments, cwd=None):
        return timed([REVIEWBOT, "review", *arguments], self.fresh(), cwd or self.folder, ok=(0, 1))


def cold(bench):
    with ResponsesServer(bench.model) as openai, GitHubServer(bench.folder / "github") as github:
        benches = {
            "gitlab, anthropic": (bench, "anthropic"),
            "github, anthropic": (replace(bench, forge=github), "anthropic"),
            "github, openai": (
                replace(bench, forge=github, api=openai, model_name=openai.model_name),
                "openai",
            ),
        }
        return {name: _cold(*each) for name, each in benches.items()}


def _cold(bench, package):
    """The three take turns, so that a busy moment slows them alike."""
    rounds = []
    for _ in range(ROUNDS):
        merge_request = bench.change(8)
        rounds.append(
            (
                timed([sys.executable, "-c", f"import {package}"], bench.fresh(), bench.folder),
                bench.review(merge_request.url, "--yes"),
                bench.review("--base", "origin/main", cwd=bench.checkout(merge_request)),
            )
        )
    sdk, remote, local = map(middle, zip(*rounds, strict=True))
    return {
        f"import_{package}": sdk,
        "merge_request": remote | {"times_import": ratio(remote, sdk)["seconds"]},
        "local": local | {"times_import": ratio(local, sdk)["seconds"]},
    }


def commands(bench):
    """Every command runs on a ledger of a million calls."""
    merge_request = bench.change(8)
    database = f"sqlite:///{bench.folder}/ledger.db"
    jobs = big_ledger.fill(database, CALLS)
    environment, clone = bench.fresh() | {"REVIEWBOT_DATABASE_URL": database}, bench.checkout(merge_request)
    Path(clone, ".reviewbot.toml").write_text('exclude = ["docs/**"]\n')
    lines = {
        "--help": ["--help"],
        "jobs": ["jobs"],
        "jobs, no match": ["jobs", "--project", "nobody"],
        "show": ["show", str(jobs // 2)],
        "review --dry-run": ["review", merge_request.url, "--dry-run"],
        "config show": ["config", "show"],
        "config check": ["config", "check"],
        "standards check": ["standards", "check", STANDARDS],
        "rereview --dry-run": ["rereview", "--failed", "--since", "7d", "--dry-run"],
        "db prune": ["db", "prune"],
        "demo": ["demo"],
    }
    figures = {name: timed([REVIEWBOT, *line], environment, clone) for name, line in lines.items()}
    # With no service running, the doctor may well have complaints.
    return figures | {"doctor": timed([REVIEWBOT, "doctor"], environment, clone, ok=(0, 2))}


def on_both_databases(bench, measure):
    """`measure` gets the environment of a ledger with a million calls, and its number of jobs."""

    def filled(database):
        jobs = big_ledger.fill(database, CALLS)
        return measure(bench.fresh() | {"REVIEWBOT_DATABASE_URL": database}, jobs)

    folder = Path(mkdtemp(dir=bench.folder))
    with Postgres(folder / "postgres") as server:
        return {"sqlite": filled(f"sqlite:///{folder}/ledger.db"), "postgresql": filled(server.url)}


def pages(bench):
    return on_both_databases(bench, partial(page_times.measure, rounds=ROUNDS))


def reports(bench):
    def measure(environment, _jobs):
        lines = ["report", *(f"report --by {name}" for name in get_args(Dimension))]
        return {
            line: middle(
                [timed([REVIEWBOT, *line.split()], environment, bench.folder) for _ in range(ROUNDS)]
            )
            for line in lines
        }

    return on_both_databases(bench, measure)


def growth(bench):
    small, large = (bench.review(bench.change(files).url, "--yes") for files in (40, 400))
    return {"640_lines": small, "6400_lines": large, "ratio": ratio(large, small)}


@contextmanager
def stopwatch(figures, name):
    started, used = time.monotonic(), sum(os.times()[:4])
    yield
    seconds, cpu = time.monotonic() - started, sum(os.times()[:4]) - used
    figures[name] = {"seconds": round(seconds, 2), "cpu_seconds": round(cpu, 2)}


def repository(bench):
    """In this process, as on a running worker."""
    big_repository.build(bench.folder / "big.git", FILES, COMMITS)
    project = bench.forge.add_project("speed/big", borrow=bench.folder / "big.git")
    project.set_branch("main", git(bench.folder / "big.git", "rev-parse", "main").strip())
    # New signatures for rare names, so that prepare searches the whole tree for their uses.
    edits = {
        path: git(project.git_dir, "show", f"main:{path}").replace("):\n", ", strict):\n", 1)
        for path in map(path_of, range(0, FILES, FILES // 5))
    }
    project.commit("feature", edits)
    project.open_merge_request("feature")
    figures = {"files": FILES, "commits": COMMITS}
    with patch.dict(os.environ, bench.fresh(), clear=True):
        services = Services(load_settings())
        for name in ("first_fetch_and_prepare", "prepare"):
            with stopwatch(figures, name):
                planned = plan_request(
                    services, ChangeRef(GITLAB, project.path, 1), ReviewRequest(post=False)
                )
    (git_dir,) = services.settings.cache_dir.glob("repositories/*.git")
    kinds = git(git_dir, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objecttype)")
    figures["commits_fetched"] = kinds.split().count("commit")
    searched = Searched(Repository(git_dir), planned.plan.source, Privacy([]), [])
    for name, pattern, regex in (("search", "Module 99999", False), ("regex_search", r"Module 9{5}\b", True)):
        with stopwatch(figures, name):
            found = search_text(searched, Query(pattern=pattern, regex=regex))
        if found.count("### ") != 1:
            raise RuntimeError(f"The search should find one line: {found}")
    return figures


def main():
    sections = {section.__name__: section for section in (cold, commands, pages, reports, growth, repository)}
    chosen = sys.argv[1:] or sections
    if not set(chosen) <= set(sections):
        sys.exit(__doc__)
    # An installed package has its bytecode.
    for folder in (Path(reviewbot.__file__).parent, *(p for p in sys.path if p.endswith("site-packages"))):
        compileall.compile_dir(folder, quiet=2)
    report = {"machine": f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"}
    model = ScriptedModel()
    with (
        TemporaryDirectory() as folder,
        MessagesServer(model, pace=0) as api,
        GitLabServer(Path(folder) / "gitlab") as gitlab,
    ):
        report |= {name: sections[name](Bench(Path(folder), model, api, gitlab)) for name in chosen}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
