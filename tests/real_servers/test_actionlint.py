"""actionlint reads the workflow and the action as GitHub would, and has shellcheck read their scripts."""

import os
import subprocess

import pytest
import yaml

from tests.real_servers.programs import INSTALLED
from tests.support.world import ROOT

ACTION = (ROOT / "action.yml").read_text()
WORKFLOW = (ROOT / "docker/github-workflow.yml").read_text()


@pytest.fixture
def lint(tmp_path):
    def run(workflow=WORKFLOW, action=ACTION):
        (tmp_path / ".git").mkdir(exist_ok=True)
        (folder := tmp_path / ".github/workflows").mkdir(parents=True, exist_ok=True)
        (tmp_path / "action.yml").write_text(action)
        # It reads an action's inputs only if a workflow names it by its path, and its steps only in a workflow.
        (folder / "review.yml").write_text(workflow.replace("OWNER/reviewbot@COMMIT", "./"))
        (folder / "steps.yml").write_text(as_workflow(yaml.safe_load(action)))
        path = {"PATH": f"{INSTALLED / 'actionlint/bin'}:{os.defpath}"}
        done = subprocess.run(
            ["actionlint", "-oneline"], cwd=tmp_path, env=path, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    return run


def as_workflow(action):
    outputs = {name: each["value"] for name, each in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    return yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})


def test_both_files_are_clean(lint):
    assert lint() == (0, "")


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("synchronize", "synchronise", "synchronise"),
        ("inputs.extra", "inputs.extras", "extras"),
        ("using: composite", "using: compound", "compound"),
        ('cd "$REVIEW_FOLDER"', "cd $REVIEW_FOLDER", "SC2086"),
        ('cd "$REVIEW_FOLDER"', 'echo "${{ github.event.pull_request.title }}"', "untrusted"),
    ],
)
def test_a_mistake_in_either_is_found(lint, right, wrong, named):
    status, said = lint(WORKFLOW.replace(right, wrong), ACTION.replace(right, wrong))
    assert (status, named in said) == (1, True)
