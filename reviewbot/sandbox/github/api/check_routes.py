"""Check runs and commit statuses."""

from reviewbot.sandbox.forge.routing import Reply, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api import entities
from reviewbot.sandbox.github.api.routing import PAGING, REPO, Call, Route
from reviewbot.sandbox.github.checks import PASSING, Check
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import forbidden, invalid, not_found

_RUN_FIELDS = ("external_id", "status", "conclusion", "output")
_STATES = ("error", "failure", "pending", "success")
_DESCRIPTION_CHARS = 140


def _commit(project: Project, sha: str) -> str:
    if project.find_commit(sha) != sha:
        raise invalid(f"No commit found for SHA: {sha}")
    return sha


def _log(project: Project, check: Check) -> None:
    outcome = "pass" if check.state in PASSING else "pending" if check.state == "pending" else "fail"
    project.gate_log.append((check.sha, outcome))


def _run(project: Project, run: Check) -> Json:
    site = project.site
    url = f"{entities.api_url(project)}/check-runs/{run.id}"
    created = entities.timestamp(run.created_at)
    ended = run.state != "pending"
    output = {"title": None, "summary": None, "text": None} | run.fields.get("output", {})
    return {
        "id": run.id,
        "node_id": f"CR_{run.id}",
        "name": run.name,
        "head_sha": run.sha,
        "external_id": run.fields.get("external_id", ""),
        **dict.fromkeys(("url", "html_url", "details_url"), url),
        "status": "completed" if ended else run.fields.get("status", "queued"),
        "conclusion": run.state if ended else None,
        "started_at": created,
        "completed_at": created if ended else None,
        "output": output
        | {"annotations_count": len(run.annotations), "annotations_url": f"{url}/annotations"},
        "check_suite": {"id": run.creator.id},
        "pull_requests": [],
        "app": {
            "id": run.creator.id,
            "node_id": f"A_{run.creator.id}",
            **dict.fromkeys(("slug", "name", "description"), run.creator.username),
            **dict.fromkeys(("external_url", "html_url"), f"{site.url}/apps/{run.creator.username}"),
            **dict.fromkeys(("created_at", "updated_at"), created),
            "owner": entities.user(site, project.owner),
            "permissions": {"checks": "write"},
            "events": [],
        },
    }


def _as_app(call: Call) -> Project:
    if not call.token.installation:
        raise forbidden("You must authenticate via a GitHub App.")
    return call.allowed("checks", "write")


def _write_run(call: Call, project: Project, run: Check) -> Json:
    fields = run.fields | call.params
    if fields.get("status") == "completed" and not fields.get("conclusion"):
        raise invalid("A completed run needs a conclusion.")
    # A run that has ended keeps its conclusion until it is given another.
    run.fields = fields
    run.state = fields.get("conclusion") or "pending"
    run.text = fields.get("output", {}).get("title")
    _log(project, run)
    return _run(project, run)


def create_run(call: Call) -> Reply:
    call.only("name", "head_sha", *_RUN_FIELDS)
    project = _as_app(call)
    sha = _commit(project, call.required("head_sha"))
    run = Check(call.site.next_id(), True, sha, call.required("name"), call.user, call.site.now())
    entity = _write_run(call, project, run)
    project.checks.written.append(run)
    return reply(entity, 201)


def update_run(call: Call) -> Reply:
    call.only(*_RUN_FIELDS)
    project = _as_app(call)
    for run in project.checks.written:
        if run.is_run and str(run.id) == call.names["id"]:
            if run.creator is not call.user:
                raise forbidden("This check run belongs to another App.")
            return reply(_write_run(call, project, run))
    raise not_found()


def list_runs(call: Call) -> Reply:
    call.only("check_name", "filter", *PAGING)
    project = call.allowed("checks", "read")
    sha = _commit(project, call.names["sha"])
    runs = project.checks.latest(sha, runs=True)
    if call.params.get("filter") == "all":
        runs = [check for check in project.checks.written if check.sha == sha and check.is_run]
    named = [run for run in runs if call.params.get("check_name", run.name) == run.name]
    return call.page(named, lambda run: _run(project, run), "check_runs")


def _status(project: Project, status: Check) -> Json:
    return {
        "id": status.id,
        "node_id": f"SC_{status.id}",
        "url": f"{entities.api_url(project)}/statuses/{status.sha}",
        "state": status.state,
        "context": status.name,
        "description": status.text,
        **dict.fromkeys(("target_url", "avatar_url")),
        **dict.fromkeys(("created_at", "updated_at"), entities.timestamp(status.created_at)),
    }


def create_status(call: Call) -> Reply:
    call.only("state", "context", "description")
    project = call.allowed("statuses", "write")
    sha = _commit(project, call.names["sha"])
    state, text = call.required("state"), call.params.get("description")
    if state not in _STATES or len(text or "") > _DESCRIPTION_CHARS:
        raise invalid("The state is unknown, or the description is too long.", "Status")
    name = call.params.get("context", "default")
    status = Check(call.site.next_id(), False, sha, name, call.user, call.site.now(), state, text)
    project.checks.written.append(status)
    _log(project, status)
    return reply(_status(project, status) | {"creator": entities.user(call.site, call.user)}, 201)


def combined_status(call: Call) -> Reply:
    call.only(*PAGING)
    project = call.allowed("statuses", "read")
    sha = _commit(project, call.names["sha"])
    statuses = project.checks.latest(sha, runs=False)
    states = {status.state for status in statuses}
    chosen, headers = call.cut_page(statuses)
    url = f"{entities.api_url(project)}/commits/{sha}"
    combined = {
        "state": "failure"
        if states & {"error", "failure"}
        else "success"
        if states == {"success"}
        else "pending",
        "sha": sha,
        "total_count": len(statuses),
        "statuses": [_status(project, status) for status in chosen],
        "repository": entities.repository(project),
        "commit_url": url,
        "url": f"{url}/status",
    }
    return reply(combined, headers=headers)


ROUTES: list[Route] = [
    ("POST", f"{REPO}/check-runs", create_run),
    ("PATCH", f"{REPO}/check-runs/:id", update_run),
    ("GET", f"{REPO}/commits/:sha/check-runs", list_runs),
    ("POST", f"{REPO}/statuses/:sha", create_status),
    ("GET", f"{REPO}/commits/:sha/status", combined_status),
]
