"""The webhooks of a check's Re-run buttons, and of a merge queue."""

from reviewbot.sandbox.github import webhooks
from reviewbot.sandbox.github.api import check_routes
from reviewbot.sandbox.github.pull_request import PullRequest
from reviewbot.sandbox.github.site import User
from reviewbot.sandbox.github.webhooks import Payload


def rerun(mr: PullRequest, user: User | str, *, whole_suite: bool = False) -> Payload:
    """Of the head's latest check run. As for a fork, it lists no pull request."""
    project = mr.project
    run = check_routes._run(project, project.checks.latest(mr.head, runs=True)[-1])
    event = "check_suite" if whole_suite else "check_run"
    suite = {
        **{name: run[name] for name in ("node_id", "head_sha", "url", "pull_requests", "app")},
        **dict.fromkeys(("head_branch", "before", "after", "conclusion")),
        **dict.fromkeys(("created_at", "updated_at"), run["started_at"]),
        "id": run["check_suite"]["id"],
        "status": "queued",
        "latest_check_runs_count": 1,
        "check_runs_url": run["url"],
        "head_commit": webhooks.simple_commit(project, mr.head),
    }
    body = {"action": "rerequested", event: suite if whole_suite else run}
    return webhooks.in_repository(event, project, mr.site.user(user), body)


def merge_group(mr: PullRequest) -> Payload:
    sha = mr.merged_result()
    group = {
        "head_sha": sha,
        "head_ref": f"refs/heads/gh-readonly-queue/{mr.target_branch}/pr-{mr.iid}-{mr.target_tip}",
        "base_sha": mr.target_tip,
        "base_ref": f"refs/heads/{mr.target_branch}",
        "head_commit": webhooks.simple_commit(mr.project, sha),
    }
    queue = User(mr.site.next_id(), "github-merge-queue", bot=True)
    return webhooks.in_repository(
        "merge_group", mr.project, queue, {"action": "checks_requested", "merge_group": group}
    )
