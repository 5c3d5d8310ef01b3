"""Pull requests and issues: lists, details, files, commits and the timeline."""

from reviewbot.sandbox.forge.routing import Reply, Unsupported, reply
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github import note_rules
from reviewbot.sandbox.github.anchors import MAX_FILES
from reviewbot.sandbox.github.api import entities, git_entities
from reviewbot.sandbox.github.api.git_routes import MAX_COMMITS
from reviewbot.sandbox.github.api.routing import ISSUE, PAGING, PULL, REPO, Call, Route
from reviewbot.sandbox.github.notes import Note, Review
from reviewbot.sandbox.github.site import Event, forbidden, invalid

TIMELINE_NAMES = {
    "closed": "closed",
    "reopened": "reopened",
    "ready_for_review": "ready_for_review",
    "converted_to_draft": "convert_to_draft",
}


def list_pulls(call: Call) -> Reply:
    call.only(*PAGING, "state", "head", "base", "sort", "direction")
    project, asked = call.allowed("pull_requests", "read"), call.params
    state, sort, head = asked.get("state", "open"), asked.get("sort", "created"), asked.get("head", "")
    if state not in ("open", "closed", "all") or sort not in ("created", "updated"):
        raise Unsupported
    pulls = [
        mr
        for mr in project.merge_requests
        if state in ("all", "open" if mr.state == "opened" else "closed")
        and asked.get("base") in (None, mr.target_branch)
        # A `head` without its owner is ignored.
        and (":" not in head or head == f"{mr.source_project.namespace}:{mr.source_branch}")
    ]
    newest_first = asked.get("direction", "desc" if sort == "created" else "asc") == "desc"
    pulls.sort(key=lambda mr: mr.created_at if sort == "created" else mr.updated_at, reverse=newest_first)
    return call.page(pulls, entities.simple_pull_request)


def read_pull(call: Call) -> Reply:
    mr = call.mr
    if mr.lagging_reads:
        mr.lagging_reads -= 1
        return reply(entities.pull_request(mr, mr.versions[-2:][0].refs))
    return reply(entities.pull_request(mr))


def create_pull(call: Call) -> Reply:
    call.only("title", "body", "head", "base", "draft")
    project = call.allowed("pull_requests", "write")
    if not call.token.may_approve:
        raise forbidden("GitHub Actions is not permitted to create or approve pull requests.")
    head, base = call.required("head").removeprefix(f"{project.namespace}:"), call.required("base")
    for name, branch in (("head", head), ("base", base)):
        if branch not in project.branches:
            raise invalid(f"{name} is invalid", "PullRequest", name)
    for mr in project.merge_requests:
        if (mr.state, mr.source_project, mr.source_branch, mr.target_branch) == (
            "opened",
            project,
            head,
            base,
        ):
            raise invalid(f"A pull request already exists for {project.namespace}:{head}.", "PullRequest")
    if not project.repository.log(project.branches[base], project.branches[head]):
        raise invalid(f"No commits between {base} and {head}", "PullRequest")
    body = note_rules.accept_text(call.params.get("body") or "", "Issue", may_be_blank=True)
    mr = project.open_merge_request(
        head,
        base,
        title=call.required("title"),
        description=body,
        author=call.user,
        draft=call.params.get("draft") is True,
    )
    return reply(entities.pull_request(mr), 201)


def edit_pull(call: Call) -> Reply:
    call.only("body")
    call.allowed("pull_requests", "write")
    mr = call.mr
    previous = mr.description
    mr.description = note_rules.accept_text(call.params.get("body"), "Issue", may_be_blank=True)
    note_rules.record_text(mr, call.user, mr.description)
    mr.touch()
    mr.fire("pull_request", "edited", call.user, None, {"changes": {"body": {"from": previous}}})
    return reply(entities.pull_request(mr))


def files(call: Call) -> Reply:
    call.only(*PAGING)
    mr = call.mr
    changed = mr.project.repository.diff(mr.diff_refs["base_sha"], mr.head)[:MAX_FILES]
    return call.page(changed, lambda file: git_entities.changed_file(mr.project, mr.head, file))


def commits(call: Call) -> Reply:
    call.only(*PAGING)
    mr = call.mr
    return call.page(mr.commits[:MAX_COMMITS], lambda entry: git_entities.commit(mr.project, entry[0]))


def read_issue(call: Call) -> Reply:
    for issue in call.project.issues:
        if str(issue.iid) == call.names["number"]:
            return reply(entities.plain_issue(call.allowed("issues", "read"), issue))
    return reply(entities.issue(call.mr))


def timeline(call: Call) -> Reply:
    """An ordinary push leaves no event, only commits with the dates that their author chose."""
    call.only(*PAGING)
    mr = call.mr
    entries = [git_entities.git_commit(mr.project, sha) | {"event": "committed"} for sha, _, _ in mr.commits]
    entries += [entry for event in mr.events if (entry := _timeline_entry(event))]
    return call.page(entries, dict)


def _timeline_entry(event: Event) -> Json | None:
    mr, subject, details = event.mr, event.subject, event.details
    actor = entities.user(mr.site, event.sender)
    if isinstance(subject, Note) and (event.name, event.action) == ("issue_comment", "created"):
        shown = entities.issue_comment(mr, subject) | {"event": "commented", "actor": actor}
        return shown if subject.discussion.notes else None
    if isinstance(subject, Review) and event.action == "submitted":
        return entities.review(mr, subject) | {"event": "reviewed", "state": subject.state.lower()}
    entry: Json = {
        "id": event.id,
        "node_id": f"EV_{event.id}",
        "url": f"{entities.api_url(mr.project)}/issues/events/{event.id}",
        "actor": actor,
        "created_at": entities.timestamp(event.created_at),
        **dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app")),
    }
    if isinstance(subject, Review) and event.action == "dismissed":
        dismissed = {
            "state": details["state"],
            "review_id": subject.id,
            "dismissal_message": details["message"],
        }
        return entry | {"event": "review_dismissed", "dismissed_review": dismissed}
    if details.get("forced"):
        return entry | {"event": "head_ref_force_pushed", "commit_id": details["after"]}
    if "base" in details.get("changes", {}):
        return entry | {"event": "base_ref_changed"}
    return entry | {"event": TIMELINE_NAMES[event.action]} if event.action in TIMELINE_NAMES else None


ROUTES: list[Route] = [
    ("GET", f"{REPO}/pulls", list_pulls),
    ("POST", f"{REPO}/pulls", create_pull),
    ("GET", PULL, read_pull),
    ("PATCH", PULL, edit_pull),
    ("GET", f"{PULL}/files", files),
    ("GET", f"{PULL}/commits", commits),
    ("GET", ISSUE, read_issue),
    ("GET", f"{ISSUE}/timeline", timeline),
]
