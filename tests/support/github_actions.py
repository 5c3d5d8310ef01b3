"""A runner of GitHub Actions: its variables, its token, and the steps of `action.yml` as processes."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass

import yaml

from tests.support.world import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = yaml.safe_load((ROOT / "docker/github-workflow.yml").read_text())
((JOB_ID, JOB),) = WORKFLOW["jobs"].items()
# Only the install is replaced. It records what it was given, and the new environment is this one.
PYTHON = """#!/bin/sh
case "$*" in
*"-m venv "*) mkdir -p venv/bin && cp "$0" venv/bin/python ;;
*"-m pip "*) printf 'pip got <%s>\\n' "$@" "$PIP_CONSTRAINT" "in $PWD"; exit "${{PIP_STATUS:-0}}" ;;
*"-I -m "*) exec {python} -I -c "import runpy, sys; sys.path[:0] = ['{root}']
runpy.run_module('$3', run_name='__main__')" ;;
*) exec {python} "$@" ;;
esac
"""


@dataclass
class Ended:
    status: int
    log: str
    outputs: dict


class Runner:
    """Its token has just the permissions that the workflow asks for."""

    def __init__(self, world, project, folder):
        self._world, self._folder = world, folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir(parents=True)
        self.process = None
        python = folder / "python"
        python.write_text(PYTHON.format(python=sys.executable, root=ROOT))
        python.chmod(0o755)
        permissions = {name.replace("-", "_"): level for name, level in JOB["permissions"].items()}
        self.token = world.forge.actions_token(project, permissions | {"metadata": "read"})
        world.set(
            GITHUB_URL=None,
            GITHUB_TOKEN=self.token,
            GITHUB_ACTIONS="true",
            GITHUB_SERVER_URL=world.forge.url,
            GITHUB_API_URL=f"{world.forge.url}/api/v3",
            GITHUB_SHA=project.branches["main"],
            GITHUB_RUN_ATTEMPT=1,
            GITHUB_EVENT_PATH=folder / "event.json",
        )
        self._runs = 0

    def receive(self, event, payload):
        """Each run starts with no database."""
        self._runs += 1
        (self._folder / "event.json").write_text(json.dumps(payload))
        self._world.set(
            GITHUB_EVENT_NAME=event,
            GITHUB_TRIGGERING_ACTOR=payload.get("sender", {}).get("login"),
            REVIEWBOT_DATA_DIR=self._folder / f"data{self._runs}",
        )

    def run_action(self, variables=None, **inputs):
        given = {"token": self.token, "extra": "", "python": str(self._folder / "python"), **inputs}
        context = {f"inputs.{name}": value for name, value in given.items()}
        context["github.server_url"] = self._world.forge.url

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context.get(found[1], ""), text)

        base = {name: value for name, value in os.environ.items() if name != "GITHUB_TOKEN"} | (
            variables or {}
        )
        output = self._folder / "output"
        base |= {
            "GITHUB_ACTION_PATH": str(ROOT),
            "RUNNER_TEMP": str(self._folder),
            "GITHUB_OUTPUT": str(output),
        }
        log = ""
        for step in ACTION["runs"]["steps"]:
            output.write_text("")
            self.process = subprocess.Popen(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=self.workspace,
                env=base | {name: filled(value) for name, value in step["env"].items()},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            try:
                log += self.process.communicate(timeout=120)[0]
            finally:
                self.process.kill()
            for line in output.read_text().splitlines():
                name, _, value = line.partition("=")
                context[f"steps.{step['id']}.outputs.{name}"] = value
            if self.process.returncode:
                break
        outputs = {name: filled(each["value"]) for name, each in ACTION["outputs"].items()}
        return Ended(self.process.returncode, log, outputs)
