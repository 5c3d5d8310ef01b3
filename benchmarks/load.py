"""Sends the workload's pushes to the service by webhook, with default settings and the scripted model.

    python -m benchmarks.load REPOSITORIES overhead
    python -m benchmarks.load REPOSITORIES sustained [--minutes 10]

`overhead` gives `serve` one job at a time, with an instant model. `sustained` gives one `worker`, on its
own Redis and PostgreSQL, a job a second at the model's real pace. Memory and CPU are read from Linux's /proc.
"""

import argparse
import itertools
import json
import math
import os
import re
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import requests
from sqlalchemy import select

from benchmarks.replay import DECISIONS, added_lines, git, point_at, servable
from reviewbot.sandbox.gitlab import GitLabServer
from reviewbot.sandbox.messages import MessagesServer, ScriptedModel
from reviewbot.store.database import Database
from reviewbot.store.schema import Event, Job, Worker
from tests.support.servers import Postgres, Redis, free_port
from tests.support.world import EXECUTABLE

SECRET = "benchmark-secret"
PATIENCE_SECONDS = 300
SPANS = 10


class Rig:
    """The stand-ins, and the processes under test."""

    def __init__(self, stack, *, fleet):
        self._stack, self._port = stack, free_port()
        self._folder = folder = Path(stack.enter_context(TemporaryDirectory()))
        self.model = ScriptedModel()
        self.decisions = json.loads(DECISIONS.read_text())
        self.api = stack.enter_context(MessagesServer(self.model, pace=float(fleet)))
        self.gitlab = stack.enter_context(GitLabServer(folder / "gitlab"))
        self._environment = point_at(self.api, self.gitlab, folder) | {"REVIEWBOT_WEBHOOK_SECRET": SECRET}
        url = f"sqlite:///{folder}/data/reviewbot.db"
        if fleet:
            url = stack.enter_context(Postgres(folder / "postgres")).new_database()
            broker = stack.enter_context(Redis(folder / "redis")).url
            self._environment |= {"REVIEWBOT_DATABASE_URL": url, "REVIEWBOT_BROKER_URL": broker}
        self._db = Database(url)
        self._processes = [self._start("serve", "--port", str(self._port))]
        if fleet:
            self._processes.append(self._start("worker"))
        self.worker = self._processes[-1]

    def _start(self, *command):
        with (self._folder / "log").open("a") as log:
            process = subprocess.Popen([EXECUTABLE, *command], env=self._environment, stdout=log, stderr=log)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            if time.monotonic() > deadline or any(each.poll() is not None for each in self._processes):
                raise RuntimeError(f"The service is stuck:\n{(self._folder / 'log').read_text()[-3000:]}")
            time.sleep(0.1)
        return found

    def listens(self):
        with suppress(requests.ConnectionError):
            return requests.head(f"http://127.0.0.1:{self._port}/webhook", timeout=30) is not None

    def deliver(self, payload):
        headers = {"X-Gitlab-Token": SECRET, "X-Gitlab-Event": "Merge Request Hook"}
        address = f"http://127.0.0.1:{self._port}/webhook"
        requests.post(address, json=payload, headers=headers, timeout=30).raise_for_status()

    def rows(self, query):
        with self._db.read() as session:
            return session.execute(query).all()

    def jobs(self, *conditions):
        """By project, merge request and head."""
        columns = (Job.project, Job.number, Job.head, Job.state, Job.started_at, Job.finished_at)
        return {tuple(row[:3]): row for row in self.rows(select(*columns).where(*conditions))}

    def memory_mb(self, field):
        status = Path(f"/proc/{self.worker.pid}/status").read_text()
        return round(int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6)

    def cpu_seconds(self):
        """The worker's own, and that of its git processes."""
        fields = Path(f"/proc/{self.worker.pid}/stat").read_text().rpartition(")")[2].split()
        user, system, *children = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15])
        return user + system, sum(children)


