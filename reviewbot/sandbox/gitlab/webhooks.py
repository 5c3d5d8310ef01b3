"""Webhook payloads, which name and format things differently from the REST API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.gitlab.notes import Note
from reviewbot.sandbox.gitlab.site import User

if TYPE_CHECKING:
    from reviewbot.sandbox.gitlab.merge_request import MergeRequest
    from reviewbot.sandbox.gitlab.project import Project

TIME = "%Y-%m-%d %H:%M:%S UTC"


def merge_request_event(mr: MergeRequest, actor: User, changes: Json, attributes: Json) -> Json:
    return _event("merge_request", mr, actor) | {
        "object_attributes": _merge_request(mr) | attributes,
        "labels": _labels(mr),
        "reviewers": [user(reviewer) for reviewer in mr.reviewers],
        "changes": changes,
    }


def note_event(mr: MergeRequest, note: Note, action: str) -> Json:
    if note.system:
        raise ValueError("GitLab sends no hook for a system note.")
    return _event("note", mr, note.author) | {
        "project_id": mr.project.id,
        "merge_request": _merge_request(mr),
        "object_attributes": {
            "id": note.id,
            "action": action,
            "note": note.body,
            "noteable_type": "MergeRequest",
            "noteable_id": mr.id,
            "project_id": mr.project.id,
            "author_id": note.author.id,
            "discussion_id": note.discussion.id,
            "type": note.type,
            "position": note.position,
            "original_position": note.discussion.original_position,
            "line_code": note.discussion.line_code,
            "system": False,
            "internal": note.internal,
            "resolved_by_id": note.resolved_by.id if note.resolved_by else None,
            "created_at": note.created_at.strftime(TIME),
            "updated_at": note.updated_at.strftime(TIME),
            "url": f"{mr.url}#note_{note.id}",
        },
    }


def user(who: User) -> Json:
    return {"id": who.id, "name": who.username, "username": who.username, "email": "[REDACTED]"}


def _event(kind: str, mr: MergeRequest, actor: User) -> Json:
    return {
        "object_kind": kind,
        "event_type": kind,
        "user": user(actor),
        "project": _project(mr.project),
        "repository": {"name": mr.project.name, "homepage": mr.project.url},
    }


def _project(project: Project) -> Json:
    return {
        "id": project.id,
        "name": project.name,
        "namespace": project.namespace.rpartition("/")[2],
        "path_with_namespace": project.path,
        "default_branch": project.default_branch,
        "web_url": project.url,
        "git_http_url": f"{project.url}.git",
    }


def _labels(mr: MergeRequest) -> list[Json]:
    return [{"title": label, "type": "ProjectLabel", "project_id": mr.project.id} for label in mr.labels]


def _merge_request(mr: MergeRequest) -> Json:
    return {
        "id": mr.id,
        "iid": mr.iid,
        "title": mr.title,
        "description": mr.description,
        "state": mr.state,
        "draft": mr.draft,
        "work_in_progress": mr.draft,
        # True whatever the threads say, unless the project requires them to be resolved.
        "blocking_discussions_resolved": True,
        "author_id": mr.author.id,
        "reviewer_ids": [reviewer.id for reviewer in mr.reviewers],
        "labels": _labels(mr),
        "source_branch": mr.source_branch,
        "source_project_id": mr.source_project.id,
        "source": _project(mr.source_project),
        "target_branch": mr.target_branch,
        "target_project_id": mr.project.id,
        "target": _project(mr.project),
        "last_commit": {"id": mr.head, "url": f"{mr.source_project.url}/-/commit/{mr.head}"},
        "merge_commit_sha": mr.merge_commit_sha,
        "created_at": mr.created_at.strftime(TIME),
        "updated_at": mr.updated_at.strftime(TIME),
        "url": mr.url,
    }
