"""Finds the pull request that a job of GitHub Actions is about, from the file that describes its event."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.core.inbox_events import MergeGroupEvent
from reviewbot.forge.base import CiRun
from reviewbot.forge.github.note_ids import Kind, note_id

_REVIEW_EVENTS = ("pull_request_review", "pull_request_review_comment")
_EVENTS = ("pull_request", "pull_request_target", "issue_comment", "merge_group", *_REVIEW_EVENTS)
_QUEUE_BRANCH = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


def on_server(config: ForgeConfig, variables: Mapping[str, str]) -> bool:
    server = variables.get("GITHUB_SERVER_URL", "")
    return variables.get("GITHUB_ACTIONS") == "true" and config.path_of(server) == ""


def starter(variables: Mapping[str, str]) -> str | None:
    """The login of whoever started this run on purpose. To push, or to open a pull request, is not to ask."""
    repeated = variables.get("GITHUB_RUN_ATTEMPT", "1") != "1"
    asked = variables.get("GITHUB_EVENT_NAME") in ("workflow_dispatch", "issue_comment")
    return variables.get("GITHUB_TRIGGERING_ACTOR") if repeated or asked else None


def run_of(config: ForgeConfig, variables: Mapping[str, str]) -> CiRun | None:
    """A job for any other event, or with no token, has local work to review."""
    name = variables.get("GITHUB_EVENT_NAME")
    if name not in _EVENTS or not on_server(config, variables) or not (config.token or config.app_id):
        return None
    try:
        return _read(config.name, name, json.loads(Path(variables["GITHUB_EVENT_PATH"]).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise SetupError(
            f"The file in GITHUB_EVENT_PATH does not describe a {name} event. Give the pull request's address."
        ) from error


def _read(forge: str, name: str, event: dict[str, Any]) -> CiRun | None:
    def ref(number: int | str) -> ChangeRef:
        return ChangeRef(forge, event["repository"]["full_name"], int(number))

    if name == "merge_group":
        group = event["merge_group"]
        branch = group["base_ref"].removeprefix("refs/heads/")
        queued = MergeGroupEvent(head=group["head_sha"], branch=branch)
        return CiRun(ref(_QUEUE_BRANCH.findall(group["head_ref"])[0]), None, merge_group=queued)
    if name == "issue_comment":
        if "pull_request" not in event["issue"]:
            return None
        comment = note_id(Kind.COMMENT, int(event["comment"]["id"]))
        return CiRun(ref(event["issue"]["number"]), None, takes_comments=True, comment=comment)
    pull = event["pull_request"]
    if name in _REVIEW_EVENTS:
        return CiRun(ref(pull["number"]), None, takes_comments=True, refresh=True)
    # GITHUB_SHA is a test merge, or the default branch's tip.
    return CiRun(ref(pull["number"]), pull["head"]["sha"], takes_comments=True)
