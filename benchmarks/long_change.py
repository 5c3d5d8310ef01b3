"""Makes many pushes to one change, and counts what each asks of the forge. Prints JSON.

    python -m benchmarks.long_change [--pushes 200] [--forge gitlab|github] [--routes]

The service runs in this process, with approvals and the gate on and an instant model. Each odd push brings a
finding, and the next fixes it. Every tenth finding is critical. People reply to every fifth, comment and give a
thumbs-down. At the end, one more push is reviewed as in a CI job, with no database.
"""

import argparse
import json
import os
import re
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

from benchmarks.replay import point_at, review_here
from reviewbot.core.notes.markers import Raised, read_marker
from reviewbot.jobs.services import Services
from reviewbot.sandbox.forges import FORGE_STAND_INS
from reviewbot.sandbox.gitlab import DEVELOPER
from reviewbot.sandbox.messages import MessagesServer
from reviewbot.settings import load_settings
from reviewbot.worker.process import running_service
from tests.support.service import Running
from tests.support.talk import is_summary
from tests.support.world import Script, finding

SHOWN = (1, 2, 9, 10, 99, 100, 199, 200)


class Change:
    def __init__(self, forge, script):
        self._forge, self._script = forge, script
        project = forge.add_project("acme/shop", {"README.md": "A shop.\n"})
        project.add_member(forge.add_user("dev"), DEVELOPER)
        project.commit("feature", self._files(1))
        self.mr = project.open_merge_request("feature", title="Share the costs")

    def _files(self, push):
        """Also tells the model what to report of them."""
        number = (push + 1) // 2
        line = f"share_{number} = cost_{number} / " + ("people" if push % 2 else "max(people, 1)")
        severity = "warning" if number % 10 else "critical"
        title = f"Share {number} divides by zero"
        self._script.findings = [finding("app.py", 1, line, severity, title)] if push % 2 else []
        return {"app.py": f"{line}\n"}

    def push(self, push):
        self._script.fixed = []
        self._script.ruling = "keep" if push % 2 else "fixed"
        if not push % 2:
            self._script.fixed = [read_marker(self.mr.threads[-1].body, Raised).finding.key]
        if push % 10 == 0:
            thread = self.mr.threads[-1]
            self.mr.comment("author", "Good catch, the next push mends it.", thread)
            self.mr.award("dev", "thumbsdown", thread.notes[0])
            self.mr.comment("dev", "How is this going?")
        self.mr.push(self._files(push))

    def check(self, push):
        if len(self.mr.threads) != (push + 1) // 2 or len(self.mr.unresolved) != push % 2:
            raise RuntimeError(f"Push {push} did not leave the threads as it should.")

    @contextmanager
    def measured(self, figures, routes):
        first, started, used = len(self._forge.requests), time.monotonic(), sum(os.times()[:4])
        yield
        asked = Counter(map(route_of, self._forge.requests[first:]))
        figures |= {
            "requests": asked.total(),
            # Both include the stand-ins, which run in this process.
            "seconds": round(time.monotonic() - started, 2),
            "cpu_seconds": round(sum(os.times()[:4]) - used, 2),
            "summary_bytes": sum(len(note.body.encode()) for note in self.mr.bot_notes if is_summary(note)),
        }
        if routes:
            figures["routes"] = dict(asked.most_common())


def route_of(request):
    path = re.sub(r"\b(\d+|[0-9a-f]{40})\b", "N", request.path)
    fields = re.findall(r"(\w+)\(", request.params.get("query", ""))
    return " ".join([request.method, *path.split("/")[-2:], *dict.fromkeys(fields[1:])])


def measure(kind, pushes, routes, folder):
    script, report = Script(), {}
    with MessagesServer(script, pace=0) as api, FORGE_STAND_INS[kind](folder / kind) as forge:
        change = Change(forge, script)
        variables = {"REVIEWBOT_APPROVE": "true", "REVIEWBOT_GATE": "true", "REVIEWBOT_DRAIN_SECONDS": "0"}
        with patch.dict(os.environ, point_at(api, forge, folder) | variables, clear=True):
            services = Services(load_settings())
            with running_service(services, works=True) as service:
                running = Running(services, service)
                for push in range(1, pushes + 1):
                    if push > 1:
                        change.push(push)
                    with change.measured(figures := {}, routes):
                        running.tell(change.mr)
                        running.settle()
                    change.check(push)
                    print(f"{kind}, push {push}: {figures['requests']} requests", file=sys.stderr)
                    if push in SHOWN or push >= pushes - 1:
                        report[f"push {push}"] = figures
            change.push(pushes + 1)
            with change.measured(report.setdefault(f"push {pushes + 1}, in CI", {}), routes):
                review_here(change.mr, point_at(api, forge, Path(mkdtemp(dir=folder))) | variables)
            change.check(pushes + 1)
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pushes", type=int, default=200)
    parser.add_argument("--forge", choices=FORGE_STAND_INS)
    parser.add_argument("--routes", action="store_true", help="Count the requests of each route too.")
    options = parser.parse_args()
    report = {}
    for kind in [options.forge] if options.forge else FORGE_STAND_INS:
        with TemporaryDirectory() as folder:
            report[kind] = measure(kind, options.pushes, options.routes, Path(folder))
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
