"""Records as the REST API shows them."""

from datetime import datetime

from reviewbot.sandbox.forge.branches import Version
from reviewbot.sandbox.forge.diffs import FileDiff
from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab import note_rules
from reviewbot.sandbox.gitlab.ci import Job
from reviewbot.sandbox.gitlab.merge_request import MergeRequest
from reviewbot.sandbox.gitlab.notes import Award, Discussion, Draft, Note
from reviewbot.sandbox.gitlab.project import Project
from reviewbot.sandbox.gitlab.site import Group, Site, User


def timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def user(site: Site, who: User) -> Json:
    """The short form, which has no `bot`."""
    name = who.username
    return {"id": who.id, "username": name, "name": name, "state": "active", "web_url": f"{site.url}/{name}"}


def group(site: Site, shown: Group) -> Json:
    name = shown.path.rpartition("/")[2]
    web_url = f"{site.url}/groups/{shown.path}"
    return {"id": shown.id, "name": name, "path": name, "full_path": shown.path, "web_url": web_url}


def project(shown: Project, viewer: User) -> Json:
    site = shown.site
    # Access through an invited group is left out.
    levels = {
        "project_access": shown.members.get(viewer),
        "group_access": site.inherited_level(shown.path, viewer),
    }
    return {
        "id": shown.id,
        "name": shown.name,
        "path": shown.name,
        "path_with_namespace": shown.path,
        "namespace": group(site, site.groups[shown.namespace]) | {"kind": "group"},
        "default_branch": shown.default_branch,
        "visibility": "public" if shown.public else "internal" if shown.internal else "private",
        "issues_access_level": shown.issues_access_level,
        "merge_requests_access_level": shown.merge_requests_access_level,
        "repository_access_level": shown.repository_access_level,
        "archived": shown.archived,
        "public_jobs": shown.public_jobs,
        "builds_access_level": shown.builds_access_level,
        "web_url": shown.url,
        "http_url_to_repo": f"{shown.url}.git",
        "resolve_outdated_diff_discussions": shown.resolve_outdated_diff_discussions,
        "permissions": {kind: {"access_level": level} if level else None for kind, level in levels.items()},
        **({"merge_pipelines_enabled": False} if site.premium else {}),
    }


def merge_request(mr: MergeRequest) -> Json:
    """The form in lists, which has no `diff_refs`."""
    status = "not_open" if mr.state != "opened" else "draft_status" if mr.draft else mr.detailed_merge_status
    return {
        "id": mr.id,
        "iid": mr.iid,
        "project_id": mr.project.id,
        "title": mr.title,
        "description": mr.description,
        "state": mr.state,
        "draft": mr.draft,
        "work_in_progress": mr.draft,
        "author": user(mr.site, mr.author),
        "reviewers": [user(mr.site, reviewer) for reviewer in mr.reviewers],
        "labels": mr.labels,
        "source_branch": mr.source_branch,
        "source_project_id": mr.source_project.id,
        "target_branch": mr.target_branch,
        "target_project_id": mr.project.id,
        "sha": mr.head,
        "merge_commit_sha": mr.merge_commit_sha,
        "detailed_merge_status": status,
        "references": {"short": f"!{mr.iid}", "full": f"{mr.project.path}!{mr.iid}"},
        "web_url": mr.url,
        "created_at": timestamp(mr.created_at),
        "updated_at": timestamp(mr.updated_at),
    }


def version(mr: MergeRequest, shown: Version) -> Json:
    shas = {name.replace("_sha", "_commit_sha"): sha for name, sha in shown.refs.items()}
    created_at = timestamp(shown.created_at)
    return {"id": shown.id, "merge_request_id": mr.id, "state": "collected", "created_at": created_at, **shas}


def file_diff(shown: FileDiff) -> Json:
    old_mode, new_mode = (mode.lstrip("0") or "0" for mode in shown.modes)
    return {
        "diff": "" if shown.too_large else shown.hunks.decode(errors="replace"),
        "old_path": shown.old_path,
        "new_path": shown.new_path,
        "a_mode": old_mode,
        "b_mode": new_mode,
        "new_file": shown.status == "A",
        "renamed_file": shown.status == "R",
        "deleted_file": shown.status == "D",
        "too_large": shown.too_large,
    }


def commit(owner: Project, sha: str, date: datetime, message: str) -> Json:
    return {
        "id": sha,
        "short_id": sha[:8],
        "title": message.partition("\n")[0],
        "message": message,
        "created_at": timestamp(date),
        "committed_date": timestamp(date),
        "web_url": f"{owner.url}/-/commit/{sha}",
    }


def _approval(mr: MergeRequest, name: str) -> Json:
    entity: Json = {"user": user(mr.site, mr.site.users[name])}
    if mr.site.mode != "old" and name in mr.approved_at:
        entity["approved_at"] = timestamp(mr.approved_at[name])
    return entity


def approvals(mr: MergeRequest, viewer: User) -> Json:
    return {
        "approved": bool(mr.approvals),
        "approved_by": [_approval(mr, name) for name in mr.approvals],
        "user_has_approved": viewer.username in mr.approvals,
        "user_can_approve": mr.may_approve(viewer),
    }


def note(mr: MergeRequest, shown: Note) -> Json:
    entity: Json = {
        "id": shown.id,
        "type": shown.type,
        "body": shown.body,
        "author": user(mr.site, shown.author),
        "created_at": timestamp(shown.created_at),
        "updated_at": timestamp(shown.updated_at),
        "system": shown.system,
        "internal": shown.internal,
        "confidential": shown.internal,
        "project_id": mr.project.id,
        "noteable_id": mr.id,
        "noteable_iid": mr.iid,
        "noteable_type": "MergeRequest",
        "resolvable": shown.resolvable,
    }
    if shown.position:
        entity["position"] = shown.position
    if shown.resolvable:
        entity["resolved"] = bool(shown.resolved_by)
        entity["resolved_by"] = shown.resolved_by and user(mr.site, shown.resolved_by)
        entity["resolved_at"] = shown.resolved_at and timestamp(shown.resolved_at)
    return entity


def discussion(mr: MergeRequest, shown: Discussion) -> Json:
    notes = [note(mr, each) for each in shown.notes]
    return {"id": shown.id, "individual_note": shown.individual, "notes": notes}


def draft(mr: MergeRequest, shown: Draft) -> Json:
    return {
        "id": shown.id,
        "author_id": shown.author.id,
        "merge_request_id": mr.id,
        "note": shown.text,
        "position": shown.position,
        "line_code": shown.position and note_rules.line_code(mr, shown.position),
        "discussion_id": shown.reply_to and shown.reply_to.id,
        "resolve_discussion": shown.resolve,
    }


def award(site: Site, shown: Award) -> Json:
    created_at = timestamp(shown.created_at)
    return {"id": shown.id, "name": shown.name, "user": user(site, shown.user), "created_at": created_at}


def job(shown: Job) -> Json:
    mr = shown.merge_request
    return {
        "id": shown.id,
        "status": shown.status,
        "ref": f"refs/merge-requests/{mr.iid}/head",
        "commit": {"id": shown.sha},
        "pipeline": {"id": shown.pipeline_id, "project_id": mr.source_project.id, "sha": shown.sha},
        "web_url": f"{mr.source_project.url}/-/jobs/{shown.id}",
    }
