"""Routes for merge requests and their verdicts."""

from datetime import UTC, datetime

from reviewbot.sandbox.forge.routing import ApiError, Reply, Unsupported, reply
from reviewbot.sandbox.gitlab import note_rules
from reviewbot.sandbox.gitlab.api import entities
from reviewbot.sandbox.gitlab.api.project_routes import visible_projects
from reviewbot.sandbox.gitlab.api.routing import MERGE_REQUEST, PROJECT, Call, Route
from reviewbot.sandbox.gitlab.site import DEVELOPER, unauthorized

LIST_PARAMETERS = {
    *("scope", "state", "updated_after", "source_branch", "target_branch"),
    *("order_by", "sort", "page", "per_page"),
}


def list_merge_requests(call: Call) -> Reply:
    if set(call.params) - LIST_PARAMETERS:
        raise Unsupported
    projects = [call.project] if "project" in call.names else visible_projects(call, subgroups=True)
    found = [mr for project in projects for mr in project.merge_requests]
    if call.params.get("scope", "all" if call.names else "created_by_me") != "all":
        found = [mr for mr in found if mr.author is call.user]
    if call.params.get("state", "all") != "all":
        found = [mr for mr in found if mr.state == call.params["state"]]
    for name in {"source_branch", "target_branch"} & set(call.params):
        found = [mr for mr in found if getattr(mr, name) == call.params[name]]
    if "updated_after" in call.params:
        since = _read_time(call.params["updated_after"])
        found = [mr for mr in found if mr.updated_at >= since]
    return call.page(call.sort(found), entities.merge_request)


def _read_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ApiError(400, "updated_after is invalid", "error") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def get_merge_request(call: Call) -> Reply:
    mr = call.mr
    entity = entities.merge_request(mr) | {"diff_refs": mr.diff_refs}
    entity["head_pipeline"] = mr.head_pipeline and mr.head_pipeline.entity()
    if mr.lagging_reads:
        mr.lagging_reads -= 1
        entity["diff_refs"] = mr.versions[-2].refs if len(mr.versions) > 1 else None
        entity["detailed_merge_status"] = "checking"
    return reply(entity)


def create_merge_request(call: Call) -> Reply:
    project = call.project_as(DEVELOPER)
    source, target, title = map(call.required, ("source_branch", "target_branch", "title"))
    if source == target or not {source, target} <= set(project.branches):
        raise ApiError(400, ["The source and the target must be two branches that exist"])
    for other in project.merge_requests:
        ends = (other.source_project, other.source_branch, other.target_branch)
        if other.state == "opened" and ends == (project, source, target):
            raise ApiError(
                409, [f"Another open merge request already exists for this source branch: !{other.iid}"]
            )
    mr = project.open_merge_request(source, target, title=title, author=call.user)
    mr.description = note_rules.run_quick_actions(mr, call.user, call.params.get("description") or "")
    return reply(entities.merge_request(mr) | {"diff_refs": None}, 201)


def list_versions(call: Call) -> Reply:
    mr = call.mr
    return call.page(mr.versions[::-1], lambda version: entities.version(mr, version))


def list_diffs(call: Call) -> Reply:
    mr = call.mr
    return call.page(mr.project.repository.diff(mr.diff_refs["base_sha"], mr.head), entities.file_diff)


def list_commits(call: Call) -> Reply:
    mr = call.mr
    commits = mr.project.commits(mr.diff_refs["base_sha"], mr.head)
    return call.page(commits, lambda commit: entities.commit(mr.project, *commit))


def edit_merge_request(call: Call) -> Reply:
    """Of all that an update can change, only labels and the description are modelled."""
    if set(call.params) - {"add_labels", "remove_labels", "target_branch", "description"}:
        raise Unsupported
    call.project_as(DEVELOPER)
    mr = call.mr
    if call.params.get("target_branch", mr.target_branch) != mr.target_branch:  # python-gitlab repeats it
        raise Unsupported
    added, removed = (set(call.params.get(name, "").split(",")) for name in ("add_labels", "remove_labels"))
    mr.labels = sorted({*mr.labels, *added} - removed - {""})
    mr.touch()
    if "description" in call.params:
        previous = mr.description
        mr.description = note_rules.run_quick_actions(mr, call.user, call.params["description"])
        mr.fire("update", call.user, {"description": {"previous": previous, "current": mr.description}})
    return get_merge_request(call)


def approve(call: Call) -> Reply:
    mr = call.mr
    if (call.params.get("sha") or mr.head) != mr.head:
        raise ApiError(409, f"SHA does not match HEAD of source branch: {mr.head}")
    if not mr.may_approve(call.user):
        raise unauthorized()
    mr.approve(call.user)
    return reply(entities.approvals(mr, call.user), 201)


def unapprove(call: Call) -> Reply:
    mr = call.mr
    if call.user.username not in mr.approvals:
        raise ApiError(404, "404 Not found")
    mr.unapprove(call.user)
    return reply(entities.approvals(mr, call.user), 201)


ROUTES: list[Route] = [
    ("GET", "/merge_requests", list_merge_requests),
    ("GET", "/groups/:group/merge_requests", list_merge_requests),
    ("GET", f"{PROJECT}/merge_requests", list_merge_requests),
    ("POST", f"{PROJECT}/merge_requests", create_merge_request),
    ("GET", MERGE_REQUEST, get_merge_request),
    ("PUT", MERGE_REQUEST, edit_merge_request),
    ("GET", f"{MERGE_REQUEST}/diffs", list_diffs),
    ("GET", f"{MERGE_REQUEST}/commits", list_commits),
    ("GET", f"{MERGE_REQUEST}/versions", list_versions),
    ("GET", f"{MERGE_REQUEST}/approvals", lambda call: reply(entities.approvals(call.mr, call.user))),
    ("POST", f"{MERGE_REQUEST}/approve", approve),
    ("POST", f"{MERGE_REQUEST}/unapprove", unapprove),
]
