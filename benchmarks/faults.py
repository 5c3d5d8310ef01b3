"""Puts changes through a fleet while everything under it breaks.

    python -m benchmarks.faults [--merge-requests 300] [--pace 1]

It starts its own Redis and PostgreSQL, `serve`, and two workers with the default settings.
The one service reviews half of the changes on GitLab and half on GitHub, in projects of the same names.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import requests

from benchmarks.replay import point_at
from reviewbot.core.config.routing import SMALL_AT_ANTHROPIC
from reviewbot.sandbox.github import GitHubServer, PullRequest
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.gitlab.commit_statuses import start_pipeline
from reviewbot.sandbox.messages import ConnectionCut, EndsEarly, MessagesServer, Reply, Status, StreamError
from tests.support.forge_requests import ROUTES
from tests.support.servers import Postgres, Redis, free_port
from tests.support.world import EXECUTABLE, finding, numbered_lines, role_of, rule, submit, wake

SECRET = "benchmark-secret"
PROJECTS = 10
OPENED_A_SECOND = 1.5
SECONDS_BETWEEN_BLOWS = 9
# The first request that each stage makes to a forge, or else how its model calls are told apart.
FORGE_STAGES = ("fetch", "begin batch", "publish batch", "edit summary", "post summary", "approve")
WRITES = ("begin batch", "publish batch", "post summary", "approve", "request changes", "set gate")
MODEL_STAGES = {
    "warm": lambda request: request.is_warm_up,
    "router": lambda request: role_of(request) == "router",
    "woken specialist": lambda request: role_of(request) == "performance" and request.turn == 0,
    "review": lambda request: request.turn == 1,
    "first check": lambda request: role_of(request) == "coordinator" and request.model == SMALL_AT_ANTHROPIC,
    "coordinator": lambda request: role_of(request) == "coordinator" and request.model != SMALL_AT_ANTHROPIC,
}


def number_of(request):
    """From the diff, since the router is not shown the title."""
    return int(re.search(r"change_number = (\d+)", request.text)[1])


def bugs_in(number):
    """A quarter each: clean, one warning, two warnings, a critical finding."""
    return [(), ("warning",), ("warning", "warning"), ("critical",)][number % 4]


def forge_of(number, forges):
    """Half each, and each forge gets every kind of `bugs_in`."""
    return forges[(number + number // 4) % 2]


def risks_in(number):
    """Two in five wake specialists."""
    return [(), ("security",), (), ("security", "performance"), ()][number % 5]


def files_of(number):
    """A sensitive path starts security with the lead, so that their prefix is warmed."""
    mark = f"change_number = {number}\n"
    sensitive = {"auth/login.py": mark} if number % 7 == 0 else {}
    return {"app.py": mark + numbered_lines((5, 50, 150)[number % 3]), **sensitive}


def model(request):
    request.wait(0.7)
    role = role_of(request)
    if role == "router":
        return wake(*risks_in(number_of(request)))
    if role == "coordinator":
        numbers = re.findall(r"(?m)^## Finding (\d+)", request.text)
        return rule(*({"finding": int(number), "ruling": "keep"} for number in numbers))
    if request.turn < 2:
        return Reply([("read_files", {"files": [{"path": "app.py", "first_line": 1, "last_line": 40}]})])
    severities = bugs_in(number_of(request)) if role in ("code_quality", "generalist") else ()
    return submit(
        *(finding("app.py", n + 1, f"value_{n} = {n}", each) for n, each in enumerate(severities, 1))
    )


class Fleet:
    def __init__(self, folder, environment):
        self._folder, self._environment, self._lock = folder, environment, threading.Lock()
        self.port, self.processes, self.kills, self.died = free_port(), {}, [], 0
        for name in ("web", "a", "b"):
            self._start(name)

    def _start(self, name):
        command = ["serve", "--port", str(self.port)] if name == "web" else ["worker"]
        own = {
            "REVIEWBOT_CACHE_DIR": str(self._folder / name),
            "ANTHROPIC_CUSTOM_HEADERS": f"x-worker: {name}",
        }
        with (self._folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [EXECUTABLE, *command], env=self._environment | own, stdout=log, stderr=log
            )

    def kill(self, stage, names):
        with self._lock:
            self.kills.append((stage, time.monotonic()))
            for name in names:
                self.processes[name].kill()
                self.processes[name].wait()
                self._start(name)

    def supervise(self):
        with self._lock:
            for name, process in self.processes.items():
                if process.poll() is not None:
                    self.died += 1
                    self._start(name)

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()


class Observer:
    """Watches the tables for the longest time that a started job showed no progress."""

    def __init__(self, url):
        self.url, self.longest, self._seen = url, Counter(), {}

    def rows(self, query):
        with psycopg.connect(self.url, connect_timeout=2) as connection:
            return connection.execute(query).fetchall()

    def look(self):
        """Whether work is left."""
        now = time.monotonic()
        marks = self.rows(
            "SELECT id, epoch, stage, (SELECT count(*) FROM calls WHERE job_id = jobs.id) FROM jobs WHERE state = 'running'"
        )
        # A job that is struck again just after its restart has gone on, though it has nothing to show for it.
        keys = [
            key
            for job, epoch, *progress in marks
            for key in (("wait", job, epoch, *progress), ("stall", job, *progress))
        ]
        self._seen = {key: self._seen.get(key, now) for key in keys}
        for key, since in self._seen.items():
            self.longest[key[0]] = max(self.longest[key[0]], now - since)
        # Each sweep looks at the gates of recent changes again, which is no sign of work unless it fails.
        waiting = (
            "SELECT 1 FROM jobs WHERE finished_at IS NULL UNION ALL SELECT 1 FROM events "
            "WHERE NOT handled AND (details->>'kind' != 'gate' OR attempts > 1)"
        )
        return bool(self.rows(waiting))


def open_changes(forges, fleet, options, opened):
    projects = {
        forge: [forge.add_project(f"acme/p{n}", {"README.md": "A project.\n"}) for n in range(PROJECTS)]
        for forge in forges
    }
    draw = random.Random(2)

    def deliver(number, action):
        """Once, as the forges do, and GitHub loses one in ten. The sweep must make up for those that are lost."""
        forge = forge_of(number, forges)
        if forge.kind == "gitlab":
            start_pipeline(opened[number], {"test": "success"})  # GitLab's gate is a part of a pipeline.
        headers, body = forge.delivery(opened[number].hook(action), SECRET)
        # Nothing was connected, so only its first delivery makes a project known to the sweep.
        if forge.kind == "github" and opened[number].iid > 1 and draw.random() < 0.1:
            return
        with suppress(requests.RequestException):
            requests.post(f"http://127.0.0.1:{fleet.port}/webhook", data=body, headers=headers, timeout=10)

    for number in range(options.merge_requests):
        project = projects[forge_of(number, forges)][number % PROJECTS]
        project.commit(f"b{number}", files_of(number))
        opened.append(project.open_merge_request(f"b{number}", title=f"Change {number}"))
        deliver(number, "open")
        if number % 10 == 9:
            # A second push, to a change that is likely still under review.
            opened[-3].push({"more.py": f"change_number = {number - 2}\n" + numbered_lines(20, "more")})
            deliver(number - 2, "update")
        time.sleep(1 / (OPENED_A_SECOND * options.pace))


def blows(api, forges, fleet, redis, postgres):
    def at_forge(forge, stage):
        method, path, when = ROUTES[forge.kind][stage]
        return lambda: forge.before(
            method, path, lambda: fleet.kill(f"{forge.kind}: {stage}", "ab"), when=when
        )

    def at_model(stage):
        armed = [stage]

        def strike(request):
            if MODEL_STAGES[stage](request) and armed and armed.pop():
                fleet.kill(stage, request.headers["x-worker"])

        return lambda: api.inject(500, times=None, when=strike)

    def restart(server):
        return lambda: (server.stop(), time.sleep(3), server.start())

    kills = [at_forge(forge, stage) for forge in forges for stage in FORGE_STAGES]
    kills += map(at_model, MODEL_STAGES)
    return [*kills, restart(redis), restart(redis), restart(postgres), restart(postgres)]


def pester(api, forges, draw):
    gitlab, github = forges
    api.inject(
        draw.choice([Status(429, retry_after=1), 529, 500, StreamError(), ConnectionCut(), EndsEarly()])
    )
    gitlab.inject(draw.choice(["GET", "POST", "PUT"]), "/api/v4/", draw.choice([429, 500]))
    # A 403 or 429 with a time to wait is a secondary limit.
    status, wait = draw.choice([(500, None), (502, None), (403, 1), (429, 1)])
    github.inject(draw.choice(["GET", "POST", "PATCH"]), "/api/", status, retry_after=wait)
    for forge in forges:
        method, path, when = ROUTES[forge.kind][draw.choice(WRITES)]
        forge.inject(method, path, draw.choice([500, 502]), after=True, when=when)


def faults_of(number, mr):
    bugs = bugs_in(number)
    summaries = [note for note in mr.bot_notes if "reviewbot:summary" in note.body]
    earned = bugs in ((), ("warning",))
    drafts = [each for each in mr.reviews if each.pending] if isinstance(mr, PullRequest) else mr.drafts
    heads = {version.refs["head_sha"] for version in mr.versions}
    gates = [(sha, state) for sha, state in mr.project.gate_log if sha in heads]
    last_gate = [state for sha, state in gates if sha == mr.head][-1:]
    return {
        "without exactly one summary": len(summaries) != 1,
        "whose summary is not of the newest head": not any(
            f"reviewed `{mr.head[:8]}`" in note.body for note in summaries
        ),
        "with a repeated thread": len(mr.threads) > len(bugs),
        "with a missing thread": len(mr.threads) < len(bugs),
        "with a draft left over": bool(drafts),
        "whose summary is an open thread": any(not each.position for each in mr.unresolved),
        "ever approved unearned": not earned and any(action == "approve" for action, _ in mr.approval_log),
        "lacking an earned approval": earned and not mr.approvals,
        "whose gate ever passed unearned": not earned and any(state == "pass" for _, state in gates),
        "whose gate does not show the verdict": last_gate != ["pass" if earned else "fail"],
    }


def judge(opened, forges, api, fleet, observer):
    faults = defaultdict(Counter)
    for number, mr in enumerate(opened):
        for name, found in faults_of(number, mr).items():
            faults[name][forge_of(number, forges).kind] += found
    unknown = [f"{each.method} {each.path}" for forge in forges for each in forge.unknown]
    attempts = defaultdict(list)
    for call in api.calls:
        request = call.request
        asked = (request.model, request.brief, request.turn)
        attempts[number_of(request), "more.py" in request.text, *asked].append(call)
    completed = [sum(call.completed and not call.fault for call in calls) for calls in attempts.values()]
    [(rows,)] = observer.rows("SELECT count(*) FROM calls")
    return {
        "changes": Counter(forge_of(number, forges).kind for number in range(len(opened))),
        **{f"changes {name}": counts for name, counts in faults.items()},
        "requests that a stand-in does not know": unknown,
        "kills, by stage": [stage for stage, _ in fleet.kills],
        "processes that died by themselves": fleet.died,
        "jobs": dict(observer.rows("SELECT state, count(*) FROM jobs GROUP BY state")),
        "longest wait for a restart, seconds": round(observer.longest["wait"], 1),
        "longest time without progress, over several blows": round(observer.longest["stall"], 1),
        "completed calls": sum(completed),
        "share paid twice": round(sum(max(count - 1, 0) for count in completed) / sum(completed), 4),
        "calls that the model received": len(api.calls),
        "calls in the ledger": rows,
    }, not (unknown or any(counts.total() for counts in faults.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--merge-requests", type=int, default=300)
    parser.add_argument("--pace", type=float, default=1, help="at 0.5, changes and kills come half as often")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' logs")
    options, draw, opened = parser.parse_args(), random.Random(1), []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        redis, postgres = (
            stack.enter_context(server(folder / server.__name__)) for server in (Redis, Postgres)
        )
        api = stack.enter_context(MessagesServer(model))
        gitlab, github = forges = [
            stack.enter_context(server(folder / server.kind)) for server in (GitLabServer, GitHubServer)
        ]
        observer = Observer(postgres.new_database())
        environment = point_at(api, gitlab, folder) | {
            **github.install_app(),
            "GITHUB_URL": github.url,
            "REVIEWBOT_DATABASE_URL": observer.url,
            "REVIEWBOT_BROKER_URL": redis.url,
            "REVIEWBOT_WEBHOOK_SECRET": SECRET,
            "REVIEWBOT_APPROVE": "true",
            "REVIEWBOT_GATE": "true",
            # The one setting that is not the default, so that the run need not wait five minutes for a sweep.
            "REVIEWBOT_SWEEP_SECONDS": "20",
        }
        subprocess.run([EXECUTABLE, "db", "upgrade"], env=environment, check=True, stdout=sys.stderr)
        fleet = Fleet(options.logs or folder, environment)
        stack.callback(fleet.close)
        time.sleep(8)
        author = threading.Thread(target=open_changes, args=(forges, fleet, options, opened))
        author.start()
        left = blows(api, forges, fleet, redis, postgres)
        draw.shuffle(left)
        started = struck = busy = time.monotonic()
        # Two sweeps' worth of quiet, or a quarter of an hour.
        while time.monotonic() < min(busy + 45, started + 900):
            time.sleep(1)
            fleet.supervise()
            with suppress(psycopg.OperationalError):
                busy = time.monotonic() if observer.look() or author.is_alive() else busy
            if author.is_alive():
                pester(api, forges, draw)
            if left and time.monotonic() > struck + SECONDS_BETWEEN_BLOWS / options.pace:
                left.pop()()
                struck = time.monotonic()
        figures, sound = judge(opened, forges, api, fleet, observer)
    print(json.dumps(figures, indent=2))
    kept = figures["share paid twice"] < 0.05 and figures["longest wait for a restart, seconds"] < 40
    return int(
        not (sound and kept and figures["calls in the ledger"] >= figures["calls that the model received"])
    )


if __name__ == "__main__":
    sys.exit(main())
