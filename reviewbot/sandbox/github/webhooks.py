"""Webhook payloads, and the headers that sign them."""

from __future__ import annotations

import hmac
import json
import uuid
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from reviewbot.sandbox.forge.state import Json
from reviewbot.sandbox.github.api import entities, git_entities
from reviewbot.sandbox.github.notes import Discussion, Note, Review
from reviewbot.sandbox.github.site import Event, User

if TYPE_CHECKING:
    from reviewbot.sandbox.github.project import Project, Push
    from reviewbot.sandbox.github.pull_request import PullRequest

NO_COMMIT = "0" * 40
# The other stand-in's names, so that one test drives both.
ACTIONS = {
    "open": "opened",
    "reopen": "reopened",
    "close": "closed",
    "merge": "closed",
    "update": "synchronize",
}
NOTE_ACTIONS = {"create": "created", "update": "edited"}
VOTES = {
    "approval": "submitted",
    "approved": "submitted",
    "unapproval": "dismissed",
    "unapproved": "dismissed",
}


class Payload(dict[str, Any]):
    """An event's body. It keeps its id however often it is delivered."""

    def __init__(self, event: str, body: Json) -> None:
        super().__init__(body)
        self.event = event
        self.guid = str(uuid.uuid4())


def signed(payload: Payload, secret: str | None, *, as_form: bool = False) -> tuple[dict[str, str], bytes]:
    text = json.dumps(payload, ensure_ascii=False)
    body = (urlencode({"payload": text}) if as_form else text).encode()
    headers = {
        "Content-Type": "application/x-www-form-urlencoded" if as_form else "application/json",
        "User-Agent": "GitHub-Hookshot/sandbox",
        "X-GitHub-Event": payload.event,
        "X-GitHub-Delivery": payload.guid,
    }
    if secret:
        headers["X-Hub-Signature-256"] = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    return headers, body


def in_repository(event: str, project: Project, sender: User, body: Json) -> Payload:
    shared = {"repository": entities.repository(project), "sender": entities.user(project.site, sender)}
    return Payload(event, body | shared)


def of_event(event: Event) -> Payload:
    if event.subject is None:
        details = {name: value for name, value in event.details.items() if name != "forced"}
        return _pull_request(event.mr, event.action, event.sender, details)
    changes = {"changes": event.details["changes"]} if "changes" in event.details else {}
    return _conversation(event.mr, event.action, event.sender, event.subject, changes)


def on_demand(mr: PullRequest, action: str, sender: User, changes: Json | None) -> Payload:
    """`action` and `changes` are by GitHub's names or by the other stand-in's."""
    site = mr.site
    if action in VOTES:
        votes = [each for each in mr.reviews if each.author is sender and each.state != "COMMENTED"]
        return _conversation(mr, VOTES[action], sender, votes[-1], {})
    changes = changes or {}
    details: Json = {}
    action = ACTIONS.get(action, action)
    if "draft" in changes:
        action = "converted_to_draft" if changes["draft"]["current"] else "ready_for_review"
    elif "reviewers" in changes:
        action = "review_requested"
        name = changes["reviewers"]["current"][-1]["username"]
        details = {"requested_reviewer": entities.user(site, site.user(name))}
    elif "target_branch" in changes:
        action = "edited"
        base = {
            "ref": {"from": changes["target_branch"]["previous"]},
            "sha": {"from": mr.diff_refs["start_sha"]},
        }
        details = {"changes": {"base": base}}
    elif action == "synchronize":
        earlier = [each.refs["head_sha"] for each in mr.versions if each.refs["head_sha"] != mr.head]
        details = {"before": earlier[-1] if earlier else mr.head, "after": mr.head}
    elif action in ("labeled", "unlabeled"):
        details = {"label": entities.label(mr.project, changes["label"])}
    elif action == "edited":
        details = {"changes": changes}
    return _pull_request(mr, action, sender, details)


def of_note(mr: PullRequest, note: Note | Review, action: str) -> Payload:
    action = NOTE_ACTIONS.get(action, action)
    if isinstance(note, Review) and action == "created":
        action = "submitted"
    return _conversation(mr, action, note.author, note, {"changes": {}} if action == "edited" else {})


def of_push(project: Project, push: Push) -> Payload:
    before = push.before or NO_COMMIT
    sender = project.site.author
    body = {
        "ref": f"refs/heads/{push.branch}",
        "before": before,
        "after": push.after,
        "created": push.before is None,
        "deleted": False,
        "forced": bool(push.before) and project.repository.merge_base(before, push.after) != before,
        "base_ref": None,
        "compare": f"{project.url}/compare/{before[:12]}...{push.after[:12]}",
        "commits": [],
        "head_commit": None,
        "pusher": {"name": sender.login},
    }
    return in_repository("push", project, sender, body)


def simple_commit(project: Project, sha: str) -> Json:
    commit = git_entities.git_commit(project, sha)
    person = {name: commit["author"][name] for name in ("name", "email")}
    return {
        "id": sha,
        "tree_id": commit["tree"]["sha"],
        "message": commit["message"],
        "timestamp": commit["author"]["date"],
        "author": person,
        "committer": person,
    }


def _pull_request(mr: PullRequest, action: str, sender: User, details: Json) -> Payload:
    body = {"action": action, "number": mr.iid, "pull_request": entities.pull_request(mr), **details}
    return in_repository("pull_request", mr.project, sender, body)


def _conversation(
    mr: PullRequest, action: str, sender: User, subject: Note | Review | Discussion, more: Json
) -> Payload:
    body: Json = {"pull_request": entities.simple_pull_request(mr)}
    if isinstance(subject, Review):
        event = "pull_request_review"
        # Webhooks give the state in lower case, and no text as null.
        own = {"state": subject.state.lower(), "body": subject.body or None}
        body["review"] = entities.review(mr, subject) | own
        # GitHub's description of this one event lacks the field.
        for side in ("head", "base") if action == "edited" else ():
            (body["pull_request"][side]["repo"] or {}).pop("has_discussions", None)
    elif isinstance(subject, Discussion):
        event = "pull_request_review_thread"
        comments = [entities.review_comment(mr, note) for note in subject.notes]
        body["thread"] = {"node_id": subject.id, "comments": comments}
    elif subject.review:
        event = "pull_request_review_comment"
        body["comment"] = entities.review_comment(mr, subject)
    else:
        event = "issue_comment"
        body = {"issue": entities.issue(mr), "comment": entities.issue_comment(mr, subject)}
    return in_repository(event, mr.project, sender, {"action": action, **body, **more})