def read_pulls(rig, pulls, repositories):
    """Does the slow git work before the clock starts."""
    for number, pull in enumerate(pulls):
        git_dir = Path(git(repositories / pull["repo"], "rev-parse", "--absolute-git-dir").strip())
        path, commits = f"originals/{pull['repo']}", [pull["base"], *pull["pushes"]]
        original = rig.gitlab.site.projects.get(path) or rig.gitlab.add_project(path, borrow=git_dir)
        base, *served = servable(original.git_dir, commits)
        pushes = [
            (head, commit, added_lines(git_dir, previous, head))
            for (previous, head), commit in zip(itertools.pairwise(commits), served, strict=True)
        ]
        title = git(git_dir, "log", "-1", "--format=%s", pull["pushes"][0]).strip()
        yield {
            **pull,
            "number": number,
            "objects": original.git_dir,
            "base": base,
            "pushes": pushes,
            "title": title,
        }


def pushes_of(rig, pull, lap):
    """Each step sends one push, and yields its job's key and the time. A lap has new projects, to fetch anew."""
    path, number = f"lap{lap}/{pull['repo']}", pull["number"]
    project = rig.gitlab.site.projects.get(path)
    if not project:
        project = rig.gitlab.add_project(path, borrow=pull["objects"])
        project.set_branch("main", pull["base"])
    source, target, mark, mr = f"feature-{number}", f"main-{number}", f"(change {lap}.{number})", None
    project.set_branch(target, pull["base"])
    project.protect(target)
    for head, commit, added in pull["pushes"]:
        project.set_branch(source, commit)
        action = "update" if mr else "open"
        mr = mr or project.open_merge_request(source, target, title=f"{mark} {pull['title']}")
        rig.model.begin(head, added, mark).risks = rig.decisions.get(head)
        payload, sent = mr.hook(action), time.time()
        rig.deliver(payload)
        yield (path, mr.iid, commit), sent


def spread(values):
    ordered = sorted(values)
    if not ordered:
        return None
    figures = {
        "median": median(ordered),
        "p99": ordered[math.ceil(0.99 * len(ordered)) - 1],
        "max": ordered[-1],
    }
    return {name: round(value, 3) for name, value in figures.items()}


def model_seconds(calls):
    """The time during which any call was being answered."""
    total = reached = 0
    for started, ended in sorted((call.started, call.ended) for call in calls):
        total += max(0, ended - max(started, reached))
        reached = max(reached, ended)
    return total


def cpu_per_job(rig, before, count):
    spent = (round((now - then) / count, 3) for now, then in zip(rig.cpu_seconds(), before, strict=True))
    return dict(zip(("worker", "git"), spent, strict=True))


def overhead(rig, pulls):
    """A job is timed to its end, which comes after its summary and its verdict."""
    first, later, whole, states, cpu = {}, [], [], Counter(), rig.cpu_seconds()
    for pull in pulls:
        for key, sent in pushes_of(rig, pull, 0):
            job = rig.wait_until(lambda key=key: rig.jobs(Job.finished_at.is_not(None)).get(key))
            own = job.finished_at - sent - model_seconds(rig.api.calls)
            if pull["repo"] in first:
                later.append(own)
                whole.append(job.finished_at - sent)
            else:
                first[pull["repo"]] = round(own, 3)
            states[job.state] += 1
            rig.api.calls.clear()
            rig.wait_until(lambda: not rig.rows(select(Event.id).where(~Event.handled)))
    return {
        "jobs": states,
        "own seconds, first fetches aside": spread(later),
        "the same with the stand-in model's time": spread(whole),
        "own seconds of the job that first fetches a repository": first,
        "own seconds, all jobs": spread([*later, *first.values()]),
        "CPU seconds a job": cpu_per_job(rig, cpu, states.total()),
        "GitLab requests a job": round(len(rig.gitlab.requests) / states.total(), 1),
    }


