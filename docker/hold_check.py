"""Sets a check that has passed back to pending, before `action.yml` installs reviewbot.

A check belongs to a commit, so one that passed against another base would stand during the install, and for
good if that fails. Only the standard library is there yet.
"""

import json
import os
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

NAME = "reviewbot"
TEXT = "The review is starting."


def call(route: str, fields: dict[str, Any] | None = None) -> Any:
    request = Request(
        f"{os.environ['GITHUB_API_URL']}/repos/{route}",
        json.dumps(fields).encode() if fields else None,
        {"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def hold(event: dict[str, Any]) -> None:
    project = event["repository"]["full_name"]
    pull = event["pull_request"]
    head = pull["head"]["sha"]
    runs = call(f"{project}/commits/{head}/check-runs?check_name={NAME}")["check_runs"]
    if any(run["conclusion"] == "success" for run in runs):
        fields = {"name": NAME, "head_sha": head, "external_id": str(pull["number"]), "status": "in_progress"}
        call(f"{project}/check-runs", fields | {"output": {"title": TEXT, "summary": TEXT}})


if __name__ == "__main__":
    hold(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()))
