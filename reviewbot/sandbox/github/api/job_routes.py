"""Check runs' annotations, and the logs of Actions."""

from reviewbot.sandbox.forge.routing import Reply
from reviewbot.sandbox.github.api.routing import PAGING, REPO, Call, Route
from reviewbot.sandbox.github.checks import Check
from reviewbot.sandbox.github.project import Project
from reviewbot.sandbox.github.site import forbidden, not_found

_STORE = "/stored-logs"


def _run(call: Call, project: Project) -> Check:
    for run in project.checks.written:
        if run.is_run and str(run.id) == call.names["id"]:
            return run
    raise not_found()


def list_annotations(call: Call) -> Reply:
    call.only(*PAGING)
    project = call.allowed("checks", "read")
    run = _run(call, project)
    unset = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
    blobs = f"{call.site.url}/{project.path}/blob/{run.sha}"
    return call.page(run.annotations, lambda each: unset | {"blob_href": f"{blobs}/{each['path']}"} | each)


def locate_log(call: Call) -> Reply:
    project = call.allowed("actions", "read")
    return Reply(
        302, headers={"Location": f"{call.site.url}{_STORE}/{project.path}/{_run(call, project).id}"}
    )


def stored_log(call: Call) -> Reply:
    """Stands for the store outside the API, which must not be sent a token."""
    if call.headers.get("Authorization"):
        raise forbidden("The address is signed, and takes no other credential.")
    project = call.site.projects[f"{call.names['owner']}/{call.names['repo']}"]
    return Reply(200, _run(call, project).log.encode("utf-8-sig"), {"Content-Type": "text/plain"})


ROUTES: list[Route] = [
    ("GET", f"{REPO}/check-runs/:id/annotations", list_annotations),
    ("GET", f"{REPO}/actions/jobs/:id/logs", locate_log),
]
STORE_ROUTE: Route = ("GET", f"{_STORE}/:owner/:repo/:id", stored_log)