def offer(rig, pulls, seconds):
    """A push a second. Returns when each was sent, and each second's queue, running jobs and memory."""
    fresh = (pushes_of(rig, pull, lap) for lap in itertools.count() for pull in pulls)
    sent, samples, under_review, reviewed, started = {}, [], {}, deque(), time.monotonic()
    for second in range(seconds):
        push = None
        while not push:
            author = reviewed.popleft() if reviewed else next(fresh)
            push = next(author, None)
        sent[push[0]], under_review[push[0]] = push[1], author
        time.sleep(max(0, started + second + 1 - time.monotonic()))
        jobs = rig.jobs()
        ended = [key for key in under_review if key in jobs and jobs[key].finished_at]
        reviewed.extend(map(under_review.pop, ended))
        running = sum(job.state == "running" for job in jobs.values())
        samples.append((len(under_review) - running, running, rig.memory_mb("VmRSS")))
        rig.api.calls.clear()
        rig.gitlab.requests.clear()
    rig.wait_until(lambda: sent.keys() <= rig.jobs(Job.finished_at.is_not(None)).keys())
    return sent, samples


def sustained(rig, pulls, seconds):
    cpu = rig.cpu_seconds()
    sent, samples = offer(rig, pulls, seconds)
    jobs, times = rig.jobs(), list(sent.values())
    waits = [(jobs[key].started_at or jobs[key].finished_at) - at for key, at in sent.items()]
    ends = [job.finished_at - times[0] for job in jobs.values() if job.state == "done"]
    spans, step = [], math.ceil(seconds / SPANS)
    for start in range(0, seconds, step):
        queued, running, memory = zip(*samples[start : start + step], strict=True)
        spans.append(
            {
                "from second": start,
                "finished": sum(start <= end < start + step for end in ends),
                "longest queue": max(queued),
                "mean running": round(mean(running), 1),
                "median wait": round(median(waits[start : start + step]), 2),
                "MB": max(memory),
            }
        )
    return {
        "jobs": Counter(job.state for job in jobs.values()),
        "sent a second": round((len(times) - 1) / (times[-1] - times[0]), 3),
        # The first jobs take a while to come out.
        "finished a second, in the second half": round(
            sum(seconds / 2 <= end < seconds for end in ends) / (seconds / 2), 3
        ),
        "seconds from webhook to start": spread(waits),
        "seconds from webhook to end": spread(jobs[key].finished_at - at for key, at in sent.items()),
        "the worker's peak RSS, MB": rig.memory_mb("VmHWM"),
        "CPU seconds a job": cpu_per_job(rig, cpu, len(sent)),
        "over time": spans,
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", type=Path)
    parser.add_argument("measure", choices=("overhead", "sustained"))
    parser.add_argument("--workload", type=Path, default=Path(__file__).with_name("workload.json"))
    parser.add_argument("--minutes", type=float, default=10, help="how long `sustained` sends pushes")
    options = parser.parse_args()
    pulls, seconds = json.loads(options.workload.read_text()), round(options.minutes * 60)
    if seconds < 2:
        parser.error("--minutes must come to two seconds or more")
    if missing := sorted(
        {pull["repo"] for pull in pulls if not (options.repositories / pull["repo"]).is_dir()}
    ):
        parser.error(f"clone these into {options.repositories}, each at OWNER/NAME: {', '.join(missing)}")
    with ExitStack() as stack:
        fleet = options.measure == "sustained"
        rig = Rig(stack, fleet=fleet)
        pulls = list(read_pulls(rig, pulls, options.repositories))
        rig.wait_until(rig.listens)
        rig.wait_until(lambda: rig.rows(select(Worker.name)))
        print(f"The worker is process {rig.worker.pid}.", file=sys.stderr)
        figures = sustained(rig, pulls, seconds) if fleet else overhead(rig, pulls)
    print(json.dumps(figures, indent=2))
    return int(set(figures["jobs"]) != {"done"})


if __name__ == "__main__":
    sys.exit(main())
