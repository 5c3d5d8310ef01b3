"""The gate as a check run, or as a commit status for a token that cannot create one."""

from contextlib import suppress
from typing import Any

from reviewbot.core import limits
from reviewbot.core.verdict.gate import GATE_NAME, Gate, GateState
from reviewbot.forge.base import Refused
from reviewbot.forge.github.client import GitHub

# Never `neutral` or `skipped`, which satisfy a required check.
_STATES = {GateState.PASS: "success", GateState.FAIL: "failure", GateState.PENDING: "pending"}
_DESCRIPTION_CHARS = 140
_QUEUE = """query($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) { entries(first: 100, after: $after) {
    nodes { position pullRequest { number } } pageInfo { hasNextPage endCursor } } } } }"""


class GitHubChecks:
    def __init__(self, client: GitHub, project: str, number: int) -> None:
        self._client = client
        self._project = project
        self._number = number

    def report(self, commit: str, gate: Gate) -> bool:
        if self._client.is_installation:
            return self._report_run(commit, gate)
        return self._report_status(commit, gate)

    def _report_run(self, commit: str, gate: Gate) -> bool:
        api = self._client.repository(self._project)
        runs = api.pages(f"commits/{commit}/check-runs", "check_runs", check_name=GATE_NAME)
        shown = max(filter(self._is_ours, runs), key=lambda run: run["id"], default=None)
        pending = gate.state is GateState.PENDING
        conclusion = None if pending else _STATES[gate.state]
        if shown and (shown["conclusion"], shown["output"]["title"]) == (conclusion, gate.text):
            return False
        fields = {
            # An event names no pull request from a fork, so a re-run goes by this.
            "external_id": str(self._number),
            "output": {"title": gate.text, "summary": f"{gate.text}\n\nSee #{self._number}."},
            **({"status": "in_progress"} if pending else {"status": "completed", "conclusion": conclusion}),
        }
        # A run that has ended keeps its conclusion, and another pull request's run its starting time.
        if shown and shown["status"] != "completed" and shown["external_id"] == fields["external_id"]:
            with suppress(Refused):
                api.patch(f"check-runs/{shown['id']}", **fields)
                return True
        api.post("check-runs", name=GATE_NAME, head_sha=commit, **fields)
        return True

    def _is_ours(self, run: dict[str, Any]) -> bool:
        """Another App's run can have the name, and so can a workflow's job."""
        slug = (run.get("app") or {}).get("slug")
        return f"{slug}[bot]" == self._client.login and (run.get("external_id") or "").isdecimal()

    def _report_status(self, commit: str, gate: Gate) -> bool:
        api = self._client.repository(self._project)
        wanted = {"state": _STATES[gate.state], "description": limits.clip(gate.text, _DESCRIPTION_CHARS)}
        latest = api.pages(f"commits/{commit}/status", "statuses")
        if any(status["context"] == GATE_NAME and wanted.items() <= status.items() for status in latest):
            return False
        api.post(f"statuses/{commit}", context=GATE_NAME, **wanted)
        return True

    def queued(self, branch: str) -> list[int]:
        try:
            entries = self._entries(branch)
        except Refused:
            return []
        numbers = [number for _, number in sorted(entries)]
        return numbers[: numbers.index(self._number) + 1] if self._number in numbers else []

    def _entries(self, branch: str) -> list[tuple[int, int]]:
        """The position and the number of each. None at all, if any is hidden."""
        api = self._client.repository(self._project)
        owner, name = self._project.split("/")
        entries = []
        after = None
        while True:
            found = api.graphql(_QUEUE, owner=owner, name=name, branch=branch, after=after)
            page = (found["repository"]["mergeQueue"] or {}).get("entries")
            if not page or not all(node and node["pullRequest"] for node in page["nodes"]):
                return []
            entries += [(node["position"], node["pullRequest"]["number"]) for node in page["nodes"]]
            if not page["pageInfo"]["hasNextPage"]:
                return entries
            after = page["pageInfo"]["endCursor"]
